"""The documents that a topic learns from, and the related terms that they give.

This is relevance feedback. The stream's best matches stand in for relevant documents until the
editor has cited some, and a term is related if it is much commoner in them than in the stream.
"""

from collections.abc import Callable, Container, Sequence
from math import log

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from citeworthy.candidates.pairs import Arrival
from citeworthy.model.records import DAY
from citeworthy.text.analyser import Analysis, terms_of
from citeworthy.text.tokens import Hashes, without_markup
from citeworthy.text.vectors import SparseVector, Terms

_TERMS_OF_EACH = 150
_BEST_MATCHES, _CITATIONS, _REJECTIONS = 40, 60, 200
_LEAST_OF_BEST = 0.15
_HALF_LIFE = 365 * DAY
# In citations: what all the best matches count for together, and each text that the editor gave.
_MATCHES_WEIGHT, _GIVEN_WEIGHT = 3.0, 1.5
_DOCUMENTS_FOR_HALF = 2
_RELATED_TERMS = 50
_USUAL_BAR, _LOWEST_BAR, _SHARE_OF_CITED = 0.125, 0.03, 0.9


class Sample(Struct, frozen=True, array_like=True):
    """A document's number, how well it matched the topic, and its main terms as hashes."""

    document: int
    time: float
    language: str
    score: float
    packed: bytes

    @classmethod
    def of(cls, arrival: Arrival, score: float, vector: SparseVector) -> "Sample":
        """From the document's TF-IDF vector."""
        terms, counts = main_terms(arrival.analysis, vector)
        packed = terms.astype("<u4").tobytes() + counts.astype("<f2").tobytes()
        return cls(arrival.number, arrival.time, arrival.analysis.language, score, packed)

    @property
    def terms(self) -> SparseVector:
        """Its main terms."""
        size = len(self.packed) // 6
        terms = np.frombuffer(self.packed, "<u4", size).astype(np.int64)
        return SparseVector(terms, np.frombuffer(self.packed, "<f2", size, 4 * size).astype("f4"))


def main_terms(analysis: Analysis, vector: SparseVector) -> SparseVector:
    """A text's strongest terms by its TF-IDF `vector`, each weighed by its frequency alone."""
    text = analysis.own_text
    if without_markup(text) != text:
        # The parts of an address, such as "https" and "com", say nothing of a subject.
        in_prose = [*terms_of(text, analysis.language), *analysis.headline_terms.tolist()]
        kept = np.isin(vector.terms, in_prose)
        vector = SparseVector(vector.terms[kept], vector.weights[kept])
    terms = vector.strongest(_TERMS_OF_EACH).terms
    return SparseVector(terms, analysis.bag.weights_of(terms)).unit()


def _priority(time: float, score: float) -> float:
    """A match counts half as much as an equal one a year newer, so that the terms keep up."""
    return log(score, 2) + time / _HALF_LIFE


class BestMatches(Struct, array_like=True):
    """The documents that matched a topic's own words best, best first."""

    kept: list[Sample] = []

    def has_room_for(self, time: float, score: float) -> bool:
        """Whether a match is good enough to be kept."""
        if len(self.kept) < _BEST_MATCHES:
            return True
        return _priority(time, score) > _priority(self.kept[-1].time, self.kept[-1].score)

    def add(self, new: Sample) -> None:
        """Keep a match, in place of any copy of it."""
        kept = [new, *(each for each in self.kept if each.packed != new.packed)]
        self.kept = sorted(kept, key=lambda s: -_priority(s.time, s.score))[:_BEST_MATCHES]


class Judged(Struct, array_like=True):
    """A topic's latest citations, and the numbers of the latest documents marked as off topic."""

    cited: list[Sample] = []
    rejected: list[int] = []

    def add(self, document: int, cited: Sample | None, *, is_rejected: bool) -> None:
        """Note what the editor made of a document, in place of what they made of it before."""
        others = [each for each in self.cited if each.document != document]
        self.cited = [*others, cited][-_CITATIONS:] if cited else others
        rejected = [each for each in self.rejected if each != document]
        self.rejected = (rejected + [document] * is_rejected)[-_REJECTIONS:]

    @property
    def bar(self) -> float:
        """The score from which a document is taken to be on the topic.

        It comes down to let in nearly all that the editor cites. One odd citation does not move it.
        """
        second_lowest = sorted(each.score for each in self.cited)[1:2]
        return max(_LOWEST_BAR, min([_USUAL_BAR, *(_SHARE_OF_CITED * s for s in second_lowest)]))


def usable_matches(best: BestMatches, judged: Judged) -> list[Sample]:
    """The best matches, less the rejected ones and those far behind the first."""
    kept = [each for each in best.kept if each.document not in judged.rejected]
    least = _LEAST_OF_BEST * max((each.score for each in kept), default=0.0)
    return [each for each in kept if each.score >= least]


def related_terms(
    matches: Sequence[Sample],
    cited: Sequence[Sample],
    given: Sequence[SparseVector],
    stream_shares: Callable[[Hashes], NDArray[np.float64]],
    excluded: Container[int],
) -> Terms:
    """Terms weighed by their part in the Kullback-Leibler divergence from the stream, best first.

    The vector's length grows towards 1 with the number of documents behind it.
    """
    documents = [*(each.terms for each in (*matches, *cited)), *given]
    if not documents:
        return {}
    powers = np.array([each.score for each in matches]) ** 1.5
    of_matches = min(_MATCHES_WEIGHT, len(matches)) * powers / powers.sum()
    weights = np.concatenate([of_matches, np.ones(len(cited)), np.full(len(given), _GIVEN_WEIGHT)])
    every, frequencies = map(np.concatenate, zip(*documents, strict=True))
    terms, places = np.unique(every, return_inverse=True)
    votes = (weights / weights.sum()).repeat([len(each.terms) for each in documents])
    shares = np.bincount(places, votes)
    # A term that the documents dwell on says more than one that they only hold.
    prominence = np.sqrt(np.bincount(places, votes * frequencies) / shares)
    gains = prominence * shares * np.log(shares / stream_shares(terms))
    related: Terms = {}
    for place in np.argsort(-gains, kind="stable"):
        if gains[place] <= 0 or len(related) == _RELATED_TERMS:
            break
        if terms.item(place) not in excluded:
            related[terms.item(place)] = gains.item(place)
    evidence = len(documents) + len(given)
    scale = evidence / (evidence + _DOCUMENTS_FOR_HALF)
    length = float(np.linalg.norm(list(related.values())))
    return {term: scale * gain / length for term, gain in related.items()}
