"""Single values such as the settings and the ranker, and the entries of the history."""

from collections.abc import Iterable
from math import inf
from sqlite3 import Connection
from typing import TypeVar

import msgspec

from citeworthy.model.records import Settings
from citeworthy.store.bulk import insert_rows
from citeworthy.store.position import Position

T = TypeVar("T")

RANKER, NEXT_RANKER, RESCORED = "ranker", "next ranker", "inbox rescored after"
_SETTINGS = frozenset({"settings", "services", "keep days", "prune imports"})


class State:
    """Typed values by key. Settings are JSON text, and the rest is MessagePack."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def get(self, key: str, kind: type[T]) -> T | None:
        """The value, if one was put."""
        row = self._execute("SELECT value FROM state WHERE key = ?", (key,)).fetchone()
        if row is None:
            return None
        if key in _SETTINGS:
            return msgspec.json.decode(row[0], type=kind, strict=False)
        return msgspec.msgpack.decode(row[0], type=kind)

    def put(self, key: str, value: object) -> None:
        """Set a value."""
        encoded = as_json(value) if key in _SETTINGS else msgspec.msgpack.encode(value)
        self._execute("REPLACE INTO state VALUES (?, ?)", (key, encoded))

    def settings(self) -> Settings:
        """The workspace's settings."""
        return self.get("settings", Settings) or Settings()

    def position(self) -> Position:
        """Where the engine last stood."""
        return self.get("position", Position) or Position()

    def drop(self, key: str) -> None:
        """Unset a value."""
        self._execute("DELETE FROM state WHERE key = ?", (key,))


def as_json(value: object) -> str:
    """A setting as it is stored. JSON has no number for infinity."""
    return msgspec.json.encode("inf" if value == inf else value).decode()


class StoredHistory:
    """The key-value store behind `index.tables`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def is_empty(self, table: str) -> bool:
        """Whether a table has no entry."""
        query = "SELECT 1 FROM history WHERE name = ?"
        return self._connection.execute(query, (table,)).fetchone() is None

    def entries(self, table: str) -> dict[str, tuple[float, bytes]]:
        """All of a table's entries, by key."""
        query = "SELECT key, expires, value FROM history WHERE name = ?"
        return {key: (end, value) for key, end, value in self._connection.execute(query, (table,))}

    def load(self, table: str, key: str) -> tuple[float, bytes] | None:
        """An entry's time of expiry and its bytes."""
        row: tuple[float, bytes] | None = self._connection.execute(
            "SELECT expires, value FROM history WHERE name = ? AND key = ?", (table, key)
        ).fetchone()
        return row

    def save(self, table: str, entries: Iterable[tuple[str, float, bytes]]) -> None:
        """Write entries as key, time of expiry and bytes."""
        insert_rows(
            self._connection,
            "INSERT OR FAIL INTO history",
            ((table, *entry) for entry in entries),
            "ON CONFLICT DO UPDATE SET expires = excluded.expires, value = excluded.value",
        )

    def sweep(self, now: float) -> None:
        """Delete what has expired."""
        self._connection.execute("DELETE FROM history WHERE expires < ?", (now,))

    def clear(self, table: str) -> None:
        """Delete one table's entries."""
        self._connection.execute("DELETE FROM history WHERE name = ?", (table,))
