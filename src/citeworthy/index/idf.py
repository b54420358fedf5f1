"""Inverse document frequency (IDF) over the recent stream."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from math import log
from zlib import crc32

import numpy as np

from citeworthy.index.arrays import SLOTS, JournaledArray
from citeworthy.model.storage import IDF_TABLES, KeyValueStore
from citeworthy.text.tokens import Hashes
from citeworthy.text.vectors import SparseVector, Terms, Weights, unit

_MASK = SLOTS - 1
_TOTAL = np.array([SLOTS])
_HALVE_AT = 50_000
_GROWTH = 2.0


class DocumentFrequencies:
    """In how many recent documents each term stood. Counts are halved now and then.

    `prior` is a number of imagined documents with none of the terms. The larger it is, the longer
    a term that the first few documents share still counts as rare.
    """

    def __init__(self, storage: KeyValueStore, table: str, *, prior: int = 2) -> None:
        # The slot after those of the terms counts the documents.
        self._counts = JournaledArray(storage, table, SLOTS + 1, "<f4")
        self._prior = prior
        self.additions = 0

    @property
    def documents(self) -> float:
        """How many documents the counts stand for."""
        return float(self._counts.values.item(SLOTS))

    def add(self, hashes: Hashes) -> None:
        """Count one document's distinct terms."""
        counts, slots = self._counts.values, np.concatenate([hashes & _MASK, _TOTAL])
        self._counts.put(slots, counts.take(slots) + 1)
        self.additions += 1
        if self.documents >= _HALVE_AT:
            slots = np.flatnonzero(counts)
            self._counts.put(slots, counts[slots] // 2)

    def catch_up(self, running: "DocumentFrequencies", growth: float) -> bool:
        """Copy other counts, if they have grown by a factor or been halved since the last copy."""
        if self.documents <= running.documents <= self.documents * growth:
            return False
        slots = np.flatnonzero(self._counts.values != running._counts.values)
        self._counts.put(slots, running._counts.values[slots])
        return True

    def idf(self, hashes: Hashes) -> Weights:
        """Each term's IDF, scaled to run from near 0 (in all documents) to 1 (in none)."""
        counts = self._counts.values.take(hashes & _MASK)
        idf: Weights = 1 - np.log1p(counts) / log(self.documents + self._prior)
        return idf

    def save(self) -> None:
        """Write what has changed to the store."""
        self._counts.save()


class TermIdf:
    """Weighs vectors by a snapshot of the counts, renewed rarely so that an index stays valid."""

    def __init__(self, storage: KeyValueStore) -> None:
        self._running, self._held = (DocumentFrequencies(storage, name) for name in IDF_TABLES)

    @cached_property
    def digest(self) -> int:
        """A number that is the same wherever the weights are."""
        return crc32(self._factors.data)

    @property
    def is_blank(self) -> bool:
        """Whether no document has been counted."""
        return not self._running.documents

    def of(self, terms: Hashes) -> Weights:
        """Each term's factor, which is above 0."""
        return self._factors.take(terms & _MASK)

    def weigh(self, bag: SparseVector) -> SparseVector:
        """The bag with rare terms heavier, at a length of 1."""
        return bag.unit(self.of(bag.terms))

    def weigh_all(self, bags: Sequence[SparseVector]) -> list[SparseVector]:
        """The same for one bag or more, and quicker for many."""
        terms, weights = map(np.concatenate, zip(*bags, strict=True))
        sizes = np.array([len(bag.terms) for bag in bags])
        owners = np.arange(len(bags)).repeat(sizes)
        weights = weights * self.of(terms)
        weights /= np.sqrt(np.bincount(owners, weights * weights))[owners]
        bounds = pairwise([0, *sizes.cumsum().tolist()])
        return [SparseVector(terms[start:end], weights[start:end]) for start, end in bounds]

    def weigh_terms(self, terms: Terms) -> Terms:
        """The same for a dict."""
        factor = self._factors.item
        return unit({term: weight * factor(term % SLOTS) for term, weight in terms.items()})

    def count(self, bag: SparseVector) -> bool:
        """Count a document's terms, and tell whether the weights were renewed."""
        self._running.add(bag.terms)
        is_renewed = self._held.catch_up(self._running, _GROWTH)
        if is_renewed:
            for cached in ("_factors", "digest"):
                vars(self).pop(cached, None)
        return is_renewed

    def save(self) -> None:
        """Write what has changed to the store."""
        self._running.save()
        self._held.save()

    @cached_property
    def _factors(self) -> Weights:
        return self._held.idf(np.arange(SLOTS)) + np.float32(0.01)
