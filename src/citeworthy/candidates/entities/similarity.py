"""What each entity is like: its description, and the documents that were judged for it."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from citeworthy.candidates.entities.exemplars import Exemplars
from citeworthy.candidates.entities.resemblance import ComparedAhead, Resemblance
from citeworthy.candidates.entities.vectors import (
    MOST_TERMS,
    DocumentVector,
    EntityVector,
    about,
    own_terms,
)
from citeworthy.candidates.observer import Observer, StreamState
from citeworthy.candidates.pairs import Arrival, Pair
from citeworthy.candidates.watchlist import Watchlist
from citeworthy.index.idf import TermIdf
from citeworthy.index.inverted import Matches, TermIndex
from citeworthy.index.tables import FOR_EACH_TARGET, Table
from citeworthy.model.records import Target
from citeworthy.model.storage import EXEMPLARS, KeyValueStore
from citeworthy.text.vectors import SparseVector, Terms, unit

Verdict = Literal["cited", "wrong"]

LEAST_OF_NAME = 0.5

_CITED_WEIGHT = 0.7
_MOST_AHEAD = 256
_NONE_JUDGED = Exemplars()


class Comparison(NamedTuple):
    """A document beside all entities."""

    bag: SparseVector
    least: float
    profiles: Matches
    """Its cosines with their profiles, from `least` up."""
    names: Matches
    """For names of several words, the share that its opening holds, from `LEAST_OF_NAME` up."""


class _Indexes:
    """The first `size` entities, in order of their start, by profile and by name."""

    def __init__(self, idf: TermIdf) -> None:
        self.profiles, self.names, self.size = TermIndex(idf.of), TermIndex(idf.of), 0
        self.more_than_names: set[str] = set()
        # Those whose profile has only its heaviest terms, which depends on the IDF.
        self.trimmed: set[str] = set()


class EntitySimilarity(Observer):
    """Compares documents with entities. With no entity watched it does nothing.

    Documents that come next are compared ahead, many at once. That is thrown away when the IDF or
    an entity changes, so each document gets what it would get alone.
    """

    def __init__(self, storage: KeyValueStore, stream: StreamState, watchlist: Watchlist) -> None:
        self._stream = stream
        self._watchlist = watchlist
        self._idf = TermIdf(storage)
        self._judged = Table(
            storage, EXEMPLARS, Exemplars, keep_days=np.inf, cached=FOR_EACH_TARGET
        )
        self._entity_vectors: dict[str, EntityVector] = {}
        self._profiles: dict[str, Terms] = {}
        self._indexes: _Indexes | None = None
        self._latest: tuple[Arrival, DocumentVector] | None = None
        self._coming: Sequence[Arrival] = ()
        self._places: dict[Arrival, int] = {}
        self._compared: dict[Arrival, Comparison] = {}

    @property
    def now(self) -> float:
        """The stream's clock."""
        return self._stream.now

    def is_watched(self, target: str) -> bool:
        """Whether this is the id of a watched entity."""
        found = self._watchlist.given.get(target)
        return found is not None and found.kind == "entity"

    def document_vector(self, arrival: Arrival) -> DocumentVector:
        """A document's terms, worked out once for all its targets."""
        if self._latest is None or self._latest[0] is not arrival:
            compared = self._compared.get(arrival)
            bag = compared.bag if compared else self._idf.weigh_all([arrival.analysis.bag])[0]
            self._latest = (arrival, DocumentVector(arrival.analysis, bag))
        return self._latest[1]

    def entity_vector(self, target: Target) -> EntityVector:
        """The terms of a target's name, and of all that describes it."""
        if target.id not in self._entity_vectors:
            self._entity_vectors[target.id] = EntityVector.of(target, self._idf)
        return self._entity_vectors[target.id]

    def judged(self, target: str, verdict: Verdict) -> Exemplars:
        """The latest documents that were cited for a target, or that were about something else."""
        if self._judged.is_empty:
            return _NONE_JUDGED
        return self._judged.get(f"{verdict}\n{target}", self._stream.now)

    @property
    def is_idle(self) -> bool:
        """Whether no entity is watched."""
        return not self._entities

    @property
    def has_seen_nothing(self) -> bool:
        """Whether no document has come while an entity was watched."""
        return self._idf.is_blank

    @property
    def knows_more_than_names(self) -> bool:
        """Whether any entity has a description, a page, relations or a citation."""
        return bool(self._current().more_than_names)

    def existed(self, target: str, arrival: Arrival) -> bool:
        """Whether an entity had begun when a document arrived."""
        return self._watchlist.exists(target, arrival.time)

    def preview(self, arrivals: Sequence[Arrival]) -> None:
        """Note the documents that may be compared ahead."""
        self._coming = arrivals
        self._places = {arrival: place for place, arrival in enumerate(arrivals)}

    def compare(self, arrival: Arrival, least: float) -> Comparison:
        """A document beside all entities, with at least the profiles that reach a cosine."""
        indexes = self._current()
        if arrival not in self._compared or self._compared[arrival].least > least:
            # Twice as many as last time, so that frequent changes waste little.
            count, place = min(2 * len(self._compared) or 1, _MOST_AHEAD), self._places.get(arrival)
            some = [arrival] if place is None else self._coming[place : place + count]
            bags = self._idf.weigh_all([each.analysis.bag for each in some])
            profiles = indexes.profiles.cosines(bags, least)
            names = indexes.names.shares([each.analysis.lead_terms for each in some], LEAST_OF_NAME)
            self._compared = {
                each: Comparison(bag, least, *matches)
                for each, bag, *matches in zip(some, bags, profiles, names, strict=True)
            }
        return self._compared[arrival]

    @property
    def basis(self) -> tuple[int, int] | None:
        """The IDF's digest and how many entities have begun. None once judgments count too."""
        if self._judged.is_empty:
            return self._idf.digest, bisect_right(self._starts, self._stream.now)
        return None

    def compared_ahead(self, arrival: Arrival) -> ComparedAhead | None:
        """What another process has worked out for a document, if it holds here."""
        ahead = arrival.compared_ahead
        return ahead if ahead and ahead.basis == self.basis else None

    def resemblance(self, arrival: Arrival, target: str) -> Resemblance:
        """A document beside one watched entity."""
        if (ahead := self.compared_ahead(arrival)) and target in ahead.resemblances:
            return ahead.resemblances[target]
        entity, highest = self._watchlist.given[target], self.compare(arrival, 1.0).profiles.highest
        document = self.document_vector(arrival)
        return Resemblance.of(document, self.entity_vector(entity), self._profile(entity), highest)

    def shared_terms(self, arrival: Arrival, target: str) -> int:
        """How many of a document's terms are in an entity's profile."""
        profile = self._profile(self._watchlist.given[target])
        return len(profile.keys() & self.document_vector(arrival).terms.keys())

    def see(self, arrival: Arrival, pairs: Sequence[Pair]) -> None:
        """Count a document's terms."""
        is_counted = self._entities and not arrival.document.repost_of
        if is_counted and self._idf.count(arrival.analysis.bag):
            for cache in (self._entity_vectors, self._profiles, self._compared):
                cache.clear()
            if indexes := self._indexes:
                indexes.profiles.note_new_idf()
                indexes.names.note_new_idf()
                for target in list(indexes.trimmed):
                    self._index(self._watchlist.given[target], indexes)

    def learn(self, pair: Pair, hit: bool, before: bool | None) -> None:
        """Remember a cited document, or one about a namesake."""
        if not self.is_watched(pair.target):
            return
        arrival = pair.arrival
        verdicts: dict[Verdict, bool] = {"cited": hit, "wrong": pair.grade == "garbage"}
        for verdict, applies in verdicts.items():
            if applies or before is not None:
                known = self.judged(pair.target, verdict).minus(arrival.number)
                if applies:
                    known = known.plus(
                        arrival.number, arrival.time, self._idf.weigh(arrival.analysis.bag)
                    )
                self._judged.put(f"{verdict}\n{pair.target}", known, self.now)
        if hit or before:
            self._profiles.pop(pair.target, None)
            if self._indexes and self._watchlist.exists(pair.target, self.now):
                self._index(self._watchlist.given[pair.target], self._current())

    def save(self) -> None:
        """Write to the store, and let go of the batch."""
        self.preview(())
        self._idf.save()
        self._judged.save()

    @cached_property
    def _entities(self) -> list[tuple[float, Target]]:
        entities = (t for t in self._watchlist.given.values() if t.kind == "entity")
        starts = ((t.time.timestamp() if t.time else -np.inf, t) for t in entities)
        return sorted(starts, key=lambda each: each[0])

    @cached_property
    def _starts(self) -> list[float]:
        return [start for start, _ in self._entities]

    def _current(self) -> _Indexes:
        """The indexes, with every entity that has begun and none that has not."""
        indexes = self._indexes = self._indexes or _Indexes(self._idf)
        while indexes.size < len(self._entities) and self._entities[indexes.size][0] <= self.now:
            self._index(self._entities[indexes.size][1], indexes)
            indexes.size += 1
        return indexes

    def _profile(self, target: Target) -> Terms:
        """What describes an entity, with the main terms that were cited for it."""
        if target.id not in self._profiles:
            profile, cited = self.entity_vector(target).described, self.judged(target.id, "cited")
            if cited.kept or len(profile) == MOST_TERMS:
                profile = profile.copy()
                for term, weight in cited.centre.strongest(MOST_TERMS).as_terms().items():
                    profile[term] = profile.get(term, 0.0) + _CITED_WEIGHT * weight
                profile = unit(profile)
            self._profiles[target.id] = profile
        return self._profiles[target.id]

    def _index(self, target: Target, indexes: _Indexes) -> None:
        self._compared.clear()
        name, amounts = own_terms(target)
        is_cited = bool(self.judged(target.id, "cited").kept)
        if is_cited or len(amounts) > MOST_TERMS:
            indexes.trimmed.add(target.id)
            profile = self._profile(target)
            factors = self._idf.of(np.fromiter(profile, np.int64)).tolist()
            amounts = {t: w / f for (t, w), f in zip(profile.items(), factors, strict=True)}
        indexes.profiles.put(target.id, amounts)
        indexes.more_than_names.discard(target.id)
        if is_cited or any(about(target)):
            indexes.more_than_names.add(target.id)
        if len(name) > 1:
            indexes.names.put(target.id, name)
