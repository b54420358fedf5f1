"""All that the stream has shown so far, in the order in which a new document meets it."""

from citeworthy.history.discussions import Discussions
from citeworthy.history.history import History
from citeworthy.history.likeness import Likeness
from citeworthy.history.observer import Observer
from citeworthy.history.senses import Senses
from citeworthy.matching.similarity import SimilarityFinder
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
        self.senses = Senses(store.history, self.history, self.watchlist)
        self.likeness = Likeness(store.history, self.history, self.watchlist)
        self.similarity = SimilarityFinder(store.history, self.history, self.likeness)
        self.tags = TagTracker(store, self.history, self.watchlist, settings)
        self.discussions = Discussions(store.history, self.history)
        self.observers: list[Observer] = [
            self.senses,
            self.history,
            self.stories,
            self.likeness,
            self.similarity,
            self.tags,
            self.discussions,
        ]
