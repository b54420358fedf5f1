"""Sparse vectors over hashed terms."""

from itertools import pairwise
from math import hypot
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from citeworthy.text.tokens import Hashes

Weights = NDArray[np.float32]
Terms = dict[int, float]
"""`SparseVector.as_terms`: a few terms are several times quicker to look up in a dict."""


class SparseVector(NamedTuple):
    """Distinct terms in order of their hashes, and a weight for each."""

    terms: Hashes
    weights: Weights

    @classmethod
    def summing(cls, terms: Hashes, weights: Weights) -> "SparseVector":
        """The vector of terms that may repeat, with their weights added up."""
        distinct, places = np.unique(terms, return_inverse=True)
        return cls(distinct, np.bincount(places, weights).astype(np.float32))

    def as_terms(self) -> Terms:
        """The same as a dict."""
        return dict(zip(self.terms.tolist(), self.weights.tolist(), strict=True))

    def unit(self, factors: Weights | float = 1.0) -> "SparseVector":
        """The weights times `factors`, scaled to a length of 1."""
        weights = self.weights * factors
        return SparseVector(
            self.terms, weights / np.sqrt((weights * weights).sum() or np.float32(1))
        )

    def strongest(self, most: int) -> "SparseVector":
        """Only the heaviest terms."""
        if len(self.terms) <= most:
            return self
        kept = np.sort(np.argsort(-self.weights, kind="stable")[:most])
        return SparseVector(self.terms[kept], self.weights[kept])

    def weights_of(self, terms: Hashes) -> Weights:
        """This vector's weight for each of some terms, or 0."""
        if not len(self.terms):
            return np.zeros(len(terms), np.float32)
        places = self.terms.searchsorted(terms)
        found: Weights = self.weights.take(places, mode="clip")
        found *= self.terms.take(places, mode="clip") == terms
        return found

    def dot(self, other: "SparseVector") -> float:
        """The cosine, if both have a length of 1."""
        return float((self.weights_of(other.terms) * other.weights).sum())


def dot(some: Terms, other: Terms) -> float:
    """The cosine, if both have a length of 1."""
    total = 0.0
    for term in some.keys() & other.keys():
        total += some[term] * other[term]
    return total


def unit(terms: Terms) -> Terms:
    """Scaled to a length of 1."""
    length = hypot(*terms.values())
    return {term: weight / length for term, weight in terms.items()}


def counted(
    owners: Hashes, terms: Hashes, times: NDArray[np.intp | np.bool_], bags: int
) -> list[SparseVector]:
    """Many vectors at once. Each term counts so many `times` in the one that `owners` numbers."""
    keys, counts = np.unique((owners << 32 | terms).repeat(times), return_counts=True)
    ends = keys.searchsorted(np.arange(bags + 1) << 32).tolist()
    terms, weights = keys & 0xFFFFFFFF, 1 + np.log(counts.astype(np.float32))
    return [SparseVector(terms[start:end], weights[start:end]) for start, end in pairwise(ends)]
