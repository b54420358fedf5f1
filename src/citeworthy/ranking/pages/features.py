"""The features by which a document's sentences are ranked."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import fsum, log, sqrt

import numpy as np

from citeworthy.ranking.pages.index import PageIndex
from citeworthy.ranking.pages.matching import Match
from citeworthy.text.passages import Sentence
from citeworthy.text.statements import MONTHS, YEAR, Statement, Terms

_ENDS_SENTENCE = re.compile(r"[.!?。！？…।؟][\"'”’»)]*$")
_FIRST_PERSON = re.compile(r"\bI\b|(?i:\b(?:we|my|our|me|you|your)\b)")
_PAST = re.compile(r"\b(?:\w{3,}ed|was|were|won|became)\b")
_BOILERPLATE = re.compile(
    r"(?i)\b(?:cookies|subscri(?:be|ption)|sign (?:up|in)|log ?in|all rights reserved|click here"
    r"|privacy policy|terms of (?:use|service)|read more|follow us|getty images|javascript"
    r"|share this|creative commons|from wikipedia|advertisement|wayback machine|internet archive"
    r"|crawl(?:s|ed)?|thanks for reading)\b|©|^copyright |^(?:photo|image|credit|related|source)s?:"
)
_ANAPHORA = re.compile(
    r"\W*(?:this|that|these|those|it|they|he|she|his|her|their|but|and|so|also|however|then"
    r"|instead|here|yes|no|thanks?|hi|hello|dear|agreed?)\b(?! (?:post|paper|proposal|article))",
    re.IGNORECASE,
)
_SHORTEST_PROSE = 6


# Each of a document's targets asks about the same sentences.
@lru_cache(maxsize=2_000)
def is_boilerplate(sentence: Sentence) -> bool:
    """Whether it speaks of the web site and not of the news."""
    return _BOILERPLATE.search(sentence.text) is not None


def ends_as_sentence(sentence: Sentence) -> bool:
    """Whether it ends with a full stop or the like, as menus and captions do not."""
    return _ENDS_SENTENCE.search(sentence.text[-6:]) is not None


def refers_back(text: str) -> bool:
    """Whether a sentence opens with a word that needs the one before it."""
    return _ANAPHORA.match(text) is not None


def is_chat(sentence: Sentence, said: Statement) -> bool:
    """Whether it only asks, or is a short remark between people with no name or figure in it."""
    is_slight = len(said.terms) < _SHORTEST_PROSE and not (said.names or said.figures)
    return sentence.text.endswith("?") or (is_slight and bool(_FIRST_PERSON.search(sentence.text)))


def is_caption(sentence: Sentence) -> bool:
    """Whether a line of an article has neither a full stop nor a verb in the past."""
    return not ends_as_sentence(sentence) and not _PAST.search(sentence.text)


def sentence_features(
    sentences: Sequence[Sentence],
    statements: Sequence[Statement],
    matches: Sequence[Match],
    index: PageIndex,
    names: Sequence[Terms],
    title: Terms,
) -> dict[str, np.ndarray]:
    """A column for each feature, with a value for each sentence. `names` are the target's."""
    name = Terms().union(*names)
    texts = [sentence.text for sentence in sentences]
    sizes = np.array([len(s.terms) or 1 for s in statements])
    words = np.maximum([text.count(" ") + 1 for text in texts], sizes)
    boilerplate = np.array([is_boilerplate(each) for each in sentences])
    prose = np.array([ends_as_sentence(each) for each in sentences])
    prose &= (words >= _SHORTEST_PROSE) & ~boilerplate
    name_share = np.array(
        [max((len(s.terms & n) / len(n) for n in names), default=0) for s in statements]
    )
    named = prose & (name_share > 0)
    of_title = np.array([len(s.terms & title) for s in statements])
    is_headline = 2 * of_title**2 > sizes * len(title)
    counts = Counter(term for each in statements for term in each.terms)
    idf = {term: log((len(statements) + 1) / count) for term, count in counts.items()}
    page_terms = _rare_terms(statements, idf, frozenset(t for t in idf if t in index) - name)
    years = [[int(t) for t in s.figures if YEAR.fullmatch(t)] for s in statements]
    return {
        "prose": prose,
        "prose_around": _around(prose),
        "boilerplate": boilerplate,
        "length": np.log(words.clip(max=40)),
        "overlong": np.array([each.end - each.start > 400 for each in sentences]),
        "position": np.log1p(prose.cumsum() - prose),
        "below_headline": is_headline.cumsum() > is_headline,
        "near_headline": np.convolve(is_headline, [0] + [1] * 8)[: len(texts)] > 0,
        "share_of_title": of_title / (len(title) or 1),
        "share_in_title": of_title / sizes,
        "title_terms": _rare_terms(statements, idf, title - name),
        "name_share": name_share,
        "name_terms": _rare_terms(statements, idf, name),
        # Under a headline about something else, the lead matters less than the mention.
        "name_in_passing": name_share * name.isdisjoint(title),
        "first_named": named & (named.cumsum() == 1),
        "named_before": np.log1p(named.cumsum() - named),
        "named_rarely": named / sqrt(1 + named.sum()),
        "figures": np.log1p([len(s.figures) for s in statements]),
        "month": np.array([bool(s.names & MONTHS) for s in statements]),
        "names": np.log1p([len(s.names) for s in statements]),
        "past_tense": np.array([bool(_PAST.search(text)) for text in texts]),
        "first_person": np.array([bool(_FIRST_PERSON.search(text)) for text in texts]),
        "question": np.array([text.endswith("?") for text in texts]),
        "older_than_page": np.array([any(y < index.last_year for y in ys) for ys in years]),
        "near_page_sentence": np.array([each.of_nearest for each in matches]),
        "shared_terms": np.log1p([each.shared_terms for each in matches]),
        "page_names": np.log1p([len((s.names & index.names) - name) for s in statements]),
        "page_terms": page_terms,
        "page_terms_around": _around(page_terms),
    }


def _around(values: np.ndarray) -> np.ndarray:
    """The mean over the two sentences before and the two after."""
    return np.convolve(np.pad(values, 2), [1, 1, 0, 1, 1], "valid") / 4


def _rare_terms(
    statements: Sequence[Statement], idf: Mapping[str, float], wanted: Terms
) -> np.ndarray:
    """How much each sentence has of the wanted terms that are rare in the document, 0 to 1."""
    sums = np.array(
        [fsum(idf[t] for t in s.terms & wanted) / sqrt(len(s.terms) + 5) for s in statements]
    )
    return np.asarray(sums / (sums.max() or 1))
