"""The workspace file: SQLite, with one module for the queries of each table."""

from collections.abc import Iterable, Sequence

from citeworthy.model.records import Settings
from citeworthy.model.storage import LEARNED_TABLES
from citeworthy.store.assessments import Assessments
from citeworthy.store.database import Database
from citeworthy.store.documents import Documents
from citeworthy.store.graph import Graph
from citeworthy.store.inbox_membership import InboxMembership
from citeworthy.store.judgment_log import LoggedEvent
from citeworthy.store.judgments import Judgments
from citeworthy.store.pages import StoredPages
from citeworthy.store.passed_over import PassedOver
from citeworthy.store.position import Position
from citeworthy.store.repairs import RepairLog
from citeworthy.store.state import NEXT_RANKER, RANKER, RESCORED, State, StoredHistory
from citeworthy.store.targets import Targets
from citeworthy.store.verdicts import Verdicts

__all__ = ["Database", "Store"]


class Store:
    """All the tables of one database."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.targets = Targets(database.connection)
        self.documents = Documents(database.connection)
        self.judgments = Judgments(database.connection)
        self.assessments = Assessments(database.connection)
        self.graph = Graph(database.connection)
        self.history = StoredHistory(database.connection)
        self.state = State(database.connection)
        self.inbox = InboxMembership(database.connection)
        self.pages = StoredPages(database.connection)
        self.verdicts = Verdicts(database.connection)
        self.repairs = RepairLog(self.state)

    def change_settings(self, settings: Settings) -> None:
        """Save settings, and drop what was learned under the old ones. Judgments stay."""
        former = self.state.settings()
        self.state.put("settings", settings)
        if settings.for_learning != former.for_learning:
            self._unlearn()

    def withdraw(
        self, judgments: Iterable[LoggedEvent], editor: str, now: float
    ) -> list[LoggedEvent]:
        """Record the withdrawal of judgments that are in force, and return those events."""
        events = [
            LoggedEvent(id, each.target, each.document, None, editor, now, each.batch, each.id)
            for id, each in enumerate(judgments, self.judgments.log.last_id() + 1)
        ]
        for event in events:
            self.judgments.log.append(event)
        self.apply_withdrawals(events)
        return events

    def apply_withdrawals(self, events: Sequence[LoggedEvent]) -> None:
        """Drop all that the withdrawn judgments have taught.

        If the engine had learned one, later documents' scores rest on it too, until a repair.
        """
        if undone := sum(map(self.judgments.apply, events)):
            self._unlearn()
            self.repairs.note(undone=undone)
            self.database.outdate_engines()
        elif events:
            self._drop_preview()

    def withdraw_silences(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Take back that some documents were passed over for targets, and what that taught."""
        if undone := PassedOver(self.database.connection).remove(pairs):
            self._unlearn()
            self.repairs.note(undone=undone)
            self.database.outdate_engines()

    def _drop_preview(self) -> None:
        self.state.drop(NEXT_RANKER)
        self.state.drop(RESCORED)
        self.inbox.reset()

    def _unlearn(self) -> None:
        self.state.put("position", Position(self.state.position().clock))
        self.state.drop(RANKER)
        self.judgments.unlearn()
        self._drop_preview()
        for table in LEARNED_TABLES:
            self.history.clear(table)
