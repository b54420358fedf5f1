"""An inverted index from terms to targets, whose cost for a document has a fixed ceiling."""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise, repeat
from struct import Struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citeworthy.text.tokens import Hashes
from citeworthy.text.vectors import SparseVector, Terms, Weights

# A term that describes more targets than this does not tell them apart.
MOST_SHARING = 64
_POSTING = np.dtype([("target", "<i4"), ("amount", "<f4")])
_pack = Struct("<if").pack


class Matches(NamedTuple):
    """A document's highest score, and the targets that reach some bar, best first."""

    highest: float
    targets: list[str]
    scores: list[float]


class TermIndex:
    """Compares many documents with all targets at once. Equal scores go by first `put`.

    A term's weight for a target is its amount times its `idf`. The index keeps only the amounts,
    so it need not be built again when the IDF changes.
    """

    def __init__(self, idf: Callable[[Hashes], Weights]) -> None:
        self._idf = idf
        self._targets: list[str] = []
        self._numbers: dict[str, int] = {}
        self._amounts: list[Terms] = []
        self._postings: dict[int, dict[int, float]] = {}
        # The same as bytes, so that those of many terms are quickly joined into an array.
        self._packed: dict[int, bytes] = {}
        self._norms = np.zeros(0)
        self._changed_terms: set[int] = set()
        self._changed_targets: set[int] = set()

    def put(self, target: str, amounts: Terms) -> None:
        """Add a target's terms, in place of any that it had."""
        number = self._numbers.setdefault(target, len(self._targets))
        if number == len(self._targets):
            self._targets.append(target)
            self._amounts.append({})
        former, self._amounts[number] = self._amounts[number], amounts
        for term in former:
            del self._postings[term][number]
        for term, amount in amounts.items():
            self._postings.setdefault(term, {})[number] = amount
        self._changed_terms.update(former, amounts)
        self._changed_targets.add(number)

    def note_new_idf(self) -> None:
        """Call this when `idf` gives other values."""
        self._changed_targets = set(range(len(self._targets)))

    def cosines(self, documents: Sequence[SparseVector], least: float) -> list[Matches]:
        """Each document's cosine with the targets. The documents have a length of 1."""
        terms, weights = zip(*documents, strict=True)
        products = self._products(terms, np.concatenate(weights))
        products.data /= self._norms[products.indices]
        return self._ranked(products, least)

    def shares(self, documents: Sequence[Hashes], least: float) -> list[Matches]:
        """How much of each target's squared weights a document holds, if all amounts are 1."""
        products = self._products(documents, self._idf(np.concatenate(documents)))
        # Rounded, so that one of two equally rare terms is exactly half.
        products.data = (products.data / self._norms[products.indices] ** 2).round(9)
        return self._ranked(products, least)

    def _products(self, documents: Sequence[Hashes], weights: Weights) -> csr_array:
        """The dot products, with a row for each document and a column for each target."""
        self._catch_up()
        terms = np.concatenate(documents)
        found = list(map(self._packed.get, terms.tolist(), repeat(b"")))
        postings = np.frombuffer(b"".join(found), _POSTING)
        by_term = csr_array(
            (
                postings["amount"].astype(float),
                postings["target"],
                _bounds(found) // _POSTING.itemsize,
            ),
            shape=(len(terms), len(self._targets)),
        )
        by_document = csr_array(
            (weights.astype(float) * self._idf(terms), np.arange(len(terms)), _bounds(documents)),
            shape=(len(documents), len(terms)),
        )
        return by_document @ by_term

    def _ranked(self, scores: csr_array, least: float) -> list[Matches]:
        rows = np.arange(len(scores.indptr) - 1).repeat(np.diff(scores.indptr))
        highest = np.zeros(len(scores.indptr) - 1)
        np.maximum.at(highest, rows, scores.data)
        kept = np.flatnonzero(scores.data >= least)
        kept = kept[np.lexsort((scores.indices[kept], -scores.data[kept], rows[kept]))]
        targets = list(map(self._targets.__getitem__, scores.indices[kept].tolist()))
        values = scores.data[kept].tolist()
        bounds = rows[kept].searchsorted(np.arange(len(highest) + 1)).tolist()
        return [
            Matches(best, targets[start:end], values[start:end])
            for best, (start, end) in zip(highest.tolist(), pairwise(bounds), strict=True)
        ]

    def _catch_up(self) -> None:
        while self._changed_terms:
            self._repack(self._changed_terms.pop())
        if numbers := list(self._changed_targets):
            changed = [self._amounts[number] for number in numbers]
            weights = np.fromiter(chain.from_iterable(map(dict.values, changed)), float)
            weights *= self._idf(np.fromiter(chain.from_iterable(changed), np.int64))
            owners = np.arange(len(changed)).repeat(np.diff(_bounds(changed)))
            self._norms = np.resize(self._norms, len(self._targets))
            self._norms[numbers] = np.sqrt(np.bincount(owners, weights * weights, len(changed)))
            self._changed_targets.clear()

    def _repack(self, term: int) -> None:
        sharing = self._postings[term]
        if 0 < len(sharing) <= MOST_SHARING:
            self._packed[term] = b"".join(map(_pack, sharing, sharing.values()))
        else:
            self._packed.pop(term, None)
        if not sharing:
            del self._postings[term]


def _bounds(parts: Sequence[bytes | Hashes | Terms]) -> NDArray[np.intp]:
    """Where each part begins if they are laid end to end, and where the last ends."""
    return np.fromiter(chain([0], map(len, parts)), np.intp).cumsum()
