"""Candidates that never name an entity: they resemble its profile, or share a thread with it."""

from collections.abc import Container, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from citeworthy.candidates.entities.resemblance import ComparedAhead
from citeworthy.candidates.entities.similarity import EntitySimilarity
from citeworthy.candidates.observer import Observer, StreamState
from citeworthy.candidates.pairs import Arrival, Pair
from citeworthy.index.tables import Table
from citeworthy.index.tallies import Tally
from citeworthy.model.records import Tie
from citeworthy.model.storage import TALLIES, KeyValueStore

_FEWEST_SHARED = 3
_SUBJECTS_KEPT = 8
# Comparing costs many times as much as matching names, so a new target looks back only so far.
_MOST_REVISITED = 20_000


class Net(NamedTuple):
    """To how many entities a document may be tied: by similarity from a cosine, name or thread."""

    most: int
    least: float
    by_name: int
    by_thread: int


# On a long watchlist most documents hold half of some names, which few editors ever cite for.
_NARROWEST, _NARROW = Net(3, 0.1, 1, 1), Net(3, 0.1, 6, 1)
# For an editor who often cites what gives no name. Replies are cited less, and have their thread.
_WIDE, _WIDE_FOR_REPLIES = Net(32, 0.015, 6, 0), Net(8, 0.03, 6, 2)
_SOME_NAMELESS, _MANY_NAMELESS, _OFTEN_NAMELESS = 1.5, 10, 0.2


class Subjects(Struct, array_like=True):
    """How much a thread has been about each entity: a post that names it counts 1."""

    weights: dict[str, float] = {}

    def add(self, target: str, weight: float) -> None:
        """Count towards an entity. Only the thread's main ones are kept."""
        self.weights[target] = self.weights.get(target, 0.0) + weight
        self.weights = dict(_best(self.weights, _SUBJECTS_KEPT))


class NearestEntities(Observer):
    """Ties a document to a bounded number of entities, however many are watched."""

    def __init__(
        self, storage: KeyValueStore, stream: StreamState, similarity: EntitySimilarity
    ) -> None:
        self._stream = stream
        self._tallies = Table(storage, TALLIES, Tally, keep_days=1_500)
        self._similarity = similarity
        self._threads = Table(storage, "thread subjects", Subjects, keep_days=180)
        self._to_skip, self._is_uncounted = 0, False

    def place(self, arrival: Arrival) -> None:
        """Tie a document to the entities that it resembles most, and to its thread's."""
        if self._similarity.is_idle or arrival.document.repost_of:
            return
        self._tie_alike(arrival)
        for target, weight in _best(self.subjects(arrival), self._net(arrival).by_thread):
            if target not in arrival.candidates and self._similarity.is_watched(target):
                arrival.tie(target, Tie("thread", round(weight / (weight + 1), 4)))

    def compare_ahead(self, arrival: Arrival) -> ComparedAhead | None:
        """What `place` and the features will want to know of a document, if nothing is judged."""
        similarity = self._similarity
        if similarity.is_idle or arrival.document.repost_of or not (basis := similarity.basis):
            return None
        nearest = self._nearest(arrival)
        entities = filter(similarity.is_watched, {*arrival.candidates, *arrival.ties, *nearest})
        return ComparedAhead(
            basis, nearest, {e: similarity.resemblance(arrival, e) for e in entities}
        )

    def begin_rematch(self, targets: Sequence[str], documents: int) -> None:
        """Decide how many of the kept documents to compare with the entities."""
        any_entity = any(map(self._similarity.is_watched, targets))
        self._to_skip = documents - _MOST_REVISITED if any_entity else documents
        self._is_uncounted = self._similarity.has_seen_nothing

    def revisit(self, arrival: Arrival, targets: Container[str]) -> None:
        """Tie one of the latest kept documents to the entities that it resembles most."""
        self._to_skip -= 1
        if self._to_skip < 0:
            self._tie_alike(arrival)
            if self._is_uncounted:
                self._similarity.see(arrival, ())

    def subjects(self, arrival: Arrival) -> dict[str, float]:
        """The entities that the document's thread has been about."""
        thread = arrival.document.thread
        return self._threads.get(thread, self._stream.now).weights if thread else {}

    def see(self, arrival: Arrival, pairs: Sequence[Pair]) -> None:
        """Note the entities that a post names as its thread's subjects."""
        for pair in pairs:
            # One guess is too little to go on.
            if len(pair.mentions) >= (1 if pair.is_named else 2):
                self._count(pair, min(len(pair.mentions), 3) / 3 * (1 if pair.is_named else 0.5))

    def learn(self, pair: Pair, hit: bool, before: bool | None) -> None:
        """Note whether a citation gave a name. It also tells most of what a thread is about."""
        if hit and self._similarity.is_watched(pair.target):
            nameless = self._tallies.edit("nameless", self._stream.now)
            nameless.add(pair.arrival.number, not pair.mentions, None)
            self._count(pair, 3)

    def save(self) -> None:
        """Write to the store."""
        self._threads.save()
        self._tallies.save()

    def _net(self, arrival: Arrival) -> Net:
        citations = self._tallies.get("nameless", self._stream.now)
        if citations.cited < _SOME_NAMELESS:
            return _NARROWEST
        if citations.cited < _MANY_NAMELESS or citations.rate(0.0) < _OFTEN_NAMELESS:
            return _NARROW
        return _WIDE_FOR_REPLIES if self._stream.place_of(arrival.document).position > 0 else _WIDE

    def _tie_alike(self, arrival: Arrival) -> None:
        ahead = self._similarity.compared_ahead(arrival)
        for target, strength in (ahead.nearest if ahead else self._nearest(arrival)).items():
            if self._similarity.existed(target, arrival):
                arrival.tie(target, Tie("similar", round(min(strength, 1), 4)))

    def _nearest(self, arrival: Arrival) -> dict[str, float]:
        similarity, net = self._similarity, self._net(arrival)
        if not (arrival.document.title or similarity.knows_more_than_names):
            return {}
        compared = similarity.compare(arrival, net.least)
        nearest = zip(compared.profiles.targets[: net.most], compared.profiles.scores, strict=False)
        alike = {
            target: cosine
            for target, cosine in nearest
            if cosine >= net.least
            and target not in arrival.candidates
            and similarity.shared_terms(arrival, target) >= _FEWEST_SHARED
        }
        # In a post, half of a name is mostly chance.
        if arrival.document.title:
            shares = zip(compared.names.targets, compared.names.scores, strict=True)
            scattered = (each for each in shares if each[0] not in arrival.candidates)
            alike = dict(islice(scattered, net.by_name)) | alike
        return alike

    def _count(self, pair: Pair, weight: float) -> None:
        if pair.document.thread and self._similarity.is_watched(pair.target):
            self._threads.edit(pair.document.thread, self._stream.now).add(pair.target, weight)


def _best(values: dict[str, float], most: int) -> list[tuple[str, float]]:
    return sorted(values.items(), key=lambda each: (-each[1], each[0]))[:most]
