"""Which articles are copies of which."""

from sqlite3 import Connection

import msgspec

from citeworthy.model.records import Document
from citeworthy.store.inbox_membership import InboxMembership

_decode = msgspec.json.Decoder(Document).decode


class Copies:
    """Queries on `copies`. A judgment stands for a whole group, so the inbox follows changes."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute
        self._inbox = InboxMembership(connection)

    def add(self, document: int, original: int) -> None:
        """Note that a document repeats an earlier one."""
        self._execute("REPLACE INTO copies VALUES (?, ?)", (document, original))
        # Imported judgments come before their documents.
        query = "SELECT target FROM documents d JOIN judgments j ON j.document = d.id"
        for (target,) in self._execute(f"{query} WHERE d.number = ?", (document,)).fetchall():
            self._inbox.update_documents([original], target)

    def remove(self, document: int) -> None:
        """Take a copy out of its group."""
        query = "DELETE FROM copies WHERE document = ? RETURNING original"
        for (original,) in self._execute(query, (document,)).fetchall():
            self._inbox.update_documents([original, document])

    def arrived_since(self, document: int, time: float) -> Document | None:
        """A document, if it is still kept and arrived at a time or later."""
        query = "SELECT record FROM documents WHERE number = ? AND arrival >= ?"
        row = self._execute(query, (document, time)).fetchone()
        return _decode(row[0]) if row else None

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
