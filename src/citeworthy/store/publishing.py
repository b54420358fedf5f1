"""What digests have sent to whom, their schedules, and a look-up for `learn`."""

from collections.abc import Iterable
from sqlite3 import Connection

import msgspec

from citeworthy.model.publishing import Which
from citeworthy.model.records import Grade


class Delivery(msgspec.Struct, frozen=True):
    """What a digest holds and where it goes. With no `to`, it goes to the caller."""

    to: str = ""
    target: str | None = None
    which: Which = "suggested"
    at_least: Grade = "useful"
    limit: int = 50
    smtp: str = ""
    sender: str = ""
    every: str = ""
    at: str = ""


class Planned(msgspec.Struct, frozen=True):
    """A scheduled delivery, and how it has fared."""

    number: int
    delivery: Delivery
    due: float
    last_sent: float | None
    failures: int
    error: str


class Published:
    """Queries on the `digest_` tables, and on the judgment that stands for a pair."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def standing(self, target: str, document: str) -> tuple[Grade, float] | None:
        """The editor's latest grade for a pair, and when it was given."""
        query = "SELECT grade, made FROM standing WHERE document = ? AND target = ?"
        row: tuple[Grade, float] | None = self._execute(query, (document, target)).fetchone()
        return row

    def was_vital(self, target: str, document: str) -> bool:
        """Whether a pair has had that grade, whatever it has now."""
        query = "SELECT 1 FROM judgments WHERE document = ? AND target = ? AND grade = 'vital'"
        return self._execute(query, (document, target)).fetchone() is not None

    def claim(self, reader: str, now: float, until: float) -> bool:
        """Become the only one who sends to a reader, unless another is at it."""
        cursor = self._execute(
            "INSERT INTO digest_readers VALUES (:reader, :until)"
            " ON CONFLICT DO UPDATE SET busy_until = :until WHERE busy_until <= :now",
            {"reader": reader, "until": until, "now": now},
        )
        return cursor.rowcount > 0

    def release(self, reader: str) -> None:
        """Let others send to a reader."""
        self._execute("DELETE FROM digest_readers WHERE reader = ?", (reader,))

    def mark(self, reader: str, target: str | None) -> float | None:
        """The time that a reader's last digest reached."""
        query = "SELECT time FROM digest_marks WHERE reader = ? AND target = ?"
        row = self._execute(query, (reader, target or "")).fetchone()
        return float(row[0]) if row else None

    def was_sent(self, reader: str, document: str) -> bool:
        """Whether a reader has had this document, or a copy of it."""
        query = """
            SELECT 1 FROM digest_sent WHERE reader = ? AND document IN (
                SELECT id FROM documents WHERE number IN (SELECT number FROM same_text WHERE id = ?)
            )
        """
        return self._execute(query, (reader, document)).fetchone() is not None

    def put_mark(self, reader: str, target: str | None, time: float) -> None:
        """Note that a reader has had all that there was at a time."""
        self._execute("REPLACE INTO digest_marks VALUES (?, ?, ?)", (reader, target or "", time))

    def note_sent(self, reader: str, documents: Iterable[str]) -> None:
        """Note documents that were delivered."""
        self._connection.executemany(
            "REPLACE INTO digest_sent VALUES (?, ?)", ((each, reader) for each in documents)
        )

    def schedule(self, delivery: Delivery, due: float) -> int:
        """Add a schedule unless the same one is there, and tell its number."""
        record = msgspec.json.encode(delivery).decode()
        row = self._execute(
            "SELECT number FROM digest_schedules WHERE record = ?", (record,)
        ).fetchone()
        insert = "INSERT INTO digest_schedules (record, due) VALUES (?, ?) RETURNING number"
        return int((row or self._execute(insert, (record, due)).fetchone())[0])

    def schedules(self) -> list[Planned]:
        """All schedules, oldest first."""
        rows = self._execute(
            "SELECT number, record, due, last_sent, failures, error"
            " FROM digest_schedules ORDER BY number"
        )
        return [
            Planned(number, msgspec.json.decode(record, type=Delivery), *rest)
            for number, record, *rest in rows
        ]

    def reschedule(self, planned: Planned) -> None:
        """Save how a schedule has fared."""
        self._execute(
            "UPDATE digest_schedules SET due = ?, last_sent = ?, failures = ?, error = ?"
            " WHERE number = ?",
            (planned.due, planned.last_sent, planned.failures, planned.error, planned.number),
        )

    def unschedule(self, number: int) -> None:
        """Drop a schedule. What it has sent stays known."""
        self._execute("DELETE FROM digest_schedules WHERE number = ?", (number,))
