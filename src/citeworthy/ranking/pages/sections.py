"""Chooses the section in which a new sentence belongs, by BM25 over the page's sections."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log

from citeworthy.model.pages import Page
from citeworthy.text.statements import Statement, Terms, statement

_K1, _B = 2.5, 0.5
_HEADING_WEIGHT = 8
_CONTEXT_WEIGHT = 0.5
# What the usual headings are about, for sections that are still too short to show it.
_TOPICS = {
    "awards honours honors recognition": "award prize medal honour honor won nominated",
    "death": "died dead funeral",
    "personal family": "married divorce wife husband daughter son",
    "legal lawsuits litigation controversies": "sued lawsuit court fined charged accused",
    "education": "university graduated degree studied",
    "finances funding": "revenue profit raised investors",
}


class SectionChooser:
    """A lead mostly sums up the rest, so it is chosen only where it is half of the page or more."""

    def __init__(self, page: Page, statements: Sequence[Statement], language: str) -> None:
        is_lead_body = 2 * sum(not each.section for each in page.sentences) >= len(page.sentences)
        counts: dict[int, Counter[str]] = {
            number: Counter()
            for number, section in enumerate(page.sections)
            if (number or is_lead_body) and not section.is_appendix
        }
        for sentence, said in zip(page.sentences, statements, strict=True):
            if sentence.section in counts:
                counts[sentence.section].update(said.terms)
        mean_length = max(1.0, sum(each.total() for each in counts.values()) / (len(counts) or 1))
        topics = [(statement(a).terms, statement(b).terms) for a, b in _TOPICS.items()]
        self._sections = len(counts)
        self._default = 0 if is_lead_body else None
        self._weights: dict[str, dict[int, float]] = defaultdict(dict)
        for number, own in counts.items():
            saturation = _K1 * (1 - _B + _B * own.total() / mean_length)
            heading = statement(page.sections[number].title, language).terms
            heading = heading.union(*(cues for usual, cues in topics if usual & heading))
            own.update(dict.fromkeys(heading, _HEADING_WEIGHT))
            for term, count in own.items():
                self._weights[term][number] = count / (count + saturation)

    def choose(self, terms: Terms, context: Terms = frozenset()) -> int | None:
        """The best section for a sentence, if any fits. `context` is its document's subject."""
        scores: dict[int, float] = defaultdict(float)
        for term in sorted(filter(self._weights.__contains__, terms | context)):
            weights = self._weights[term]
            idf = log(1 + (self._sections - len(weights) + 0.5) / (len(weights) + 0.5))
            idf *= (term in terms) + _CONTEXT_WEIGHT * (term in context)
            for number, weight in weights.items():
                scores[number] += idf * weight
        return max(scores, key=scores.__getitem__, default=self._default)
