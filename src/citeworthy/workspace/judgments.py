"""`Workspace.judgments`: recording judgments, withdrawing them, and reading their log."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from citeworthy.formats.fields import checked
from citeworthy.model.clock import wall_clock
from citeworthy.model.editors import checked_name
from citeworthy.model.errors import InputError, NotFoundError
from citeworthy.model.judgments import ConflictError, JudgmentEvent
from citeworthy.model.records import Grade, Judgment
from citeworthy.store import Store
from citeworthy.store.judgment_log import LoggedEvent

if TYPE_CHECKING:
    from citeworthy.workspace import Workspace


class Judgments:
    """Every judgment and withdrawal is an event with an id and an editor, and none is deleted."""

    def __init__(self, workspace: "Workspace", store: Store) -> None:
        self._workspace = workspace
        self._store = store

    def record(
        self,
        target: str,
        document: str,
        grade: Grade,
        *,
        editor: str = "",
        grace: bool = False,
        seen: int | None = None,
    ) -> JudgmentEvent:
        """What `Workspace.judge` does."""
        stored, editor = self._store.judgments, checked_name(editor)
        with self._store.database.writing(keeps_engines=True):
            judgment = self._resolved(target, document, grade)
            latest = stored.latest(judgment.target, judgment.document)
            if latest and seen not in (None, latest.id):
                raise ConflictError(latest.public())
            # At the desk, two tabs that give the same grade must each have their own to undo.
            if latest and not grace and (latest.grade, latest.editor) == (judgment.grade, editor):
                return latest.public()
            return stored.record(judgment, wall_clock.now(), editor=editor, grace=grace).public()

    def record_batch(
        self, judgments: Iterable[Judgment], batch: str, *, editor: str = ""
    ) -> list[JudgmentEvent]:
        """Make several judgments now, all or none, under a name for `withdraw_batch`."""
        stored, now = self._store.judgments, wall_clock.now()
        editor, batch = checked_name(editor), checked_name(batch)
        with self._store.database.writing(keeps_engines=True):
            resolved = [self._resolved(j.target, j.document, j.grade) for j in judgments]
            return [stored.record(j, now, editor=editor, batch=batch).public() for j in resolved]

    def withdraw(self, id: int, *, editor: str = "") -> JudgmentEvent:
        """Take back one judgment, and return the withdrawal. Raises InputError for another's."""
        return self._withdraw(lambda: [self._in_force(id)], editor)[0]

    def withdraw_with_earlier(self, id: int, *, editor: str = "") -> list[JudgmentEvent]:
        """Take back a judgment with its editor's earlier ones of the pair, lest those stand again.

        It returns the judgments that were taken back, in the order in which they were made.
        """
        log = self._store.judgments.log
        withdrawals = self._withdraw(lambda: log.up_to(self._in_force(id)), editor)
        with self._store.database.reading():
            judgments = [log.get(each.withdraws or 0) for each in withdrawals]
        return [each.public() for each in judgments if each]

    def withdraw_last(
        self, target: str | None = None, document: str | None = None, *, editor: str = ""
    ) -> JudgmentEvent:
        """Take back an editor's last judgment of a pair, or their last of all."""
        if (target is None) != (document is None):
            raise InputError("give both a target and a document, or neither")
        stored = self._store.judgments

        def find() -> list[LoggedEvent]:
            if target is None or document is None:
                if last := stored.last_by(checked_name(editor)):
                    return [last]
                raise NotFoundError("there is no judgment of yours to take back")
            found = self._store.targets.find(target, or_removed=True)
            pair = (found.id, document.encode(errors="replace").decode())
            if last := stored.last_by(checked_name(editor), pair) or stored.latest(*pair):
                return [last]
            raise NotFoundError(f"{document!r} has not been judged for {found.name!r}")

        return self._withdraw(find, editor)[0]

    def withdraw_batch(self, batch: str, *, editor: str = "") -> list[JudgmentEvent]:
        """Take back what is left of a batch, all together, and return the withdrawals."""
        log = self._store.judgments.log
        return self._withdraw(lambda: log.in_batch(checked_name(batch)), editor)

    def latest(self, target: str, document: str) -> JudgmentEvent | None:
        """The judgment that stands for a pair, by the ids that an event gives."""
        with self._store.database.reading():
            latest = self._store.judgments.latest(target, document)
        return latest.public() if latest else None

    def events(self, *, after: int = 0, limit: int | None = None) -> list[JudgmentEvent]:
        """The judgments and withdrawals whose ids follow `after`, in order."""
        with self._store.database.reading():
            events = self._store.judgments.log.after(after, -1 if limit is None else limit)
        return [event.public() for event in events]

    def last_id(self) -> int:
        """The id of the latest event, or 0."""
        with self._store.database.reading():
            return self._store.judgments.log.last_id()

    def _in_force(self, id: int) -> LoggedEvent:
        judgment = self._store.judgments.log.get(id)
        if judgment is None or judgment.grade is None:
            raise NotFoundError(f"there is no judgment with the id {id}")
        if not self._store.judgments.is_in_force(id):
            raise NotFoundError(f"judgment {id} has been taken back already")
        return judgment

    def _withdraw(self, find: Callable[[], list[LoggedEvent]], editor: str) -> list[JudgmentEvent]:
        store, editor = self._store, checked_name(editor)
        with store.database.writing(keeps_engines=True):
            judgments = find()
            # One that names no editor, as from an import, is everybody's.
            if other := next((j for j in judgments if j.editor not in ("", editor)), None):
                raise InputError(f"that judgment is by {other.editor}, who alone can take it back")
            undone = store.repairs.due().undone
            events = store.withdraw(judgments, editor, wall_clock.now())
            was_learned = store.repairs.due().undone > undone
        if was_learned:
            self._workspace.upkeep.repair_if_due()
            self._workspace.desk.refresh(search=False)
        return [event.public() for event in events]

    def _resolved(self, target: str, document: str, grade: Grade) -> Judgment:
        stored, found = self._store.judgments, self._store.targets.find(target, or_removed=True)
        pair = (found.id, document.encode(errors="replace").decode())
        # A removed target takes no new documents, but what was judged for it can be judged again.
        if not (stored.latest(*pair) or stored.log.has_withdrawal(*pair)):
            found = self._store.targets.find(target)
        judgment = checked(Judgment, {"target": found.id, "document": document, "grade": grade})
        if self._store.documents.get(judgment.document) is None:
            raise NotFoundError(f"there is no document with the id {document!r}")
        return judgment
