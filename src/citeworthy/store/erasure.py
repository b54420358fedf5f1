"""Making a deletion last: against repeats of the post, and in every corner of the file."""

import sqlite3

from citeworthy.model.records import DAY, Deletion, Document
from citeworthy.store.database import Database
from citeworthy.store.state import State
from citeworthy.text.revisions import digest

_REMEMBERED_FOR = 30 * DAY
_PAGES_AT_ONCE = 500
_WAIT_FOR_READERS_MS = 1_000
_IN_LOG = "erased text in the log"
_IN_SEARCH = "erased words in search"


class Erasure:
    """Queries on `deletions`, and the clearing of what erased text leaves behind."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._execute = database.connection.execute
        self._state = State(database.connection)

    def remember(self, deletion: Deletion, now: float) -> None:
        """Note a deletion, whether or not its posts are here."""
        key = digest("document", deletion.document) if deletion.document else _of(deletion.author)
        self._execute("DELETE FROM deletions WHERE expires < ?", (now,))
        self._execute(
            "INSERT INTO deletions VALUES (?, ?, ?) ON CONFLICT DO"
            " UPDATE SET time = max(time, excluded.time), expires = excluded.expires",
            (key, deletion.time.timestamp() if deletion.time else now, now + _REMEMBERED_FOR),
        )

    def remembers_any(self) -> bool:
        """Whether `covers` can be true at all."""
        return self._execute("SELECT 1 FROM deletions").fetchone() is not None

    def covers(self, document: Document) -> bool:
        """Whether a document was taken back. An account that returns may post again."""
        row = self._execute(
            "SELECT 1 FROM deletions WHERE digest IN (?, ?) OR (digest = ? AND time >= ?)",
            (
                digest("document", document.id),
                digest("document", document.repost_of) if document.repost_of else None,
                _of(document.author),
                document.time.timestamp(),
            ),
        ).fetchone()
        return row is not None

    def note_traces(self, *, searchable: bool) -> None:
        """Leave word for `clear_traces`, which has to run outside this transaction."""
        self._state.put(_IN_LOG, True)
        if searchable:
            self._state.put(_IN_SEARCH, True)

    def clear_traces(self) -> None:
        """Rewrite the search indexes and empty the log, if they may hold erased text."""
        with self._database.reading():
            in_log, in_search = (self._state.get(key, bool) for key in (_IN_LOG, _IN_SEARCH))
            query = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE % fts5%'"
            indexes = [name for (name,) in self._execute(query)] if in_search else []
        for index in indexes:
            self._merge(index)
        if in_log and self._empty_log():
            with self._database.writing(keeps_engines=True):
                self._state.drop(_IN_LOG)
                if in_search:
                    self._state.drop(_IN_SEARCH)

    def _merge(self, index: str) -> None:
        """FTS5 keeps deleted words until all its segments are merged; this does it in steps."""
        connection, pages = self._database.connection, -_PAGES_AT_ONCE
        while True:
            before = connection.total_changes
            with self._database.writing(keeps_engines=True):
                self._execute(f"INSERT INTO {index} ({index}, rank) VALUES ('merge', ?)", (pages,))
            if connection.total_changes - before < 2:
                return
            pages = _PAGES_AT_ONCE

    def _empty_log(self) -> bool:
        # Writers are held up for as long as this waits, so a long reader puts it off instead.
        [usual] = self._execute("PRAGMA busy_timeout").fetchone()
        self._execute(f"PRAGMA busy_timeout = {_WAIT_FOR_READERS_MS}")
        try:
            return not self._execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        except sqlite3.OperationalError:
            return False
        finally:
            self._execute(f"PRAGMA busy_timeout = {usual}")


def _of(author: str) -> int:
    return digest("author", author)
