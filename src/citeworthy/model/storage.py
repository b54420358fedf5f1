"""What the stages that do no I/O need of the store, which implements it."""

from collections.abc import Iterable
from typing import Protocol, TypeAlias

from citeworthy.model.records import Target

TALLIES, WORDS_CITED, EXEMPLARS = LEARNED_TABLES = ("tallies", "words cited", "exemplars")
"""The tables that come from outcomes, and can be made again from the judgments."""
IDF_TABLES = ("terms seen", "terms held")

Entries: TypeAlias = dict[str, dict[str, tuple[float, bytes]]]
"""Some of a `KeyValueStore`, by table and key."""


class KeyValueStore(Protocol):
    """Where history rests between batches, as (table, key) to (time of expiry, bytes)."""

    def is_empty(self, table: str) -> bool: ...

    def load(self, table: str, key: str) -> tuple[float, bytes] | None: ...

    def save(self, table: str, entries: Iterable[tuple[str, float, bytes]]) -> None: ...


class TargetStore(Protocol):
    """The watched targets."""

    def get(self, target: str, /) -> Target | None: ...

    def watched(self, *, formed: bool | None = None) -> list[Target]: ...

    def put(self, target: Target, /) -> None: ...
