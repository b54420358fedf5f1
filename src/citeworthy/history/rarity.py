"""How rare each term is in the whole stream."""

from functools import cached_property

import numpy as np

from citeworthy.history.tables import Shelf
from citeworthy.history.vocabulary import SLOTS, WordsSeen
from citeworthy.text.bags import Bag, Terms, Weights, unit

_GROWTH = 2.0


class TermRarity:
    """Weighs bags by counts that are renewed only now and then, so that an index stays valid."""

    def __init__(self, shelf: Shelf) -> None:
        self._running = WordsSeen(shelf, "terms seen")
        self._held = WordsSeen(shelf, "terms held")

    @property
    def is_blank(self) -> bool:
        """Whether no document has been counted."""
        return not self._running.documents

    def weigh(self, bag: Bag) -> Bag:
        """The bag with rare terms heavier, at a length of 1."""
        return bag.unit(self._factors.take(bag.terms % SLOTS))

    def weigh_terms(self, terms: Terms) -> Terms:
        """The same for a dict."""
        factor = self._factors.item
        return unit({term: weight * factor(term % SLOTS) for term, weight in terms.items()})

    def count(self, bag: Bag) -> bool:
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
