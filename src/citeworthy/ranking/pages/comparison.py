"""Compares a document with a page: which sentences are worth citing, and which are new."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import Literal

from citeworthy.model.pages import Comparison, Finding, Page, Section, Standing
from citeworthy.model.records import Document, is_post
from citeworthy.ranking.pages.features import (
    ends_as_sentence,
    is_boilerplate,
    is_caption,
    is_chat,
    refers_back,
    sentence_features,
)
from citeworthy.ranking.pages.index import PageIndex
from citeworthy.ranking.pages.matching import TURNS, Match, match, without_change
from citeworthy.ranking.pages.model import Columns, Weights, shipped_weights, worth
from citeworthy.text.languages import language_of
from citeworthy.text.passages import LONGEST_SENTENCE, Sentence, opening, own_sentences
from citeworthy.text.statements import Statement, Terms, as_written, statement, without_attribution

MOST_CHARACTERS, MOST_SENTENCES = 100_000, 1_000
"""A document is read no further."""

_NO_PAGE = Page((Section("", 0, 0),), ())
_PRONOUN = re.compile(r"(?i)\b(?:s?he|hi[sm]|her)\b|^(?:its?|they|their|this|the company)\b")
# What forums put where a post was, such as "(topic deleted by author)".
_WITHDRAWN = re.compile(r"(?i)[(\[](?:\w+ )?(?:deleted|removed|withdrawn)\b[^()\[\]]*[)\]]")
_BONUS = {"new": 0.0, "known": -6.0, "changes": 3.0}
_COST_OF_REFERRING_BACK = 1.0
_BONUS_OF_LEAD = 1.0
_MOST_NEW, _MOST_KNOWN = 3, 3
_LEAST_TERMS = 3
_CONTEXT_TERMS = 15
_COPY_SHARE = 0.6
_HELD = 0.85
_LONGEST_RETELLING = 40
_SUPPORT_IF_KNOWN, _SUPPORT_IF_NEW = 0.6, 0.8


def compare(
    document: Document,
    index: PageIndex,
    names: Sequence[str] = (),
    against: Literal["page", "cited"] = "page",
) -> Comparison:
    """What a document adds. `names` are the target's, with its main name first."""
    analysed = DocumentSentences(document, index, names)
    if against == "cited":
        # Between two reports, another figure is mostly about something else.
        analysed.matches = [without_change(each) for each in analysed.matches]
    standing = analysed.standing()
    order = analysed.quotable()
    new = [n for n in order if analysed.matches[n].mark != "known"]
    new = [] if standing in ("copies", "retells") else new
    # What comes before the target is first named only sets the scene.
    new[1:] = [n for n in new[1:] if n >= min(analysed.named, default=0) and analysed.tells(n)]
    known = [n for n in order if analysed.matches[n].mark == "known"]
    # A mirror that is cited for the page's own words proves nothing.
    may_support = against == "page" and standing in ("adds", "retells") and not analysed.is_mirror()
    additions = [analysed.finding(n, may_support) for n in new[:_MOST_NEW]]
    repeats = [analysed.finding(n, may_support) for n in known]
    repeats.sort(key=lambda each: (not each.needs_citation, not each.supports))
    findings = (*additions, *repeats[:_MOST_KNOWN])
    is_old = against == "page" and analysed.is_headline_known()
    return Comparison(against, standing, findings, analysed.names_in_passing, is_old)


def key_sentences(document: Document, names: Sequence[str] = (), limit: int = 2) -> list[str]:
    """The whole, clean sentences most worth citing, in the document's order."""
    analysed = DocumentSentences(document, empty_index(document), names)
    best = analysed.quotable()[:limit]
    return [opening(analysed.sentences[n].text, LONGEST_SENTENCE) for n in sorted(best)]


def empty_index(document: Document) -> PageIndex:
    """A page that says nothing, in a document's language."""
    return PageIndex(_NO_PAGE, language_of(document))


@lru_cache(maxsize=2)
def _analysed(text: str, language: str) -> tuple[tuple[Sentence, ...], tuple[Statement, ...]]:
    """Cached, since a document is compared with the page of each of its targets in turn."""
    sentences = tuple(islice(own_sentences(text), MOST_SENTENCES))
    return sentences, tuple(statement(each.text, language) for each in sentences)


class DocumentSentences:
    """A document's own sentences, each matched with a page. They go by their numbers."""

    def __init__(self, document: Document, index: PageIndex, names: Sequence[str]) -> None:
        self._document = document
        self._index = index
        language = index.language
        self._names = [terms for name in names if (terms := statement(name, language).terms)]
        self._subject = self._names[0] if self._names else frozenset()
        self._title = statement(document.title[:LONGEST_SENTENCE], language).terms
        sentences, statements = _analysed(document.text[:MOST_CHARACTERS], language)
        self.sentences, self._statements = list(sentences), list(statements)
        # A feed may give only a headline, or a teaser that leaves the news to the headline.
        untold = (self._title & TURNS).difference(*(each.terms for each in self._statements))
        self._headline: int | None = None
        if not self.sentences or any(term not in index for term in untold):
            self._add_headline()
        self.matches = list(map(self._match, self.sentences, self._statements))

    @cached_property
    def named(self) -> set[int]:
        """The sentences that name the target."""
        numbered = enumerate(self._statements)
        return {n for n, said in numbered if any(name <= said.terms for name in self._names)}

    @cached_property
    def relevant(self) -> frozenset[int]:
        """The sentences that state something, and do so about the target."""
        named = self.named
        stating = {
            number
            for number, (sentence, said) in enumerate(
                zip(self.sentences, self._statements, strict=True)
            )
            if not sentence.is_heading
            and (number in named or not is_boilerplate(sentence))
            and len(said.terms - self._subject)
            >= (1 if number in named or said.terms & TURNS else 2)
        }
        whole = {n for n in stating if ends_as_sentence(self.sentences[n]) or n == self._headline}
        # Posts often do without full stops.
        whole = stating if is_post(self._document) or not whole else whole
        is_subject = any(name <= self._title for name in self._names)
        named = named & whole or named & stating
        if is_subject or not named or min(whole) in named or 3 * len(named) >= len(whole):
            return frozenset(whole)
        # The document is about something else, and names the target in passing.
        about: set[int] = set()
        for number in sorted(whole | named):
            goes_on = number - 1 in about and _PRONOUN.search(self.sentences[number].text)
            if number in named or goes_on:
                about.add(number)
        return frozenset(about)

    @cached_property
    def names_in_passing(self) -> bool:
        """Whether it names the target, but neither in its headline nor in its first sentence."""
        is_subject = any(name <= self._title for name in self._names)
        return bool(self.named) and self._lead not in self.named and not is_subject

    def is_headline_known(self) -> bool:
        """Whether the page says what the headline does."""
        said = statement(self._document.title[:LONGEST_SENTENCE], self._index.language)
        found = match(said, self._index, self._subject)
        is_repeat = any(each.mark == "known" for each in self.matches[:1])
        return is_repeat and found.mark == "known" and found.shared_terms >= _LEAST_TERMS

    def tells(self, number: int) -> bool:
        """Whether a sentence tells of something, as a question, a remark or a caption does not."""
        sentence, said = self.sentences[number], self._statements[number]
        if _WITHDRAWN.fullmatch(sentence.text):
            return False
        if self.matches[number].mark != "new" or said.terms & TURNS:
            return True
        is_aside = not is_post(self._document) and is_caption(sentence) and self.names_in_passing
        return not (is_aside or is_chat(sentence, said))

    def features(self) -> Columns:
        """What the sentences are ranked by."""
        return sentence_features(
            self.sentences, self._statements, self.matches, self._index, self._names, self._title
        )

    def order(self, weights: Weights | None = None) -> list[int]:
        """All the sentences, the most worth citing first."""
        scores = self._scores(weights)
        return sorted(range(len(scores)), key=lambda number: -scores[number])

    def quotable(self) -> list[int]:
        """The relevant ones in much that order, but first those that can be quoted alone."""
        title, scores = " ".join(self._document.title.split()), self._scores()
        if self._lead in self.named:
            # It needs no other sentence to be understood.
            scores[self._lead] += _BONUS_OF_LEAD

        def rank(number: int) -> tuple[bool, bool, float, int]:
            text = self.sentences[number].text
            is_poor = len(text) > LONGEST_SENTENCE or (text == title and number != self._headline)
            cost = _COST_OF_REFERRING_BACK * refers_back(text)
            return not self.tells(number), is_poor, cost - scores[number], number

        return sorted(self.relevant, key=rank)

    def is_mirror(self) -> bool:
        """Whether most of it is the page's own words, whatever else it has."""
        verbatim = sum(self.matches[number].is_verbatim for number in self.relevant)
        return verbatim >= max(2, _COPY_SHARE * len(self.relevant))

    def standing(self) -> Standing:
        """What the document as a whole is to the page."""
        if self._index.cites(self._document.url):
            return "cited"
        if self._index.is_at(self._document.url):
            return "copies"
        matches = [self.matches[number] for number in self.relevant]
        new = [number for number in self.relevant if self.matches[number].mark != "known"]
        if self.is_mirror():
            # A mirror also has the page's captions; a long one, sentences that were since reworded.
            has_news = any(
                self.matches[number].mark == "changes"
                or self._index.share_held(self._statements[number].terms - self._subject) < _HELD
                for number in new
            )
            return "adds" if has_news and len(matches) <= _LONGEST_RETELLING else "copies"
        if any(map(self.tells, new)):
            return "adds"
        return "retells" if len(matches) > len(new) else "unknown"

    def finding(self, number: int, may_support: bool = False) -> Finding:
        """One sentence with its mark, its section, and the page's sentence if there is one."""
        sentence, found, index = self.sentences[number], self.matches[number], self._index
        supports = may_support and self._supports(number)
        paired = found.sentence if found.mark != "new" or supports else None
        there = None if paired is None else index.page.sentences[paired]
        own_terms = self._statements[number].terms - self._subject
        section = there.section if there else index.sections.choose(own_terms, self._context)
        return Finding(
            opening(sentence.text, LONGEST_SENTENCE),
            sentence.start,
            sentence.end,
            found.mark,
            round(found.known, 4),
            section="" if section is None else index.page.sections[section].title,
            section_number=section,
            page_sentence=there.text if there else "",
            page_sentence_number=paired,
            old_value=as_written(there.text, found.old, index.language) if there else "",
            new_value=as_written(sentence.text, found.new, index.language),
            supports=supports,
            needs_citation=bool(supports and there and there.needs_citation),
        )

    def _match(self, sentence: Sentence, said: Statement) -> Match:
        """Who said a thing to whom does not make it news."""
        found = match(said, self._index, self._subject)
        if found.mark == "known" or (bare := without_attribution(sentence.text)) == sentence.text:
            return found
        claim = statement(bare, self._index.language)
        if (said.terms - claim.terms) & (TURNS | said.figures):
            return found
        again = match(claim, self._index, self._subject)
        is_known = again.mark == "known" and again.shared_terms >= _LEAST_TERMS
        return again if is_known or found.mark == "changes" else found

    def _scores(self, weights: Weights | None = None) -> list[float]:
        if not self.sentences:
            return []
        scores = worth(self.features(), weights or shipped_weights())
        return [score + _BONUS[each.mark] for score, each in zip(scores, self.matches, strict=True)]

    @cached_property
    def _lead(self) -> int:
        """The first whole sentence."""
        return next((n for n, each in enumerate(self.sentences) if ends_as_sentence(each)), 0)

    @cached_property
    def _context(self) -> Terms:
        """What the document is about: its headline, and the terms that it keeps coming back to."""
        counts = Counter(term for each in self._statements for term in sorted(each.terms))
        frequent = (term for term, count in counts.most_common(_CONTEXT_TERMS) if count > 2)
        return self._title.union(frequent) - self._subject

    def _supports(self, number: int) -> bool:
        found, said = self.matches[number], self._statements[number]
        if found.sentence is None or found.mark == "changes":
            return False
        sentence = self._index.page.sentences[found.sentence]
        there = self._index.statements[found.sentence]
        return (
            (sentence.needs_citation or not sentence.has_reference)
            and found.of_nearest
            >= (_SUPPORT_IF_KNOWN if found.mark == "known" else _SUPPORT_IF_NEW)
            and (found.mark == "known" or found.shared_terms >= _LEAST_TERMS)
            and there.figures <= said.figures
            and there.is_negated == said.is_negated
        )

    def _add_headline(self) -> None:
        if title := " ".join(self._document.title.split()):
            self._headline = len(self.sentences)
            self.sentences.append(Sentence(0, 0, title))
            self._statements.append(statement(title, self._index.language))
