"""Knowing a document again after retention has deleted it."""

from collections.abc import Iterable
from sqlite3 import Connection

from citeworthy.model.records import Document
from citeworthy.text.revisions import digest

_REMEMBERED = 5_000_000


class Pruned:
    """Queries on `pruned`, for the length of one transaction."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute
        self._is_empty = self._execute("SELECT 1 FROM pruned").fetchone() is None

    def add(self, documents: Iterable[Document]) -> None:
        """Remember these, and forget the oldest if there are too many."""
        self._connection.executemany(
            "REPLACE INTO pruned (digest) VALUES (?)",
            ((digest(each.id) if each.deleted else _identity(each),) for each in documents),
        )
        self._execute(
            "DELETE FROM pruned WHERE number <= (SELECT max(number) FROM pruned) - ?",
            (_REMEMBERED,),
        )
        self._is_empty = False

    def was_deleted(self, document: Document) -> bool:
        """Whether its author had taken a document back before it was pruned."""
        return self._holds(digest(document.id))

    def holds_unjudged(self, document: Document) -> bool:
        """Whether a document was pruned, and no judgment has asked for it since."""
        query = "SELECT 1 FROM judgments WHERE document = ?"
        return (
            not self._is_empty
            and self._holds(_identity(document))
            and not self._execute(query, (document.id,)).fetchone()
        )

    def _holds(self, key: int) -> bool:
        query = "SELECT 1 FROM pruned WHERE digest = ?"
        return not self._is_empty and self._execute(query, (key,)).fetchone() is not None


def _identity(document: Document) -> int:
    # Files number their rows alike, and a feed has a summary where the whole article was kept.
    if document.url:
        return digest(document.id, document.url, document.title)
    return digest(document.id, document.title, document.text)
