"""The documents, numbered in order of arrival."""

from collections.abc import Iterator
from sqlite3 import Connection

import msgspec

from citeworthy.records import Document

Kept = tuple[int, float, Document]
"""A document's number, its time of arrival, and itself."""

_decode = msgspec.json.Decoder(Document).decode


class Documents:
    """Queries on `documents`."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def add(self, document: Document, time: float) -> int:
        """Keep a document that arrived at `time`, and tell its number."""
        number = self._execute(
            "INSERT INTO documents (id, arrival, dated, record) VALUES (?, ?, ?, ?)",
            (document.id, time, document.time.timestamp(), msgspec.json.encode(document).decode()),
        ).lastrowid
        assert number is not None
        return number

    def get(self, document: str) -> Document | None:
        """The document with this id."""
        row = self._execute("SELECT record FROM documents WHERE id = ?", (document,)).fetchone()
        return _decode(row[0]) if row else None

    def arrival(self, number: int) -> Kept:
        """The document that arrived `number`th."""
        time, record = self._execute(
            "SELECT arrival, record FROM documents WHERE number = ?", (number,)
        ).fetchone()
        return (number, time, _decode(record))

    def arrivals(self) -> Iterator[Kept]:
        """All that are kept, in order."""
        rows = self._execute("SELECT number, arrival, record FROM documents ORDER BY number")
        return ((number, time, _decode(record)) for number, time, record in rows)

    def count(self) -> int:
        """How many are kept."""
        return int(self._execute("SELECT count(*) FROM documents").fetchone()[0])
