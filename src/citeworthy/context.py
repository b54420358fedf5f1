"""All that the stream has shown so far, in the order in which a new document meets it."""

from citeworthy.history.discussions import Discussions
from citeworthy.history.history import History
from citeworthy.history.observer import Observer
from citeworthy.matching.watchlist import Watchlist
from citeworthy.records import Settings
from citeworthy.store import Store
from citeworthy.stories.tracker import StoryTracker
from citeworthy.tags.tracker import TagTracker


class Context:
    """The observers that find candidates and that the features read."""

    def __init__(self, store: Store, settings: Settings, now: float) -> None:
        self.watchlist = Watchlist(store.targets)
        self.history = History(store.history, now)
        self.stories = StoryTracker(store, self.history, self.watchlist, settings)
        self.tags = TagTracker(store, self.history, self.watchlist, settings)
        self.discussions = Discussions(store.history, self.history)
        self.observers: list[Observer] = [self.history, self.stories, self.tags, self.discussions]
