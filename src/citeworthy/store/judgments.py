"""The judgments that are in force, and the labels that the engine has learned.

A judgment is `waiting` until its document arrives, then `ready` until the stream passes the time
at which it is due, then `learned`. The view `standing` holds each pair's latest.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from math import inf
from sqlite3 import Connection
from typing import Any, Literal

from msgspec import Struct, json
from msgspec.structs import asdict

from citeworthy.model.records import Document, Grade, Judgment, Target
from citeworthy.model.results import Judged
from citeworthy.store.assessments import Example
from citeworthy.store.inbox_membership import InboxMembership
from citeworthy.store.judgment_log import JudgmentLog, LoggedEvent
from citeworthy.store.mentions import decode_mentions
from citeworthy.store.repairs import RepairLog
from citeworthy.store.state import State
from citeworthy.text.passages import passage

AT_ONCE = -inf
GRACE = 600.0
"""The engine leaves a judgment from the desk alone for so many of the stream's seconds."""

_LAST_DOCUMENT = "(SELECT coalesce(max(number), 0) FROM documents)"


class PendingJudgment(Struct, frozen=True):
    """A judgment that the engine has yet to learn, with its document's number."""

    number: int
    target: str
    document: int
    grade: Grade
    due: float
    clock: float | None


class Label(Struct, frozen=True):
    """What was last learned for a pair: a judgment's grade, or None for silence."""

    grade: Grade | None = None


class Judgments:
    """Queries on `judgments`, which follows the `log`, and on the labels in `outcomes`."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute
        self._state = State(connection)
        self._repairs = RepairLog(self._state)
        self._inbox = InboxMembership(connection)
        self.log = JudgmentLog(connection)

    def holds(self, judgment: Judgment) -> bool:
        """Whether this judgment was recorded before, even if it was withdrawn since."""
        due = judgment.time.timestamp() if judgment.time else AT_ONCE
        row = self._execute(
            "SELECT 1 FROM judgments WHERE document = ? AND target = ? AND grade = ? AND due = ?",
            (judgment.document, judgment.target, judgment.grade, due),
        ).fetchone()
        return row is not None or self.log.was_withdrawn(judgment, due)

    def add(self, judgment: Judgment, now: float) -> LoggedEvent:
        """Record an imported judgment, which counts from its own time or else from the start."""
        due = judgment.time.timestamp() if judgment.time else AT_ONCE
        made = due if judgment.time else self._overruling_time(judgment, now)
        fields = (judgment.target, judgment.document, judgment.grade)
        return self._append(LoggedEvent(self.log.last_id() + 1, *fields, "", made, due=due))

    def record(
        self,
        judgment: Judgment,
        now: float,
        *,
        editor: str = "",
        batch: str | None = None,
        grace: bool = False,
    ) -> LoggedEvent:
        """Record a judgment that an editor makes now. No document that is here knew of it."""
        clock = self._state.position().clock.now
        event = LoggedEvent(
            self.log.last_id() + 1,
            judgment.target,
            judgment.document,
            judgment.grade,
            editor,
            self._overruling_time(judgment, now),
            batch,
            due=clock + GRACE if grace else AT_ONCE,
            clock=clock,
            after_document=self._execute(f"SELECT {_LAST_DOCUMENT}").fetchone()[0],
        )
        return self._append(event)

    def apply(self, event: LoggedEvent) -> bool:
        """Let an event take effect, and tell whether it withdrew something that was learned."""
        was_learned = False
        query = "SELECT number FROM documents WHERE id = ?"
        kept = [number for (number,) in self._execute(query, (event.document,))]
        if event.withdraws is None:
            self._execute(
                """
                INSERT INTO judgments (number, target, document, grade, editor, made, due, clock,
                    after_document, stage)
                VALUES (:id, :target, :document, :grade, :editor, :made, :due, :clock,
                    :after_document, :stage)
                """,
                asdict(event) | {"stage": "ready" if kept else "waiting"},
            )
            if kept and event.clock is None and self._has_passed(kept[0], event.due):
                self._repairs.note(late=1)
        else:
            query = "DELETE FROM judgments WHERE number = ? RETURNING stage"
            was_learned = self._execute(query, (event.withdraws,)).fetchall() == [("learned",)]
        if kept:
            self._inbox.update_documents(kept, event.target)
        return was_learned

    def is_in_force(self, id: int) -> bool:
        """Whether an event is a judgment that has not been withdrawn."""
        query = "SELECT 1 FROM judgments WHERE number = ?"
        return self._execute(query, (id,)).fetchone() is not None

    def latest(self, target: str, document: str) -> LoggedEvent | None:
        """The judgment that stands for a pair."""
        query = "SELECT number FROM standing WHERE document = ? AND target = ?"
        row = self._execute(query, (document, target)).fetchone()
        return self.log.get(row[0]) if row else None

    def last_by(self, editor: str, pair: tuple[str, str] | None = None) -> LoggedEvent | None:
        """An editor's last for a target and document, or else the last that was not imported."""
        which = (
            "target = ? AND document = ? ORDER BY"
            " (SELECT count(*) FROM overrulings WHERE earlier = number)"
            if pair
            else "clock IS NOT NULL ORDER BY number DESC"
        )
        query = f"SELECT number FROM judgments WHERE editor = ? AND {which}"
        row = self._execute(query, (editor, *(pair or ()))).fetchone()
        return self.log.get(row[0]) if row else None

    def grade(self, target: str, document: str) -> Grade | None:
        """The grade that stands for a pair."""
        latest = self.latest(target, document)
        return latest.grade if latest else None

    def last_targets(self, most: int) -> list[str]:
        """The targets of the last few judgments that are in force."""
        query = "SELECT target FROM judgments ORDER BY number DESC LIMIT ?"
        return list(dict.fromkeys(target for (target,) in self._execute(query, (most,))))

    def overruled_by(self, judgment: PendingJudgment) -> dict[int, bool]:
        """The number of each later judgment of the same pair, and whether it has been learned."""
        query = "SELECT later, later_stage = 'learned' FROM overrulings WHERE earlier = ?"
        return dict(self._execute(query, (judgment.number,)))

    def standing(
        self, target: str | None, grades: Sequence[Grade], since: float, limit: int, offset: int
    ) -> list[Judged]:
        """The pairs whose latest grade is one of `grades`, the last judged first."""
        rows = self._execute(
            f"""
            SELECT j.target, j.document, mentions, j.grade, j.made, j.number, j.editor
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

        # A long document that was judged for many targets is held once.
        @cache
        def read(table: str, id: str, kind: type) -> Any:
            [record] = self._execute(f"SELECT record FROM {table} WHERE id = ?", (id,)).fetchone()
            return json.decode(record, type=kind)

        judged = []
        for of, id, mentions, grade, made, *event in rows:
            its, document = read("targets", of, Target), read("documents", id, Document)
            when = datetime.fromtimestamp(made, UTC)
            named = [] if document.story == its.id else decode_mentions(mentions)
            judged.append(Judged(its, document, grade, when, passage(document, named), *event))
        return judged

    def release(self, document: str) -> None:
        """Make ready the judgments that were waiting for a document."""
        self._execute("UPDATE judgments SET stage = 'ready' WHERE document = ?", (document,))

    def judged_among(self, documents: list[str]) -> set[str]:
        """Those of some ids that have a judgment."""
        query = "SELECT document FROM judgments WHERE document IN (SELECT value FROM json_each(?))"
        return {id for (id,) in self._execute(query, (json.encode(documents).decode(),))}

    def first_due(self) -> float:
        """When the first unlearned judgment of a kept document is due, or infinity."""
        [due] = self._execute("SELECT min(due) FROM judgments WHERE stage = 'ready'").fetchone()
        return inf if due is None else float(due)

    def pending(self, before: float = inf, *, overdue: bool = False) -> list[PendingJudgment]:
        """The unlearned judgments of kept documents that are due before a time, in that order.

        Imported ones of one time go by document, so that the order of imports changes nothing.
        An editor's judgment is not `overdue` until a document has followed it: so far, it can be
        withdrawn at no cost.
        """
        rows = self._execute(
            f"""
            SELECT j.number, target, d.number, grade, due, clock
            FROM judgments j JOIN documents d ON d.id = j.document
            WHERE stage = 'ready' AND due < ?
            {f"AND coalesce(after_document < {_LAST_DOCUMENT}, true)" if overdue else ""}
            ORDER BY due, clock IS NOT NULL, iif(clock IS NULL, d.number, j.number),
                target, j.number
            """,
            (before,),
        )
        return [PendingJudgment(*row) for row in rows]

    def examples(self, before: float, most: int, pending_until: int) -> list[Example]:
        """Like `Assessments.examples`, as if the pending judgments up to a number were learned."""
        rows = self._execute(
            """
            WITH ready AS MATERIALIZED (
                SELECT d.number AS document, target, grade
                FROM standing j CROSS JOIN documents d ON d.id = j.document
                WHERE stage = 'ready' AND +j.number <= ?
            )
            SELECT layout, features, coalesce(r.grade, o.grade) FROM assessments a
            LEFT JOIN outcomes o USING (document, target) LEFT JOIN ready r USING (document, target)
            WHERE (o.number OR r.document) AND NOT hindsight AND a.made < ?
            ORDER BY a.number DESC LIMIT ?
            """,
            (pending_until, before, most),
        )
        return [Example(*row) for row in rows][::-1]

    def mark_learned(self, judgment: PendingJudgment) -> None:
        """Note that a judgment has been taken in."""
        self._execute("UPDATE judgments SET stage = 'learned' WHERE number = ?", (judgment.number,))

    def label(self, target: str, document: int) -> Label | None:
        """What has been learned for a pair, if anything."""
        query = "SELECT grade FROM outcomes WHERE document = ? AND target = ?"
        row = self._execute(query, (document, target)).fetchone()
        return Label(*row) if row else None

    def put_label(self, target: str, document: int, label: Label) -> None:
        """Note what has been learned for a pair."""
        query = "REPLACE INTO outcomes (target, document, grade) VALUES (?, ?, ?)"
        self._execute(query, (target, document, label.grade))
        if label.grade is None:
            self._inbox.settle(target, document)

    def unlearn(self) -> None:
        """Drop the labels, so that every judgment and silence is learned again."""
        self._execute("DELETE FROM outcomes")
        self._execute("UPDATE judgments SET stage = 'ready' WHERE stage = 'learned'")
        self._execute("UPDATE passed_over SET learned = 0 WHERE learned")
        self._inbox.reset(silence=True)

    def count_by_grade(self) -> dict[Grade, int]:
        """The judged pairs, by their latest grade."""
        return dict(self._execute("SELECT grade, count(*) FROM standing GROUP BY grade"))

    def count(self, stage: Literal["waiting", "ready", "learned"]) -> int:
        """How many judgments are at a stage."""
        query = "SELECT count(*) FROM judgments WHERE stage = ?"
        return int(self._execute(query, (stage,)).fetchone()[0])

    def _append(self, event: LoggedEvent) -> LoggedEvent:
        self.log.append(event)
        self.apply(event)
        return event

    def _overruling_time(self, judgment: Judgment, now: float) -> float:
        latest = self.latest(judgment.target, judgment.document)
        return max(now, latest.made) if latest else now

    def _has_passed(self, document: int, due: float | None) -> bool:
        """Whether a later document came when the engine would have learned such a judgment."""
        query = f"SELECT 1 FROM documents WHERE number = {_LAST_DOCUMENT} AND number > ?"
        return self._execute(f"{query} AND arrival > ?", (document, due)).fetchone() is not None
