"""Everything that a feature may look at."""

from citeworthy.candidates.entities.resemblance import Resemblance
from citeworthy.candidates.entities.vectors import DocumentVector, EntityVector
from citeworthy.candidates.pairs import Pair
from citeworthy.model.records import Target
from citeworthy.ranking.statistics import Statistics


class TextEvidence:
    """A pair without the history: all that the features of its mentions may look at."""

    def __init__(self, pair: Pair) -> None:
        self.pair = pair
        self.document = pair.document
        self.analysis = pair.arrival.analysis
        self.mentions = pair.mentions
        self.in_text = [mention for mention in self.mentions if not mention.in_title]
        self.names = {mention.name for mention in self.mentions}


class Evidence:
    """A pair beside the history as it stands, with the parts that several features share."""

    def __init__(self, pair: Pair, target: Target, statistics: Statistics) -> None:
        self.pair = pair
        self.target = target
        self.statistics = statistics
        self.history = history = statistics.history
        self.document = pair.document
        self.analysis = pair.arrival.analysis
        # A story's posts repeat its name as their subject, which says nothing about them.
        self.mentions = () if pair.is_member else pair.mentions
        self.post = history.place_of(self.document)
        # A post that was tied to a story has its place among that story's posts.
        self.place = (pair.is_member and statistics.discussions.turn(pair).post) or self.post
        self.activity = history.target(target.id).at(pair.arrival.time)
        self.record = history.record(pair)
        self._resemblance: Resemblance | None = None
        self.centroids = statistics.namesakes.centroids(target.id)
        if target.kind == "entity":
            similarity = statistics.similarity
            self.cited = similarity.judged(target.id, "cited")
            self.wrong = similarity.judged(target.id, "wrong")

    @property
    def resemblance(self) -> Resemblance:
        """How the document resembles the target, which must be an entity."""
        if self._resemblance is None:
            similarity = self.statistics.similarity
            self._resemblance = similarity.resemblance(self.pair.arrival, self.target.id)
        return self._resemblance

    @property
    def document_vector(self) -> DocumentVector:
        """The document's terms, weighed as for entities."""
        return self.statistics.similarity.document_vector(self.pair.arrival)

    @property
    def entity_vector(self) -> EntityVector:
        """The terms of the target's name, and of all that describes it."""
        return self.statistics.similarity.entity_vector(self.target)
