"""What can be worked out again, and moving it from a scratch store into a workspace."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from sqlite3 import Connection

import msgspec

from citeworthy.model.records import Document, Target
from citeworthy.store.documents import Documents, Kept
from citeworthy.store.repairs import REPAIRS
from citeworthy.store.state import NEXT_RANKER, RANKER, RESCORED

TABLES = (
    "assessments",
    "copies",
    "feature_layouts",
    "history",
    "inbox",
    "inbox_counts",
    "judgments",
    "open_stories",
    "origins",
    "outcomes",
    "story_articles",
    "tag_backlog",
    "tag_examples",
    "tagged_posts",
)
UNGRADED = "ungraded"
"""The key that marks a restored dump until it has been rebuilt."""
# Every other key that the scratch store has replaces the workspace's.
_KEYS_IT_MAY_LACK = (
    NEXT_RANKER,
    RANKER,
    REPAIRS,
    RESCORED,
    "searchable up to",
    "story articles",
    "tag cues",
    "tag ranker",
    UNGRADED,
)

_decode = msgspec.json.Decoder(Document).decode


class Renumbered(Documents):
    """Gives each document the number that it has in the workspace."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self.numbers: dict[str, int] = {}

    def add(self, document: Document, time: float) -> int:
        """Keep a document that is among `numbers`."""
        number, given = self.numbers.pop(document.id), super().add(document, time)
        if given != number:
            self._execute("UPDATE documents SET number = ? WHERE number = ?", (number, given))
        return number


class Derived:
    """Queries between the connections to a scratch store and to its workspace."""

    def __init__(self, scratch: Connection, workspace: Connection) -> None:
        self._scratch = scratch
        self._workspace = workspace

    def last_document(self) -> int:
        """The number of the workspace's latest."""
        return int(self._workspace.execute("SELECT max(number) FROM documents").fetchone()[0] or 0)

    def documents(self, after: int, until: int) -> Iterator[Kept]:
        """The workspace's documents in a range, in order."""
        rows = self._workspace.execute(
            "SELECT number, arrival, record FROM documents"
            " WHERE number > ? AND number <= ? ORDER BY number",
            (after, until),
        )
        return ((number, time, _decode(record)) for number, time, record in rows)

    def revisions(self, after: int, until_document: int) -> tuple[int, list[Document]]:
        """The mark to ask from next time, and the documents that have changed since a mark."""
        execute = self._workspace.execute
        rows = execute(
            "SELECT record FROM revised r CROSS JOIN documents d ON d.number = r.document"
            " WHERE r.number > ? AND r.document <= ? ORDER BY r.number",
            (after, until_document),
        )
        changed = [_decode(record) for (record,) in rows]
        return (execute("SELECT max(number) FROM revised").fetchone()[0] or after, changed)

    def copy_passed_over(self, arrivals: Mapping[int, float]) -> None:
        """Bring over new silences, none due before its document came, as `arrivals` corrects it."""
        rows = self._workspace.execute(
            "SELECT document, target, due, number, arrival"
            " FROM passed_over CROSS JOIN documents ON id = document"
        )
        self._scratch.executemany(
            "INSERT OR IGNORE INTO passed_over (document, target, due) VALUES (?, ?, ?)",
            ((*pair, max(due, arrivals.get(n, time))) for *pair, due, n, time in rows),
        )

    def copy_follows(self) -> None:
        """Bring over who follows whom."""
        follows = self._workspace.execute("SELECT * FROM follows")
        self._scratch.executemany("INSERT INTO follows VALUES (?, ?, ?, ?)", follows)

    def formed_stories(self) -> list[tuple[Target, bool, bool]]:
        """The workspace's, each with whether it is watched and whether it has judgments."""
        rows = self._workspace.execute(
            "SELECT record, watched, EXISTS (SELECT 1 FROM judgments WHERE target = id)"
            " FROM targets WHERE formed = 1"
        )
        return [(msgspec.json.decode(row[0], type=Target), row[1], row[2]) for row in rows]

    def attach(self, workspace: Path) -> None:
        """Let the scratch store's transactions hold the workspace too."""
        self._scratch.execute("ATTACH ? AS workspace", (str(workspace),))
        self._scratch.execute("PRAGMA workspace.synchronous = FULL")
        self._scratch.execute("PRAGMA workspace.cache_size = -32000")
        # A cached BEGIN would not lock the new file. Setting any flag has it compiled again.
        self._scratch.execute("PRAGMA query_only = OFF")

    def install(self, arrivals: Mapping[int, float]) -> None:
        """Put all that is derived in the attached workspace, with the corrected `arrivals`."""
        execute = self._scratch.execute
        execute(
            "DELETE FROM main.documents WHERE number NOT IN"
            " (SELECT number FROM workspace.documents)"
        )
        with self._without_triggers():
            for table in TABLES:
                execute(f"DELETE FROM workspace.{table}")
            for table in TABLES:
                execute(f"INSERT INTO workspace.{table} SELECT * FROM main.{table}")
            execute("DELETE FROM workspace.targets WHERE formed = 1")
            execute(
                "INSERT OR IGNORE INTO workspace.targets SELECT * FROM targets WHERE formed = 1"
            )
            self._correct_times(arrivals)
            execute(
                "UPDATE workspace.passed_over AS p SET learned = own.learned"
                " FROM main.passed_over own WHERE own.document = p.document"
                " AND own.target = p.target"
            )
        execute("INSERT INTO workspace.search (search) VALUES ('delete-all')")
        for key in _KEYS_IT_MAY_LACK:
            execute("DELETE FROM workspace.state WHERE key = ?", (key,))
        execute("REPLACE INTO workspace.state SELECT * FROM main.state")
        execute("UPDATE workspace.engine_changes SET count = count + 1")

    def _correct_times(self, arrivals: Mapping[int, float]) -> None:
        """A digest or edition that ended by the wrong clock would hide all that came after it."""
        stored = "(SELECT arrival FROM workspace.documents WHERE number = ?1)"
        for query in (
            f"UPDATE workspace.digest_marks SET time = ?2 WHERE time = {stored}",
            "UPDATE workspace.editions SET deadline = ?2 + 1, examples = NULL"
            f" WHERE last_document = ?1 AND deadline = {stored} + 1",
            "UPDATE workspace.documents SET arrival = ?2 WHERE number = ?1",
        ):
            self._scratch.executemany(query, arrivals.items())

    @contextmanager
    def _without_triggers(self) -> Iterator[None]:
        """The scratch store's have done their work already, and whole tables copy far faster."""
        execute = self._scratch.execute
        query = (
            "SELECT name, sql FROM workspace.sqlite_master WHERE type = 'trigger' ORDER BY rowid"
        )
        triggers = execute(query).fetchall()
        for name, _ in triggers:
            execute(f"DROP TRIGGER workspace.{name}")
        yield
        for _, sql in triggers:
            execute(sql.replace("CREATE TRIGGER ", "CREATE TRIGGER workspace.", 1))
