"""Which articles are copies of which, and the fingerprints by which they are found."""

from collections.abc import Sequence
from sqlite3 import Connection

import msgspec

from citeworthy.records import Document

_SLOTS = 1 << 21

_decode = msgspec.json.Decoder(Document).decode


class Copies:
    """Queries on `copies` and `fingerprints`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def add(self, document: int, original: int) -> None:
        """Note that a document repeats an earlier one."""
        self._execute("REPLACE INTO copies VALUES (?, ?)", (document, original))

    def remove(self, document: int) -> None:
        """Take a copy out of its group."""
        self._execute("DELETE FROM copies WHERE document = ?", (document,))

    def add_original(self, document: int, fingerprints: Sequence[int]) -> None:
        """Let later copies find a document."""
        self._connection.executemany(
            "REPLACE INTO fingerprints VALUES (?, ?, ?)",
            [(each % _SLOTS, each, document) for each in fingerprints],
        )

    def likely_originals(
        self, fingerprints: Sequence[int], since: float, most: int
    ) -> list[tuple[int, Document]]:
        """The documents that arrived since a time and share the most of these fingerprints."""
        marks = ",".join("?" * len(fingerprints))
        rows = self._execute(
            f"""
            SELECT number, record FROM fingerprints JOIN documents ON number = document
            WHERE slot IN ({marks}) AND fingerprint IN ({marks}) AND arrival >= ?
            GROUP BY number ORDER BY count(*) DESC, number LIMIT ?
            """,
            (*(each % _SLOTS for each in fingerprints), *fingerprints, since, most),
        )
        return [(number, _decode(record)) for number, record in rows]

    def others(self, document: str) -> list[Document]:
        """The rest of a document's group, in order of arrival."""
        rows = self._execute(
            """
            WITH head (first) AS (
                SELECT coalesce(original, number) FROM documents
                LEFT JOIN copies ON document = number WHERE id = :id
            )
            SELECT record FROM documents WHERE id != :id AND number IN (
                SELECT first FROM head
                UNION SELECT document FROM copies, head WHERE original = first
            ) ORDER BY number
            """,
            {"id": document},
        )
        return [_decode(record) for (record,) in rows]
