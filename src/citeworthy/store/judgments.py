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

from citeworthy.model.records import Document, Grade, Judgment, Mention, Target
from citeworthy.model.results import Judged
from citeworthy.store.assessments import Example
from citeworthy.text.passages import passage

AT_ONCE = -inf
GRACE = 600.0
"""For so many seconds a judgment made at the desk is only tried out, and can be undone exactly."""

# The plus keeps SQLite off the index by time, which holds every judgment.
_PAST_GRACE = "stage = 'ready' AND due > -1e308 AND clock IS NOT NULL AND +made < ?"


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

    def add(
        self, judgment: Judgment, now: float, clock: float | None = None, due: float = AT_ONCE
    ) -> None:
        """Record a judgment. One with no time is `due` as given, and overrules all before it."""
        self._execute(
            """
            INSERT INTO judgments (target, document, grade, made, due, clock, stage)
            SELECT :target, :document, :grade,
                coalesce(:time, max(:now, coalesce(max(made), :now))),
                coalesce(:time, :due), :clock,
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
                "due": due,
            },
        )

    def take_back(self, target: str, document: str) -> bool:
        """Delete a pair's latest judgment, if it has one. The one before counts again."""
        pair = {"target": target, "document": document}
        latest = "SELECT number FROM standing WHERE document = :document AND target = :target"
        query = f"DELETE FROM judgments WHERE number = ({latest}) RETURNING stage"
        stages = self._execute(query, pair).fetchall()
        number = "SELECT number FROM documents WHERE id = :document"
        outcome = f"target = :target AND document = ({number}) AND grade IS NOT NULL"
        if self.grade(target, document) is None:
            self._execute(f"DELETE FROM outcomes WHERE {outcome}", pair)
        elif stages == [("learned",)]:
            self._execute(f"UPDATE outcomes SET made = NULL WHERE {outcome}", pair)
            self._execute(f"UPDATE judgments SET stage = 'ready' WHERE number = ({latest})", pair)
        return bool(stages)

    def past_grace(self, now: float) -> bool:
        """Whether the stream has stood still for so long that `end_grace` has work to do."""
        query = f"SELECT 1 FROM judgments WHERE {_PAST_GRACE}"
        return self._execute(query, (now - GRACE,)).fetchone() is not None

    def end_grace(self, now: float) -> None:
        """Make due the judgments whose time of grace is over."""
        self._execute(f"UPDATE judgments SET due = ? WHERE {_PAST_GRACE}", (AT_ONCE, now - GRACE))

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
            SELECT t.record, d.record, coalesce(mentions, '[]'), j.grade, j.made
            FROM standing j CROSS JOIN documents d ON d.id = j.document
            CROSS JOIN targets t ON t.id = j.target
            LEFT JOIN assessments a ON a.document = d.number AND a.target = j.target
            WHERE {"j.target = :target AND" if target else ""} j.made >= :since
            AND j.grade IN (SELECT value FROM json_each(:grades))
            ORDER BY j.made DESC, j.number DESC LIMIT :limit OFFSET :offset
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
        judged = []
        for of, record, mentions, grade, made in rows:
            document, when = json.decode(record, type=Document), datetime.fromtimestamp(made, UTC)
            its = decode_target(of)
            named = [] if document.story == its.id else json.decode(mentions, type=list[Mention])
            judged.append(Judged(its, document, grade, when, passage(document, named)))
        return judged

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

    def examples(self, before: float, most: int) -> list[Example]:
        """Like `Assessments.examples`, but as if every ready judgment had been learned."""
        rows = self._execute(
            """
            WITH ready AS MATERIALIZED (
                SELECT d.number AS document, target, grade
                FROM standing j CROSS JOIN documents d ON d.id = j.document WHERE stage = 'ready'
            )
            SELECT layout, features, coalesce(r.grade, o.grade) FROM assessments a
            LEFT JOIN outcomes o USING (document, target) LEFT JOIN ready r USING (document, target)
            WHERE (o.number OR r.document) AND NOT hindsight AND a.made < ?
            ORDER BY a.number DESC LIMIT ?
            """,
            (before, most),
        )
        return [Example(*row) for row in rows][::-1]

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
