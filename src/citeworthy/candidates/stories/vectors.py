"""TF-IDF vectors of articles, posts and stories, and their dot products."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from citeworthy.index.idf import DocumentFrequencies
from citeworthy.text.tokens import Hashes
from citeworthy.text.vectors import Weights

_KEPT = 200
_SLOTS = 1 << 20


class StoryVector(NamedTuple):
    """The heaviest terms, in that order. A weight is an amount times an IDF, over their `length`.

    Unlike a `SparseVector` it keeps the amounts, so that a story can be weighed again later.
    """

    terms: Hashes
    amounts: Weights
    weights: Weights
    length: float


class Weigher:
    """Weighs, adds and compares terms by their present IDF."""

    def __init__(self, frequencies: DocumentFrequencies) -> None:
        self._frequencies = frequencies
        # Blank between calls. To find terms here is several times quicker than to search for them.
        self._spread = np.zeros(_SLOTS, np.float32)

    def weigh(self, terms: Hashes, amounts: Weights) -> StoryVector:
        """The heaviest of some distinct terms."""
        weights = amounts * self._frequencies.idf(terms)
        kept = (-weights).argsort(kind="stable")[:_KEPT]
        weights = weights.take(kept)
        length = sqrt(np.add.reduce(weights * weights)) or 1.0
        return StoryVector(terms.take(kept), amounts.take(kept), weights / length, length)

    def with_article(self, terms: Hashes, amounts: Weights, article: StoryVector) -> StoryVector:
        """A story's terms once an article is added. Long or short, each counts alike."""
        added = article.amounts / article.length
        if not len(terms):
            return StoryVector(article.terms, added, article.weights, 1.0)
        spread, ours, theirs = self._spread, terms & _SLOTS - 1, article.terms & _SLOTS - 1
        spread[theirs] = added
        amounts = amounts + spread.take(ours)
        spread[ours] = 0
        [new] = spread.take(theirs).nonzero()
        spread[theirs] = 0
        terms = np.concatenate([terms, article.terms[new]])
        return self.weigh(terms, np.concatenate([amounts, added[new]]))

    def overlaps(
        self, document: StoryVector, terms: Hashes, amounts: Weights, starts: list[int]
    ) -> tuple[list[float], list[int]]:
        """The dot products with stories that lie end to end, and the numbers of terms in common."""
        slots, places = document.terms & _SLOTS - 1, np.array(starts)
        # Only the terms in common count, so the document's side can bring the stories' IDF.
        idf = document.weights / document.amounts * document.length
        self._spread[slots] = document.weights * idf
        products = self._spread.take(terms & _SLOTS - 1) * amounts
        self._spread[slots] = 0
        sums, counts = np.add.reduceat(products, places), np.add.reduceat(products > 0, places)
        return sums.tolist(), counts.tolist()
