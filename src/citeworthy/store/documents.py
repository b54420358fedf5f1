"""The documents, numbered in order of arrival."""

import re
from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple

import msgspec

from citeworthy.model.records import Document
from citeworthy.store.inbox_membership import InboxMembership
from citeworthy.text.urls import canonical_url

Kept = tuple[int, float, Document]
"""A document's number, its time of arrival, and itself."""

_SUFFIX = re.compile(r"#[0-9a-f]{8,16}")
_decode = msgspec.json.Decoder(Document).decode


class Timed(NamedTuple):
    """A document's number, the clock at its arrival, and the date that it claims."""

    number: int
    arrival: float
    dated: float


class Documents:
    """Queries on `documents`."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute
        self._inbox = InboxMembership(connection)

    def add(self, document: Document, time: float) -> int:
        """Keep a document that arrived at `time`, and tell its number."""
        number = self._execute(
            "INSERT INTO documents (id, arrival, dated, record, address, author, repost_of)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            (document.id, time, document.time.timestamp(), *_columns(document)),
        ).lastrowid
        assert number is not None
        return number

    def replace(self, document: Document) -> None:
        """Keep another version of a document, under the same id."""
        [(number,)] = self._execute(
            "UPDATE documents SET dated = ?, record = ?, address = ?, author = ?, repost_of = ?"
            " WHERE id = ? RETURNING number",
            (document.time.timestamp(), *_columns(document), document.id),
        ).fetchall()
        self._inbox.update_documents([number])
        if document.deleted:
            # A corrected title repeats what its author took back.
            self._execute("DELETE FROM corrections WHERE document = ?", (document.id,))
            self._execute("UPDATE source_documents SET key = NULL WHERE document = ?", (number,))
            self._execute("DELETE FROM accounts WHERE author = ?", (document.author,))

    def get(self, document: str) -> Document | None:
        """The document with this id."""
        row = self._execute("SELECT record FROM documents WHERE id = ?", (document,)).fetchone()
        return _decode(row[0]) if row else None

    def known(self, ids: list[str]) -> set[str]:
        """Those of some ids that a document has."""
        query = "SELECT id FROM documents WHERE id IN (SELECT value FROM json_each(?))"
        return {id for (id,) in self._execute(query, (msgspec.json.encode(ids).decode(),))}

    def by_id(self, document: str) -> Kept | None:
        """The document with this id, as it was kept."""
        return next(iter(self._where("id", document)), None)

    def namesakes(self, document: str) -> list[str]:
        """The ids of the documents that came with this id after another had taken it."""
        query = "SELECT id FROM documents WHERE id > ?1 || '#' AND id < ?1 || '$'"
        ids = (id for (id,) in self._execute(query, (document,)))
        return [id for id in ids if _SUFFIX.fullmatch(id, len(document))]

    def by_address(self, url: str) -> list[Kept]:
        """The documents at any form of an address, oldest first."""
        return self._where("address", canonical_url(url))

    def by_author(self, author: str) -> list[Kept]:
        """An author's documents, oldest first."""
        return self._where("author", author)

    def reposts_of(self, document: str) -> list[Kept]:
        """The reposts of a document, oldest first."""
        return self._where("repost_of", document)

    def arrival(self, number: int) -> Kept:
        """The document that arrived `number`th."""
        time, record = self._execute(
            "SELECT arrival, record FROM documents WHERE number = ?", (number,)
        ).fetchone()
        return (number, time, _decode(record))

    def by_numbers(self, numbers: list[int]) -> list[Document]:
        """Those of some documents that are still kept."""
        query = "SELECT record FROM documents WHERE number IN (SELECT value FROM json_each(?))"
        return [_decode(record) for (record,) in self._execute(query, (str(numbers),))]

    def arrivals(self) -> Iterator[Kept]:
        """All that are kept, in order."""
        rows = self._execute("SELECT number, arrival, record FROM documents ORDER BY number")
        return ((number, time, _decode(record)) for number, time, record in rows)

    def times(self, after: int = 0) -> Iterator[Timed]:
        """The times of those that came after a document, in order."""
        query = "SELECT number, arrival, dated FROM documents WHERE number > ? ORDER BY number"
        return map(Timed._make, self._execute(query, (after,)))

    def last_times(self, most: int) -> list[Timed]:
        """The times of the latest few, in order."""
        query = "SELECT number, arrival, dated FROM documents ORDER BY number DESC LIMIT ?"
        return [Timed(*row) for row in self._execute(query, (most,))][::-1]

    def count(self) -> int:
        """How many are kept."""
        return int(self._execute("SELECT count(*) FROM documents").fetchone()[0])

    def note_former_wording(self, number: int, digest: int) -> None:
        """Remember a wording that an edit has replaced."""
        self._execute("INSERT OR IGNORE INTO former_wordings VALUES (?, ?)", (number, digest))

    def had_wording(self, number: int, digest: int) -> bool:
        """Whether an edit replaced this wording."""
        query = "SELECT 1 FROM former_wordings WHERE document = ? AND digest = ?"
        return self._execute(query, (number, digest)).fetchone() is not None

    def _where(self, column: str, value: str) -> list[Kept]:
        query = f"SELECT number, arrival, record FROM documents WHERE {column} = ? ORDER BY number"
        return [(n, time, _decode(record)) for n, time, record in self._execute(query, (value,))]


def _columns(document: Document) -> tuple[str, str | None, str | None, str | None]:
    return (
        msgspec.json.encode(document).decode(),
        canonical_url(document.url) if document.url else None,
        document.author or None,
        document.repost_of or None,
    )
