"""The judgments as they were made, and the outcomes that have been learned from them.

A judgment is `waiting` until its document arrives, then `ready` until the stream passes the time
at which it is due, then `learned`.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from math import inf
from sqlite3 import Connection
from typing import Literal

from msgspec import Struct, json

from citeworthy.records import Document, Grade, Judgment, Target
from citeworthy.results import Judged

AT_ONCE = -inf


class Ready(Struct, frozen=True):
    """A judgment to learn from, with its document's number."""

    number: int
    target: str
    document: int
    grade: Grade
    made: float
    due: float
    clock: float | None


class Outcome(Struct, frozen=True):
    """What was last learned for a pair. Silence has neither a grade nor a time."""

    grade: Grade | None = None
    made: float | None = None


class Judgments:
    """Queries on `judgments` and `outcomes`."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def holds(self, judgment: Judgment) -> bool:
        """Whether this judgment was recorded before."""
        due = judgment.time.timestamp() if judgment.time else AT_ONCE
        row = self._execute(
            "SELECT 1 FROM judgments WHERE document = ? AND target = ? AND grade = ? AND due = ?",
            (judgment.document, judgment.target, judgment.grade, due),
        ).fetchone()
        return row is not None

    def add(self, judgment: Judgment, now: float, clock: float | None = None) -> None:
        """Record a judgment. One with no time is due at once and overrules all before it."""
        self._execute(
            """
            INSERT INTO judgments (target, document, grade, made, due, clock, stage)
            SELECT :target, :document, :grade,
                coalesce(:time, max(:now, coalesce(max(made), :now))),
                coalesce(:time, :at_once), :clock,
                CASE WHEN EXISTS (SELECT 1 FROM documents WHERE id = :document)
                    THEN 'ready' ELSE 'waiting' END
            FROM judgments WHERE document = :document AND target = :target
            """,
            {
                "target": judgment.target,
                "document": judgment.document,
                "grade": judgment.grade,
                "time": judgment.time and judgment.time.timestamp(),
                "now": now,
                "clock": clock,
                "at_once": AT_ONCE,
            },
        )

    def grade(self, target: str, document: str) -> Grade | None:
        """The editor's latest grade for a pair."""
        row = self._execute(
            "SELECT grade FROM judgments WHERE document = ? AND target = ?"
            " ORDER BY made DESC, number DESC",
            (document, target),
        ).fetchone()
        return row[0] if row else None

    def standing(
        self, target: str | None, grades: Sequence[Grade], since: float, limit: int, offset: int
    ) -> list[Judged]:
        """The pairs whose latest grade is one of `grades`, the last judged first."""
        rows = self._execute(
            f"""
            SELECT t.record, d.record, grade, made
            FROM standing j CROSS JOIN documents d ON d.id = j.document
            CROSS JOIN targets t ON t.id = j.target
            WHERE {"j.target = :target AND" if target else ""} made >= :since
            AND grade IN (SELECT value FROM json_each(:grades))
            ORDER BY made DESC, j.number DESC LIMIT :limit OFFSET :offset
            """,
            {
                "target": target,
                "grades": json.encode(grades).decode(),
                "since": since,
                "limit": limit,
                "offset": offset,
            },
        )
        decode_target = cache(json.Decoder(Target).decode)
        return [
            Judged(
                decode_target(of),
                json.decode(document, type=Document),
                grade,
                datetime.fromtimestamp(made, UTC),
            )
            for of, document, grade, made in rows
        ]

    def release(self, document: str) -> None:
        """Make ready the judgments that were waiting for a document."""
        self._execute("UPDATE judgments SET stage = 'ready' WHERE document = ?", (document,))

    def ready(self, before: float) -> list[Ready]:
        """Those that are due before a time, in order."""
        rows = self._execute(
            """
            SELECT j.number, target, d.number, grade, made, due, clock
            FROM judgments j JOIN documents d ON d.id = j.document
            WHERE stage = 'ready' AND due < ? ORDER BY due, j.number
            """,
            (before,),
        )
        return [Ready(*row) for row in rows]

    def mark_learned(self, judgment: Ready) -> None:
        """Note that a judgment has been taken in."""
        self._execute("UPDATE judgments SET stage = 'learned' WHERE number = ?", (judgment.number,))

    def outcome(self, target: str, document: int) -> Outcome | None:
        """What has been learned for a pair, if anything."""
        row = self._execute(
            "SELECT grade, made FROM outcomes WHERE document = ? AND target = ?", (document, target)
        ).fetchone()
        return Outcome(*row) if row else None

    def put_outcome(self, target: str, document: int, outcome: Outcome) -> None:
        """Note what has been learned for a pair."""
        self._execute(
            "REPLACE INTO outcomes (target, document, grade, made) VALUES (?, ?, ?, ?)",
            (target, document, outcome.grade, outcome.made),
        )

    def unlearn(self) -> None:
        """Drop the outcomes, so that every judgment is learned again."""
        self._execute("DELETE FROM outcomes")
        self._execute("UPDATE judgments SET stage = 'ready' WHERE stage = 'learned'")

    def count_by_grade(self) -> dict[Grade, int]:
        """The judged pairs, by their latest grade."""
        return dict(self._execute("SELECT grade, count(*) FROM standing GROUP BY grade"))

    def count(self, stage: Literal["waiting", "ready", "learned"]) -> int:
        """How many judgments are at a stage."""
        query = "SELECT count(*) FROM judgments WHERE stage = ?"
        return int(self._execute(query, (stage,)).fetchone()[0])
