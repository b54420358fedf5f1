"""The append-only log of judgments and withdrawals."""

from datetime import UTC, datetime
from sqlite3 import Connection

from msgspec import Struct
from msgspec.structs import astuple

from citeworthy.model.judgments import JudgmentEvent
from citeworthy.model.records import Grade, Judgment

_IN_FORCE = "id IN (SELECT number FROM judgments)"


class LoggedEvent(Struct, frozen=True, gc=False):
    """A row of `judgment_events`. The migration that creates the table explains its columns."""

    id: int
    target: str
    document: str
    grade: Grade | None
    editor: str
    made: float
    batch: str | None = None
    withdraws: int | None = None
    due: float | None = None
    clock: float | None = None
    after_document: int | None = None

    def public(self) -> JudgmentEvent:
        """The event without the engine's schedule for it."""
        time = datetime.fromtimestamp(self.made, UTC)
        pair = (self.target, self.document)
        return JudgmentEvent(
            self.id, *pair, self.grade, self.editor, time, self.batch, self.withdraws
        )


_COLUMNS = ", ".join(LoggedEvent.__struct_fields__)
_MARKS = ", ".join("?" * len(LoggedEvent.__struct_fields__))


class JudgmentLog:
    """Queries on `judgment_events`."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def last_id(self) -> int:
        """The id of the latest event, or 0."""
        return int(self._execute("SELECT max(id) FROM judgment_events").fetchone()[0] or 0)

    def append(self, event: LoggedEvent) -> None:
        """Add an event. Raises IntegrityError if its id is taken."""
        self._execute(f"INSERT INTO judgment_events ({_COLUMNS}) VALUES ({_MARKS})", astuple(event))

    def get(self, id: int) -> LoggedEvent | None:
        """The event with this id."""
        return next(iter(self._where("id = ?", id)), None) if 0 < id < 2**63 else None

    def after(self, id: int, most: int = -1) -> list[LoggedEvent]:
        """The events that followed one, in order."""
        return self._where("id > ? ORDER BY id LIMIT ?", id, most)

    def in_force(self) -> list[LoggedEvent]:
        """The judgments that are not withdrawn, in order."""
        return self._where(f"{_IN_FORCE} ORDER BY id")

    def in_batch(self, batch: str) -> list[LoggedEvent]:
        """The judgments of a batch that are not withdrawn, in order."""
        return self._where(f"batch = ? AND +{_IN_FORCE} ORDER BY id", batch)

    def up_to(self, judgment: LoggedEvent) -> list[LoggedEvent]:
        """A judgment and its editor's earlier ones of the pair that are in force, in order."""
        of_pair = "SELECT number FROM judgments WHERE document = ? AND target = ?"
        return self._where(
            f"id IN ({of_pair}) AND editor = ? AND (made, id) <= (?, ?) ORDER BY made, id",
            *(judgment.document, judgment.target, judgment.editor, judgment.made, judgment.id),
        )

    def any_withdrawal_after(self, id: int) -> bool:
        """Whether a judgment has been withdrawn since an event."""
        return bool(self._where("id > ? AND +grade IS NULL LIMIT 1", id))

    def has_withdrawal(self, target: str, document: str) -> bool:
        """Whether a judgment of a pair was ever taken back."""
        return bool(self._where("grade IS NULL AND document = ? AND target = ?", document, target))

    def was_withdrawn(self, judgment: Judgment, due: float) -> bool:
        """Whether this judgment was imported before, and taken back."""
        withdrawn = (
            "SELECT withdraws FROM judgment_events"
            " WHERE grade IS NULL AND document = ? AND target = ?"
        )
        condition = f"id IN ({withdrawn}) AND grade = ? AND due = ? AND clock IS NULL"
        return bool(self._where(condition, judgment.document, judgment.target, judgment.grade, due))

    def _where(self, condition: str, *values: object) -> list[LoggedEvent]:
        rows = self._execute(f"SELECT {_COLUMNS} FROM judgment_events WHERE {condition}", values)
        return [LoggedEvent(*row) for row in rows]
