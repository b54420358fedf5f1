"""Which documents only a live source has brought. Retention applies to these."""

from collections.abc import Iterable
from sqlite3 import Connection

_NUMBER = "SELECT number FROM documents WHERE id = ?"


class Fetched:
    """Queries on `fetched`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(self, documents: Iterable[str]) -> None:
        """Note the ids of new documents."""
        query = f"INSERT OR IGNORE INTO fetched {_NUMBER}"
        self._connection.executemany(query, ((id,) for id in documents))

    def add_credited(self) -> None:
        """Note all that a source is credited with, which is as much as an early dump tells."""
        self._connection.execute("REPLACE INTO fetched SELECT document FROM source_documents")

    def remove(self, document: str) -> None:
        """Note that the editor has imported a document too."""
        self._connection.execute(f"DELETE FROM fetched WHERE document = ({_NUMBER})", (document,))
