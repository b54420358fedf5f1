"""Knowing a document again after retention has deleted it."""

from collections.abc import Callable, Iterable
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

    def bars(self, document: Document, names_a_target: Callable[[Document], bool]) -> bool:
        """Whether a document was here before, and there is no new cause to want it.

        One that its author took back is barred even if it names a target.
        """
        if self._is_empty:
            return False
        taken_back = digest(document.id)
        query = "SELECT digest FROM pruned WHERE digest IN (?, ?)"
        known = self._execute(query, (taken_back, _identity(document))).fetchall()
        if not known or (taken_back,) in known:
            return bool(known)
        query = "SELECT 1 FROM judgments WHERE document = ?"
        return not (self._execute(query, (document.id,)).fetchone() or names_a_target(document))


def _identity(document: Document) -> int:
    # Files number their rows alike, and a feed has a summary where the whole article was kept.
    if document.url:
        return digest(document.id, document.url, document.title)
    return digest(document.id, document.title, document.text)
