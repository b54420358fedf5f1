"""How rare each term is among the articles."""

from math import log

import numpy as np

from citeworthy.index.arrays import JournaledArray
from citeworthy.model.storage import KeyValueStore
from citeworthy.text.tokens import Hashes
from citeworthy.text.vectors import Weights

_SLOTS = 1 << 18
_HALF = 25_000
# With no such start, the words that the first few articles share would seem too common to count.
_IMAGINED_ARTICLES = 22


class ArticleIdf:
    """In how many recent articles each term has stood. `articles` is how many there were in all."""

    def __init__(self, storage: KeyValueStore, articles: int) -> None:
        self._counts = JournaledArray(storage, "story term counts", _SLOTS, "<f4")
        self._scale = _scale(articles)

    def of(self, terms: Hashes) -> Weights:
        """Each term's inverse document frequency, from near 0 (in all) to 1 (in none)."""
        rarity: Weights = 1 - np.log1p(self._counts.values[terms & _SLOTS - 1]) * self._scale
        return rarity

    def count(self, terms: Hashes, articles: int) -> None:
        """Count the terms of the latest article."""
        slots, counts = terms & _SLOTS - 1, self._counts.values
        self._counts.put(slots, counts[slots] + 1)
        if articles > _HALF and articles % _HALF == 0:
            slots = np.flatnonzero(counts)
            self._counts.put(slots, counts[slots] // 2)
        self._scale = _scale(articles)

    def save(self) -> None:
        """Write what has changed to the shelf."""
        self._counts.save()


def _scale(articles: int) -> float:
    # Each halving leaves counts that stand for `_HALF` articles.
    counted = min(articles, _HALF + articles % _HALF)
    return 1 / log(counted + _IMAGINED_ARTICLES)
