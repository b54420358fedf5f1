"""How rare each term is in the whole stream."""

from functools import cached_property

import numpy as np

from citeworthy.index.arrays import SLOTS, HashedArray
from citeworthy.model.storage import KeyValueStore
from citeworthy.text.tokens import Hashes
from citeworthy.text.vectors import SparseVector, Terms, Weights, unit

_MASK = SLOTS - 1
_HALVE_AT = 50_000
_GROWTH = 2.0


class DocumentFrequencies:
    """In how many recent documents each word stood."""

    def __init__(self, storage: KeyValueStore, table: str) -> None:
        self._counts = HashedArray(storage, table, "counts")
        self.additions = 0
        self._changed = False

    @property
    def documents(self) -> float:
        """How many documents the counts stand for."""
        return float(self._counts.values[-1])

    def add(self, hashes: Hashes) -> None:
        """Count one document's words."""
        counts = self._counts.values
        counts[hashes & _MASK] += 1
        counts[-1] += 1
        self.additions += 1
        if counts[-1] >= _HALVE_AT:
            np.floor_divide(counts, 2, out=counts)
        self._changed = True

    def catch_up(self, running: "DocumentFrequencies", growth: float) -> bool:
        """Copy other counts, if they have grown by a factor or been halved since the last copy."""
        if self.documents <= running.documents <= self.documents * growth:
            return False
        self._counts.values[:] = running._counts.values
        self._changed = True
        return True

    def rarity(self, hashes: Hashes) -> Weights:
        """Each word's inverse document frequency, from near 0 (in all) to 1 (in none)."""
        counts = self._counts.values
        documents = counts[-1] + 2
        rarity: Weights = np.log(documents / (counts[hashes & _MASK] + 1)) / np.log(documents)
        return rarity

    def save(self) -> None:
        """Write to the shelf."""
        if self._changed:
            self._counts.save()
        self._changed = False


class TermIdf:
    """Weighs bags by counts that are renewed only now and then, so that an index stays valid."""

    def __init__(self, storage: KeyValueStore) -> None:
        self._running = DocumentFrequencies(storage, "terms seen")
        self._held = DocumentFrequencies(storage, "terms held")

    @property
    def is_blank(self) -> bool:
        """Whether no document has been counted."""
        return not self._running.documents

    def weigh(self, bag: SparseVector) -> SparseVector:
        """The bag with rare terms heavier, at a length of 1."""
        return bag.unit(self._factors.take(bag.terms % SLOTS))

    def weigh_terms(self, terms: Terms) -> Terms:
        """The same for a dict."""
        factor = self._factors.item
        return unit({term: weight * factor(term % SLOTS) for term, weight in terms.items()})

    def count(self, bag: SparseVector) -> bool:
        """Count a document's terms, and tell whether the weights were renewed."""
        self._running.add(bag.terms)
        is_renewed = self._held.catch_up(self._running, _GROWTH)
        if is_renewed:
            vars(self).pop("_factors", None)
        return is_renewed

    def save(self) -> None:
        """Write to the shelf."""
        self._running.save()
        self._held.save()

    @cached_property
    def _factors(self) -> Weights:
        return self._held.rarity(np.arange(SLOTS)) + np.float32(0.01)
