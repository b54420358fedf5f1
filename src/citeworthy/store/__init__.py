"""The workspace file: SQLite, with one module for the queries of each table."""

from citeworthy.model.records import Settings
from citeworthy.model.storage import LEARNED_TABLES
from citeworthy.store.assessments import Assessments
from citeworthy.store.database import Database
from citeworthy.store.documents import Documents
from citeworthy.store.graph import Graph
from citeworthy.store.judgments import Judgments
from citeworthy.store.position import Position
from citeworthy.store.state import State, StoredHistory
from citeworthy.store.targets import Targets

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

    def change_settings(self, settings: Settings) -> None:
        """Save settings, and drop what was learned under the old ones. Judgments stay."""
        former = self.state.settings()
        self.state.put("settings", settings)
        if settings.for_learning == former.for_learning:
            return
        self.state.put("position", Position(self.state.position().clock))
        self.state.drop("ranker")
        self.state.drop("inbox ranker")
        self.judgments.unlearn()
        for table in LEARNED_TABLES:
            self.history.clear(table)
