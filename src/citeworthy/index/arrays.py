"""A large persisted array, of which a save writes little more than what has changed."""

from functools import cached_property
from itertools import count
from math import inf
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from citeworthy.model.storage import KeyValueStore

SLOTS = 1 << 18
"""The size of an array that is indexed by the low bits of a term's hash."""

_MOST_ENTRIES = 256
# Of each value in use, on average. It bounds the journal's size, and so the time to load it.
_MOST_VERSIONS = 2


class JournaledArray:
    """Zeros at first. It is stored as a journal of changes, which is compacted when long.

    Arrays that share a `table` each need their own `name`.
    """

    def __init__(
        self, storage: KeyValueStore, table: str, size: int, dtype: DTypeLike, name: str = ""
    ) -> None:
        self._storage = storage
        self._table = table
        self._name = name
        self._change = np.dtype([("place", "<u4"), ("value", dtype)])
        self._is_used = np.zeros(size, bool)
        self._is_unsaved = np.zeros(size, bool)
        self._has_changed = False
        self._entries = self._changes = 0

    @cached_property
    def values(self) -> NDArray[Any]:
        """The array, to read."""
        values = np.zeros(len(self._is_used), self._change["value"])
        for number in count():
            stored = self._storage.load(self._table, self._key(number))
            if stored is None or not stored[1]:
                break
            changes = np.frombuffer(stored[1], self._change)
            values.put(changes["place"], changes["value"])
            self._note(changes["place"])
        return values

    def put(self, places: NDArray[np.intp], values: NDArray[Any] | int) -> None:
        """Change the array."""
        self.values.put(places, values)
        self._is_unsaved[places] = self._has_changed = True

    def save(self) -> None:
        """Write what has changed to the store."""
        if not self._has_changed or not len(places := np.flatnonzero(self._is_unsaved)):
            return
        self._is_unsaved[places] = self._has_changed = False
        self._note(places)
        most_changes = _MOST_VERSIONS * np.count_nonzero(self._is_used)
        if self._entries > _MOST_ENTRIES or self._changes > most_changes:
            # Blank entries that have expired, for the next sweep to delete.
            blanks = ((self._key(number), -inf, b"") for number in range(self._entries))
            self._storage.save(self._table, blanks)
            places = np.flatnonzero(self._is_used)
            self._entries, self._changes = 1, len(places)
        changes = np.empty(len(places), self._change)
        changes["place"], changes["value"] = places, self.values.take(places)
        self._storage.save(self._table, [(self._key(self._entries - 1), inf, changes.tobytes())])

    def _key(self, entry: int) -> str:
        return f"{self._name}{entry}"

    def _note(self, places: NDArray[np.intp]) -> None:
        self._is_used[places] = True
        self._entries += 1
        self._changes += len(places)
