"""Saved Mastodon timelines list a reply before its parent, often a page or more before."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import TypeAlias

from citeworthy.formats.readers.mastodon import MOST_KNOWN, Known, place
from citeworthy.formats.readers.validation import Json
from citeworthy.model.errors import InputError

MOST_PLACED = MOST_KNOWN // 2

Statuses: TypeAlias = Callable[[], Iterator[Json]]
"""Reads a file's statuses from the start."""


class Timelines:
    """The files of one command, whose ids are gathered before any of them is read."""

    def __init__(self) -> None:
        self._unplaced: dict[Statuses, None] = {}
        self._known: Known = {}

    def add(self, file: Statuses) -> None:
        """Note a file that will be read."""
        self._unplaced[file] = None

    def known_for(self, file: Statuses) -> Known:
        """The ids in a file, and in as many of the files around it as there is room for."""
        if file in self._unplaced:
            self._place(islice(self._taken(), MOST_PLACED))
            self._unplaced.pop(file, None)
        return self._known

    def _taken(self) -> Iterator[Json]:
        for file in list(self._unplaced):
            yield from file()
            del self._unplaced[file]

    def _place(self, statuses: Iterable[Json]) -> None:
        keys = ("created_at", "id", "uri", "in_reply_to_id")
        outlines = [{key: status.get(key) for key in keys} for status in statuses]
        for outline in sorted(outlines, key=lambda o: (str(o["created_at"]), str(o["id"]))):
            with suppress(InputError):
                place(outline, self._known)
