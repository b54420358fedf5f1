"""The observers that a document passes, built on one store."""

from collections.abc import Iterator
from functools import partial

from citeworthy.candidates.observer import Observer
from citeworthy.candidates.pairs import Arrival, Pair
from citeworthy.candidates.watchlist import Watchlist
from citeworthy.model.records import Settings
from citeworthy.pipeline.stories.tracker import StoryTracker
from citeworthy.pipeline.tags.tracker import TagTracker
from citeworthy.ranking.statistics import Statistics
from citeworthy.store import Store


class Stages(Statistics):
    """The statistics, with the trackers that form stories and recover hashtags."""

    def __init__(self, store: Store, settings: Settings, now: float) -> None:
        self.watchlist = Watchlist(store.targets)
        super().__init__(store.history, self.watchlist, now, partial(_latest_candidates, store))
        self.stories = StoryTracker(store, self.history, self.watchlist, settings)
        self.tags = TagTracker(store, self.history, self.watchlist, settings)
        # Each reads what those before it have done: a post has its place in its thread before it
        # is linked to a story, and its vector before the nearest entities are looked up.
        self.observers: list[Observer] = [
            self.disambiguator,
            self.topic_wording,
            self.history,
            self.stories,
            self.namesakes,
            self.similarity,
            self.nearest,
            self.topics,
            self.tags,
            self.discussions,
        ]


def _latest_candidates(store: Store, target: str, most: int) -> Iterator[Pair]:
    for number in store.assessments.latest_documents(target, most):
        arrival = Arrival(*store.documents.arrival(number))
        if not arrival.document.no_learning and not arrival.document.deleted:
            yield Pair(arrival, target, *store.assessments.grounds(target, number))
