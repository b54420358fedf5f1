"""History's storage: entries that load when first asked for and expire when left alone."""

from hashlib import blake2b
from typing import Generic, TypeVar

import msgspec

from citeworthy.model.records import DAY
from citeworthy.model.storage import KeyValueStore

V = TypeVar("V", bound=msgspec.Struct)


_CACHED_ENTRIES = 10_000
FOR_EACH_TARGET = 50_000
"""How many entries to cache of a table that every candidate's target is looked up in."""


class Table(Generic[V]):
    """Entries of one type by key. A key that is unknown or expired gives a blank entry."""

    def __init__(
        self,
        storage: KeyValueStore,
        name: str,
        entry_type: type[V],
        *,
        keep_days: float,
        cached: int = _CACHED_ENTRIES,
    ) -> None:
        self._storage = storage
        self._name = name
        self._blank = entry_type
        self._decode = msgspec.msgpack.Decoder(entry_type).decode
        self._lifetime = keep_days * DAY
        self._most_cached = cached
        self._cache: dict[str, tuple[float, V]] = {}
        self._changed: dict[str, None] = {}
        # A table that began empty need not ask the store for each new key.
        self._is_all_cached = self.is_empty = storage.is_empty(name)

    def get(self, key: str, now: float) -> V:
        """The entry, to read."""
        cached = self._cache.get(key)
        if cached is None:
            if self._is_all_cached:
                return self._blank()
            stored = self._storage.load(self._name, key)
            cached = (stored[0], self._decode(stored[1])) if stored else (now, self._blank())
            self._cache[key] = cached
        # Expiry is decided here, so it does not matter when the store is swept.
        return cached[1] if cached[0] >= now else self._blank()

    def edit(self, key: str, now: float) -> V:
        """The entry, to change in place."""
        return self.put(key, self.get(key, now), now)

    def put(self, key: str, entry: V, now: float) -> V:
        """Replace the entry."""
        self._cache[key] = (now + self._lifetime, entry)
        self._changed[key] = None
        self.is_empty = False
        return entry

    def save(self) -> None:
        """Write the changed entries to the store."""
        changed = ((key, *self._cache[key]) for key in self._changed)
        encode = msgspec.msgpack.encode
        self._storage.save(self._name, ((key, ends, encode(entry)) for key, ends, entry in changed))
        self._changed.clear()
        if len(self._cache) > self._most_cached:
            self._cache.clear()
            self._is_all_cached = False


class PrivateTable(Table[V]):
    """Keys that come from a post's text, such as its links, are kept only as digests.

    So nothing can be read here after the post is deleted.
    """

    def get(self, key: str, now: float) -> V:
        """The entry, to read."""
        return super().get(_digest(key), now)

    def put(self, key: str, entry: V, now: float) -> V:
        """Replace the entry."""
        return super().put(_digest(key), entry, now)


def _digest(key: str) -> str:
    return blake2b(key.encode(errors="replace"), digest_size=12).hexdigest()
