"""The view of the store that a connector's task is given."""

from citeworthy.model.clock import wall_clock
from citeworthy.model.records import Document
from citeworthy.store import Store
from citeworthy.store.accounts import Accounts
from citeworthy.store.sources import SourceTables


class SourceInStore:
    """Implements `connectors.tasks.StoredSource` for one source."""

    def __init__(self, store: Store, source: int) -> None:
        self._store = store
        self._source = source
        self._tables = SourceTables(store.database.connection)

    def cursor(self, task: str) -> bytes:
        return self._tables.cursor(self._source, task)

    def document(self, id: str) -> Document | None:
        return self._store.documents.get(id)

    def recent_threads(self, most: int) -> dict[str, tuple[str, str]]:
        return self._tables.recent_threads(self._source, most)

    def unchecked(self, before: float, most: int, *, matched: bool) -> list[str]:
        return self._tables.unchecked(self._source, before, most, matched=matched)

    def authors_to_look_up(self, most: int) -> list[str]:
        accounts = Accounts(self._store.database.connection)
        return accounts.wanted(self._source, wall_clock.now(), most)
