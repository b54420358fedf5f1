"""The latest documents that got one kind of judgment for a target. Older ones are forgotten."""

from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from citeworthy.model.records import DAY
from citeworthy.text.vectors import SparseVector, Terms

_TERMS_OF_EACH = 100
# About twenty articles, or two hundred short posts.
_TERMS_IN_ALL = 2_000
_TERMS_OF_CENTRE = 300
_MAIN_TERMS = 30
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

    def plus(self, document: int, time: float, bag: SparseVector) -> "Exemplars":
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

    def nearest(self, bag: SparseVector) -> float:
        """The highest cosine of an exemplar with a bag."""
        (terms, weights), owners = self._flat
        return float(np.bincount(owners, bag.weights_of(terms) * weights, 1).max())

    def most_held(self, bag: SparseVector) -> float:
        """The largest share of a bag's main terms that one exemplar holds. It keeps no others."""
        (terms, _), owners = self._flat
        shared = bag.strongest(_MAIN_TERMS).unit().weights_of(terms)
        return float(np.bincount(owners, shared * shared, 1).max())

    @cached_property
    def centre(self) -> SparseVector:
        """What they have in common. Each counts half as much as one a year newer."""
        (terms, weights), owners = self._flat
        times = np.array([each.time for each in self.kept])
        fade = 0.5 ** ((times.max(initial=-np.inf) - times) / _HALF_LIFE)
        return (
            SparseVector.summing(terms, weights * fade[owners]).strongest(_TERMS_OF_CENTRE).unit()
        )

    @cached_property
    def centre_terms(self) -> Terms:
        """The same as a dict."""
        return self.centre.as_terms()

    @cached_property
    def _flat(self) -> tuple[SparseVector, NDArray[np.intp]]:
        terms = np.frombuffer(b"".join(each.terms for each in self.kept), "<u4").astype(np.int64)
        weights = np.frombuffer(b"".join(each.weights for each in self.kept), "<f4")
        sizes = [len(each.terms) // 4 for each in self.kept]
        return SparseVector(terms, weights), np.repeat(np.arange(len(sizes)), sizes)
