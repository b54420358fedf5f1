"""This package's place in the stream loop."""

from citeworthy.history.history import History
from citeworthy.history.observer import Observer
from citeworthy.matching.watchlist import Watchlist
from citeworthy.records import Settings
from citeworthy.store import Store


class StoryTracker(Observer):
    """Forming stories, and tying posts to them."""

    def __init__(
        self, store: Store, history: History, watchlist: Watchlist, settings: Settings
    ) -> None:
        self._store = store
