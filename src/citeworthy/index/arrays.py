"""A large array in history, of which a save writes little more than what has changed."""

from functools import cached_property
from itertools import count
from math import inf
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from citeworthy.model.storage import KeyValueStore

SLOTS = 1 << 18
_ENTRY = np.dtype([("slot", "<u4"), ("value", "<f4")])
_MOST_ENTRIES = 256
# Of each value in use, on average. It bounds the journal's size, and so the time to load it.
_MOST_VERSIONS = 2


class JournaledArray:
    """Zeros at first. It rests on the shelf as a journal of changes, which is merged when long."""

    def __init__(self, storage: KeyValueStore, table: str, size: int, dtype: DTypeLike) -> None:
        self._storage = storage
        self._table = table
        self._change = np.dtype([("place", "<u4"), ("value", dtype)])
        self._is_used = np.zeros(size, bool)
        self._unsaved: list[NDArray[np.intp]] = []
        self._entries = self._changes = 0

    @cached_property
    def values(self) -> NDArray[Any]:
        """The array, to read."""
        values = np.zeros(len(self._is_used), self._change["value"])
        for number in count():
            stored = self._storage.load(self._table, str(number))
            if stored is None or not stored[1]:
                break
            changes = np.frombuffer(stored[1], self._change)
            values.put(changes["place"], changes["value"])
            self._note(changes["place"])
        return values

    def put(self, places: NDArray[np.intp], values: NDArray[Any] | int) -> None:
        """Change the array."""
        self.values.put(places, values)
        self._unsaved.append(places)

    def save(self) -> None:
        """Write what has changed to the shelf."""
        places = np.concatenate([np.empty(0, np.intp), *self._unsaved])
        self._unsaved.clear()
        if not len(places):
            return
        self._note(places)
        most_changes = _MOST_VERSIONS * np.count_nonzero(self._is_used)
        if self._entries > _MOST_ENTRIES or self._changes > most_changes:
            # Blank entries that have expired, for the next sweep to delete.
            self._storage.save(self._table, ((str(n), -inf, b"") for n in range(self._entries)))
            places = np.flatnonzero(self._is_used)
            self._entries, self._changes = 1, len(places)
        changes = np.empty(len(places), self._change)
        changes["place"], changes["value"] = places, self.values.take(places)
        self._storage.save(self._table, [(str(self._entries - 1), inf, changes.tobytes())])

    def _note(self, places: NDArray[np.intp]) -> None:
        self._is_used[places] = True
        self._entries += 1
        self._changes += len(places)


class HashedArray:
    """An array that rests on the shelf without its zeros. Its last slot is for a total."""

    def __init__(self, storage: KeyValueStore, table: str, key: str) -> None:
        self._storage, self._table, self._key = storage, table, key
        self.values = np.zeros(SLOTS + 1, np.float32)
        if stored := storage.load(table, key):
            entries = np.frombuffer(stored[1], _ENTRY)
            self.values[entries["slot"]] = entries["value"]

    def save(self) -> None:
        slots = np.flatnonzero(self.values != 0)
        entries = np.empty(len(slots), _ENTRY)
        entries["slot"], entries["value"] = slots, self.values[slots]
        self._storage.save(self._table, [(self._key, inf, entries.tobytes())])
