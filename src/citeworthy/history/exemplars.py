"""The latest documents that got one kind of judgment for a target. Older ones are forgotten."""

from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from citeworthy.records import DAY
from citeworthy.text.bags import Bag

_TERMS_OF_EACH = 100
# About twenty articles, or two hundred short posts.
_TERMS_IN_ALL = 2_000
_TERMS_OF_CENTRE = 300
_HALF_LIFE = 365 * DAY
_OLDEST = 4 * _HALF_LIFE


class Exemplar(Struct, frozen=True, array_like=True):
    """A document's number, its time, and its heaviest terms."""

    document: int
    time: float
    terms: bytes
    weights: bytes


class Exemplars(Struct, frozen=True, array_like=True, dict=True):
    """Documents in order of arrival. They hold hashes, and no text."""

    kept: tuple[Exemplar, ...] = ()

    def plus(self, document: int, time: float, bag: Bag) -> "Exemplars":
        """These and one more, less those that it pushes out."""
        terms, weights = bag.strongest(_TERMS_OF_EACH)
        new = Exemplar(
            document, time, terms.astype("<u4").tobytes(), weights.astype("<f4").tobytes()
        )
        newest_first = sorted([new, *self.minus(document).kept], key=lambda e: -e.document)
        sizes = np.cumsum([max(len(each.terms) // 4, 5) for each in newest_first])
        fitting = newest_first[: int(sizes.searchsorted(_TERMS_IN_ALL, side="right"))]
        return Exemplars(tuple(e for e in reversed(fitting) if e.time >= fitting[0].time - _OLDEST))

    def minus(self, document: int) -> "Exemplars":
        """These without one document."""
        return Exemplars(tuple(each for each in self.kept if each.document != document))

    def compare(self, bag: Bag) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """For each exemplar, its cosine with a bag and the share of the bag that it holds."""
        (terms, weights), owners = self._flat
        shared = bag.weights_of(terms)
        cosines = np.bincount(owners, shared * weights, len(self.kept))
        shares = np.bincount(owners, shared * shared, len(self.kept))
        return np.asarray(cosines, np.float64), np.asarray(shares, np.float64)

    @cached_property
    def centre(self) -> Bag:
        """What they have in common. Each counts half as much as one a year newer."""
        (terms, weights), owners = self._flat
        times = np.array([each.time for each in self.kept])
        fade = 0.5 ** ((times.max(initial=-np.inf) - times) / _HALF_LIFE)
        return Bag.summing(terms, weights * fade[owners]).strongest(_TERMS_OF_CENTRE).unit()

    @cached_property
    def _flat(self) -> tuple[Bag, NDArray[np.intp]]:
        terms = np.frombuffer(b"".join(each.terms for each in self.kept), "<u4").astype(np.int64)
        weights = np.frombuffer(b"".join(each.weights for each in self.kept), "<f4")
        sizes = [len(each.terms) // 4 for each in self.kept]
        return Bag(terms, weights), np.repeat(np.arange(len(sizes)), sizes)
