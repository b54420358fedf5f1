"""How rare each term is in the whole stream."""

import numpy as np

from citeworthy.history.tables import Shelf
from citeworthy.history.vocabulary import WordsSeen
from citeworthy.text.bags import Bag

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
        return bag.unit(self._held.rarity(bag.terms) + np.float32(0.01))

    def count(self, bag: Bag) -> bool:
        """Count a document's terms, and tell whether the weights were renewed."""
        self._running.add(bag.terms)
        return self._held.catch_up(self._running, _GROWTH)

    def save(self) -> None:
        """Write to the shelf."""
        self._running.save()
        self._held.save()
