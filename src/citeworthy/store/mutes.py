"""Which documents the editor's mutes cover."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import Protocol, Self

from citeworthy.text.urls import site_of


class _Attributed(Protocol):
    @property
    def url(self) -> str: ...
    @property
    def source(self) -> str: ...
    @property
    def author(self) -> str: ...


class MuteFilter:
    """Some mutes, each a kind and a name."""

    def __init__(self, mutes: Iterable[tuple[str, str]]) -> None:
        self._mutes = set(mutes)

    @classmethod
    def stored(cls, connection: Connection) -> Self:
        """All of a workspace's."""
        return cls(connection.execute("SELECT kind, name FROM mutes"))

    def __bool__(self) -> bool:
        return bool(self._mutes)

    def covers(self, document: _Attributed) -> bool:
        """Whether its site, source or author is muted. A site takes its subdomains with it."""
        if not self:
            return False
        labels = site_of(document.url).split(".")
        sites = (("site", ".".join(labels[start:])) for start in range(len(labels)))
        names = (("source", document.source), ("author", document.author), *sites)
        return not self._mutes.isdisjoint(names)
