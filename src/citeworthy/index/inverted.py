"""An inverted index from terms to targets, whose cost for a document has a fixed ceiling."""

from collections.abc import Iterator
from itertools import repeat
from struct import Struct

import numpy as np
from numpy.typing import NDArray

from citeworthy.text.tokens import Hashes
from citeworthy.text.vectors import Terms, Weights

# A term that describes more targets than this does not tell them apart.
MOST_SHARING = 64
_POSTING = np.dtype([("target", "<i4"), ("weight", "<f4")])
_pack = Struct("<if").pack


class Products:
    """A document's dot product with each target that shares a telling term."""

    def __init__(self, index: "TermIndex", numbers: Hashes, amounts: NDArray[np.floating]) -> None:
        self._index, self._numbers = index, numbers
        self._sums = np.bincount(numbers, amounts, len(index.targets))
        self._met = self._sums.take(numbers)
        self.highest = self._met.item(self._met.argmax()) if len(numbers) else 0.0

    def of(self, target: str) -> float:
        """The product with one target, or 0."""
        number = self._index.numbers.get(target)
        return 0.0 if number is None else self._sums.item(number)

    def ranked(self, least: float) -> Iterator[tuple[str, float]]:
        """The products that reach a bar above 0, highest first. Equal ones go by first `put`."""
        if self.highest >= least:
            numbers = self._numbers[self._met >= least]
            numbers = numbers[np.lexsort((numbers, -self._sums[numbers]))]
            for number in dict.fromkeys(numbers.tolist()):
                yield self._index.targets[number], self._sums.item(number)


class TermIndex:
    """Each target's terms, turned inside out."""

    def __init__(self) -> None:
        self.targets: list[str] = []
        self.numbers: dict[str, int] = {}
        self._terms: dict[str, Terms] = {}
        self._postings: dict[int, dict[int, float]] = {}
        # The same as bytes, so that those of a document's terms are quickly joined into an array.
        self._packed: dict[int, bytes] = {}
        self._unpacked: set[int] = set()

    def put(self, target: str, terms: Terms) -> None:
        """Add a target's terms, in place of any that it had."""
        if target not in self.numbers:
            self.numbers[target] = len(self.targets)
            self.targets.append(target)
        number, former = self.numbers[target], self.terms(target)
        for term in former:
            del self._postings[term][number]
        for term, weight in terms.items():
            self._postings.setdefault(term, {})[number] = weight
        self._terms[target] = terms
        self._unpacked.update(former, terms)

    def terms(self, target: str) -> Terms:
        """What was put for a target."""
        return self._terms.get(target, {})

    def products(self, terms: Hashes, weights: Weights | None = None) -> Products:
        """Compare a document's terms with every target's. With no weights, each counts as 1."""
        while self._unpacked:
            self._repack(self._unpacked.pop())
        found = list(map(self._packed.get, terms.tolist(), repeat(b"")))
        postings = np.frombuffer(b"".join(found), _POSTING)
        amounts = postings["weight"].astype(np.float64)
        if weights is not None:
            amounts *= weights.repeat(np.fromiter(map(len, found), np.intp) // _POSTING.itemsize)
        return Products(self, postings["target"].astype(np.int64), amounts)

    def _repack(self, term: int) -> None:
        sharing = self._postings[term]
        if 0 < len(sharing) <= MOST_SHARING:
            self._packed[term] = b"".join(map(_pack, sharing, sharing.values()))
        else:
            self._packed.pop(term, None)
        if not sharing:
            del self._postings[term]
