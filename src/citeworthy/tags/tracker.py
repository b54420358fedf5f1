"""This package's place in the stream loop."""

from citeworthy.history.history import History
from citeworthy.history.observer import Observer
from citeworthy.matching.watchlist import Watchlist
from citeworthy.records import Settings
from citeworthy.store import Store


class TagTracker(Observer):
    """Recovering the hashtags of untagged posts."""

    def __init__(
        self, store: Store, history: History, watchlist: Watchlist, settings: Settings
    ) -> None:
        self._store = store
