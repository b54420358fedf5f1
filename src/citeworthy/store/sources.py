"""The live sources: their tasks, cursors and health, and which documents each brought."""

from collections.abc import Iterable, Mapping
from sqlite3 import Connection

import msgspec

from citeworthy.model.records import Grade
from citeworthy.model.sources import Health, Source

_KEYED = "source = :source AND key IS NOT NULL"
_MATTERS = """
document IN (
    SELECT document FROM assessments
    UNION SELECT d.number FROM judgments j CROSS JOIN documents d ON d.id = j.document
)
"""


class SourceTables:
    """Queries on `sources`, `source_tasks` and `source_documents`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def add(self, source: Source) -> Source:
        """Keep a new source, and return it with its id."""
        number = self._execute("INSERT INTO sources (record) VALUES ('')").lastrowid
        self.put(numbered := msgspec.structs.replace(source, id=number))
        return numbered

    def put(self, source: Source) -> None:
        """Change a source."""
        query = "UPDATE sources SET record = ? WHERE id = ?"
        self._execute(query, (msgspec.json.encode(source).decode(), source.id))

    def remove(self, source: int) -> None:
        """Drop a source. Its documents stay."""
        self._execute("DELETE FROM sources WHERE id = ?", (source,))
        for table in ("source_tasks", "source_documents"):
            self._execute(f"DELETE FROM {table} WHERE source = ?", (source,))

    def get(self, source: int) -> Source | None:
        """The source with this id."""
        row = self._execute("SELECT record FROM sources WHERE id = ?", (source,)).fetchone()
        return msgspec.json.decode(row[0], type=Source) if row else None

    def all(self) -> list[Source]:
        """Every source, in the order added."""
        rows = self._execute("SELECT record FROM sources ORDER BY id")
        return [msgspec.json.decode(record, type=Source) for (record,) in rows]

    def totals(self) -> dict[int, tuple[int, str]]:
        """For each source, how many documents it has brought, and its notice."""
        rows = self._execute("SELECT id, documents, notice FROM sources")
        return {source: (documents, notice) for source, documents, notice in rows}

    def put_notice(self, source: int, notice: str) -> None:
        """Set what the user should know of a source."""
        self._execute("UPDATE sources SET notice = ? WHERE id = ?", (notice, source))

    def healths(self) -> dict[int, dict[str, Health]]:
        """By source and name, the health of each task that has been tried."""
        found: dict[int, dict[str, Health]] = {}
        for source, name, health in self._execute("SELECT source, name, health FROM source_tasks"):
            found.setdefault(source, {})[name] = msgspec.json.decode(health, type=Health)
        return found

    def put_health(self, source: int, task: str, health: Health) -> None:
        """Note how a task is doing."""
        self._put_task(source, task, "health", msgspec.json.encode(health).decode())

    def cursor(self, source: int, task: str) -> bytes:
        """A task's place in its stream, as a JSON object."""
        query = "SELECT cursor FROM source_tasks WHERE source = ? AND name = ?"
        row = self._execute(query, (source, task)).fetchone()
        return (row and row[0]) or b"{}"

    def put_cursor(self, source: int, task: str, cursor: msgspec.Struct) -> None:
        """Move a task on. This belongs in the transaction of the documents that it passed."""
        self._put_task(source, task, "cursor", msgspec.json.encode(cursor))

    def credit(
        self, source: int, documents: Iterable[str], keys: Mapping[str, str], now: float
    ) -> None:
        """Note that a source brought these documents, some of which it knows by a key."""
        added = self._connection.executemany(
            "INSERT OR IGNORE INTO source_documents SELECT number, ?, ?, ? FROM documents"
            " WHERE id = ?",
            ((source, keys.get(document), now, document) for document in documents),
        ).rowcount
        self._execute("UPDATE sources SET documents = documents + ? WHERE id = ?", (added, source))

    def brought_only_by(self, sources: list[int], after: int, most: int) -> list[tuple[int, float]]:
        """The number of each next document that no other source brought, and when it came."""
        return self._execute(
            """
            SELECT document, max(checked) FROM source_documents WHERE document > ? GROUP BY document
            HAVING min(source IN (SELECT value FROM json_each(?))) ORDER BY document LIMIT ?
            """,
            (after, msgspec.json.encode(sources).decode(), most),
        ).fetchall()

    def with_key(self, source: int, key: str) -> str | None:
        """The id of the document that a source knows by this key."""
        row = self._execute(
            "SELECT id FROM source_documents JOIN documents ON number = document"
            " WHERE source = ? AND key = ?",
            (source, key),
        ).fetchone()
        return row[0] if row else None

    def recent_threads(self, source: int, most: int) -> dict[str, tuple[str, str]]:
        """The id and thread of the documents last seen, by key, oldest first."""
        rows = self._execute(
            "SELECT key, id, coalesce(json_extract(record, '$.thread'), '')"
            " FROM source_documents JOIN documents ON number = document"
            f" WHERE {_KEYED} ORDER BY checked DESC LIMIT :most",
            {"source": source, "most": most},
        ).fetchall()
        return {key: (document, thread) for key, document, thread in reversed(rows)}

    def unchecked(self, source: int, before: float, most: int, *, matched: bool) -> list[str]:
        """The keys longest unchecked; if `matched`, only of candidates and judged documents."""
        rows = self._execute(
            f"SELECT key FROM source_documents WHERE {_KEYED} AND checked < :before"
            f" {f'AND {_MATTERS}' if matched else ''} ORDER BY checked LIMIT :most",
            {"source": source, "before": before, "most": most},
        )
        return [key for (key,) in rows]

    def mark_checked(self, source: int, keys: Iterable[str], now: float) -> None:
        """Note that the service was asked about these posts."""
        self._connection.executemany(
            "UPDATE source_documents SET checked = ? WHERE source = ? AND key = ?",
            ((now, source, key) for key in keys),
        )

    def count_candidates(self) -> dict[int, int]:
        """For each source, how many of its kept documents matched a target."""
        query = (
            "SELECT source, count(*) FROM source_documents"
            " WHERE document IN (SELECT document FROM assessments) GROUP BY source"
        )
        return dict(self._execute(query))

    def count_judged(self, grades: Iterable[Grade]) -> dict[int, int]:
        """For each source, how many documents have one of these as a target's latest grade."""
        rows = self._execute(
            """
            SELECT source, count(DISTINCT s.document)
            FROM standing j CROSS JOIN documents d ON d.id = j.document
            CROSS JOIN source_documents s ON s.document = d.number
            WHERE grade IN (SELECT value FROM json_each(?)) GROUP BY source
            """,
            (msgspec.json.encode(list(grades)).decode(),),
        )
        return dict(rows)

    def _put_task(self, source: int, task: str, column: str, value: str | bytes) -> None:
        self._execute(
            f"INSERT INTO source_tasks (source, name, {column}) VALUES (?, ?, ?)"
            f" ON CONFLICT DO UPDATE SET {column} = excluded.{column}",
            (source, task, value),
        )
