"""Point-in-time statistics: all that the stream and the labels have shown so far."""

from citeworthy.candidates.entities.nearest import NearestEntities
from citeworthy.candidates.entities.similarity import EntitySimilarity
from citeworthy.candidates.pairs import Pair
from citeworthy.candidates.topics.matcher import TopicMatcher
from citeworthy.candidates.watchlist import Watchlist
from citeworthy.model.storage import KeyValueStore
from citeworthy.ranking.statistics.disambiguation import Disambiguator
from citeworthy.ranking.statistics.discussions import Discussions
from citeworthy.ranking.statistics.history import History
from citeworthy.ranking.statistics.namesakes import LatestCandidates, Namesakes
from citeworthy.ranking.statistics.topic_wording import TopicWording
from citeworthy.text.vectors import SparseVector


class Statistics:
    """What the features may read."""

    def __init__(
        self,
        storage: KeyValueStore,
        watchlist: Watchlist,
        now: float,
        latest_candidates: LatestCandidates = lambda target, most: (),
    ) -> None:
        self.history = History(storage, now)
        self.disambiguator = Disambiguator(storage, self.history, watchlist)
        self.similarity = EntitySimilarity(storage, self.history, watchlist)
        self.nearest = NearestEntities(storage, self.history, self.similarity)
        self.topics = TopicMatcher(storage, self.history, watchlist)
        self.topic_wording = TopicWording(storage, self.history, self.topics)
        self.namesakes = Namesakes(storage, self.history, self._tf_idf, latest_candidates)
        self.discussions = Discussions(storage, self.history)

    def _tf_idf(self, pair: Pair) -> SparseVector:
        # Each counts the stream's terms only while its own kind of target is watched.
        if pair.target in self.topics.topics:
            return self.topics.vector(pair.arrival)
        return self.similarity.document_vector(pair.arrival).bag
