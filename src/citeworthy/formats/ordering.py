"""The events of many files in the order in which they happened, sorted on disk."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import get_args

import msgspec

from citeworthy.formats.reading import File
from citeworthy.model.clock import BEGINNING, Clock, wall_clock
from citeworthy.model.errors import InputError
from citeworthy.model.records import DAY, Deletion, Document, Event

_KINDS = get_args(Event)
_DECODERS = [msgspec.json.Decoder(kind) for kind in _KINDS]


def oldest_first(files: Sequence[File]) -> Iterator[tuple[int, int, Event]]:
    """Each event after the index of its file and its line there.

    A file that is `in_order` keeps its order. If all are, they are read one after another.
    """
    if all(file.in_order for file in files):
        for index, file in enumerate(files):
            yield from ((index, line, event) for line, event in file.read())
        return
    try:
        # A database with no name is a temporary file, which goes when it is closed.
        with closing(sqlite3.connect("")) as spool:
            spool.execute("CREATE TABLE events (time, tie, file, line, kind, record)")
            for index, file in enumerate(files):
                spool.executemany(
                    "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", _rows(index, file)
                )
            spool.execute("CREATE INDEX by_time ON events (time, tie)")
            ordered = "SELECT file, line, kind, record FROM events ORDER BY time, tie, rowid"
            for index, line, kind, record in spool.execute(ordered):
                yield index, line, _DECODERS[kind].decode(record)
    except sqlite3.OperationalError as error:
        raise InputError(
            f"cannot sort the input in the folder for temporary files: {error}"
        ) from None


def _rows(index: int, file: File) -> Iterator[tuple[float, float, int, int, int, bytes]]:
    clock, now = Clock(), wall_clock.now()
    for line, event in file.read():
        claimed = event.time.timestamp() if event.time else BEGINNING
        edited = event.edited if isinstance(event, Document) else None
        if file.in_order:
            clock = clock.after(claimed, now + DAY)
            place = (clock.now, BEGINNING)
        elif isinstance(event, Deletion):
            place = (now + DAY, BEGINNING)
        else:
            # What claims to be from the future was first seen now. Edits follow their original.
            place = (min(claimed, now), edited.timestamp() if edited else BEGINNING)
        yield *place, index, line, _KINDS.index(type(event)), msgspec.json.encode(event)
