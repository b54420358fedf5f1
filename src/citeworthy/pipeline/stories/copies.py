"""Finding the earlier article that a new one repeats."""

import numpy as np

from citeworthy.candidates.pairs import Arrival
from citeworthy.candidates.stories.articles import publisher_of
from citeworthy.index.arrays import JournaledArray
from citeworthy.index.near_duplicates import Shingles
from citeworthy.model.records import DAY
from citeworthy.store import Store
from citeworthy.store.copies import Copies

_REACH = 14 * DAY
_SLOTS = 1 << 20
# One fingerprint in common is most often a stock phrase.
_FEWEST_SHARED = 2


class Originals:
    """A fixed number of slots, each with the latest original that had a fingerprint there."""

    def __init__(self, store: Store) -> None:
        self._copies = Copies(store.database.connection)
        self._slots = JournaledArray(store.history, "fingerprints", _SLOTS, "<u4")

    def note(self, arrival: Arrival) -> str | None:
        """Record an article as a copy or as an original. For a copy, tell the original's id."""
        article = arrival.document
        slots = np.array([each % _SLOTS for each in arrival.fingerprints], np.intp)
        for number in _likely(self._slots.values.take(slots).tolist()):
            if other := self._copies.arrived_since(number, arrival.time - _REACH):
                shingles = Shingles(article.title, article.text, arrival.analysis)
                is_own = publisher_of(other) == publisher_of(article)
                if shingles.repeats(Shingles(other.title, other.text), same_publisher=is_own):
                    self._copies.add(arrival.number, number)
                    return other.id
        self._slots.put(slots, arrival.number)
        return None

    def forget(self, arrival: Arrival) -> None:
        """Take an article out of its group of copies."""
        self._copies.remove(arrival.number)

    def save(self) -> None:
        """Write what has changed to the store."""
        self._slots.save()


def _likely(numbers: list[int]) -> list[int]:
    """The documents that hold several of some slots, the one with the most first."""
    several = {each for each in numbers if each and numbers.count(each) >= _FEWEST_SHARED}
    return sorted(several, key=lambda each: (-numbers.count(each), each))
