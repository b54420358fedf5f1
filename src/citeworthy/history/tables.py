"""History's storage: entries that load when first asked for and expire when left alone."""

from collections.abc import Iterable
from typing import Generic, Protocol, TypeVar

import msgspec

from citeworthy.records import DAY

V = TypeVar("V", bound=msgspec.Struct)

TALLIES, WORDS_CITED, EXEMPLARS = LEARNED_TABLES = ("tallies", "words cited", "exemplars")
"""The tables that come from outcomes, and can be made again from the judgments."""

_CACHED_ENTRIES = 10_000
FOR_EACH_TARGET = 50_000
"""How many entries to cache of a table that every candidate's target is looked up in."""


class Shelf(Protocol):
    """Where history rests between batches, as (table, key) to (time of expiry, bytes)."""

    def load(self, table: str, key: str) -> tuple[float, bytes] | None: ...

    def save(self, table: str, entries: Iterable[tuple[str, float, bytes]]) -> None: ...


class Table(Generic[V]):
    """Entries of one type by key. A key that is unknown or expired gives a blank entry."""

    def __init__(
        self,
        shelf: Shelf,
        name: str,
        entry_type: type[V],
        *,
        keep_days: float,
        cached: int = _CACHED_ENTRIES,
    ) -> None:
        self._shelf = shelf
        self._name = name
        self._blank = entry_type
        self._decode = msgspec.msgpack.Decoder(entry_type).decode
        self._lifetime = keep_days * DAY
        self._most_cached = cached
        self._cache: dict[str, tuple[float, V]] = {}
        self._changed: dict[str, None] = {}

    def get(self, key: str, now: float) -> V:
        """The entry, to read."""
        cached = self._cache.get(key)
        if cached is None:
            stored = self._shelf.load(self._name, key)
            cached = (stored[0], self._decode(stored[1])) if stored else (now, self._blank())
            self._cache[key] = cached
        # Expiry is decided here, so it does not matter when the shelf is swept.
        return cached[1] if cached[0] >= now else self._blank()

    def edit(self, key: str, now: float) -> V:
        """The entry, to change in place."""
        return self.put(key, self.get(key, now), now)

    def put(self, key: str, entry: V, now: float) -> V:
        """Replace the entry."""
        self._cache[key] = (now + self._lifetime, entry)
        self._changed[key] = None
        return entry

    def save(self) -> None:
        """Write the changed entries to the shelf."""
        changed = ((key, *self._cache[key]) for key in self._changed)
        encode = msgspec.msgpack.encode
        self._shelf.save(self._name, ((key, ends, encode(entry)) for key, ends, entry in changed))
        self._changed.clear()
        if len(self._cache) > self._most_cached:
            self._cache.clear()
