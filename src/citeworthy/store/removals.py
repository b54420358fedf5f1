"""The targets that the editor has stopped watching, or has merged into others."""

from datetime import UTC, datetime
from sqlite3 import Connection

import msgspec

from citeworthy.model.profiles import Removed
from citeworthy.model.records import Target

_decode = msgspec.json.Decoder(Target).decode


class Removals:
    """Queries on `removals`. `Targets.put` deletes the row of a target that is watched again."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def add(self, target: str, time: float, successor: str | None = None) -> None:
        """Note a removal, or with a `successor` a merge."""
        self._execute("REPLACE INTO removals VALUES (?, ?, ?)", (target, time, successor))
        if successor:
            query = "UPDATE removals SET successor = ? WHERE successor = ?"
            self._execute(query, (successor, target))

    def successor(self, story: str) -> str | None:
        """The story that one was merged into."""
        row = self._execute("SELECT successor FROM removals WHERE target = ?", (story,)).fetchone()
        return row[0] if row else None

    def all(self) -> list[Removed]:
        """Those that can be restored, the last removed first."""
        rows = self._execute(
            """
            SELECT id, record, time FROM targets LEFT JOIN removals ON target = id
            WHERE NOT watched AND successor IS NULL AND (NOT formed OR time IS NOT NULL)
            ORDER BY time DESC, id
            """
        ).fetchall()
        counts = self._count_judged([id for id, *_ in rows]) if rows else {}
        return [
            Removed(_decode(record), time and datetime.fromtimestamp(time, UTC), counts.get(id, 0))
            for id, record, time in rows
        ]

    def _count_judged(self, targets: list[str]) -> dict[str, int]:
        rows = self._execute(
            "SELECT target, count(DISTINCT document) FROM judgments"
            " WHERE target IN (SELECT value FROM json_each(?)) GROUP BY target",
            (msgspec.json.encode(targets).decode(),),
        )
        return dict(rows)
