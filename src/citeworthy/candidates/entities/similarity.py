"""What each entity is like: its description, and the documents that were judged for it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from citeworthy.candidates.entities.exemplars import Exemplars
from citeworthy.candidates.entities.vectors import MOST_TERMS, DocumentVector, EntityVector, about
from citeworthy.candidates.observer import Observer, StreamState
from citeworthy.candidates.pairs import Arrival, Pair
from citeworthy.candidates.watchlist import Watchlist
from citeworthy.index.idf import TermIdf
from citeworthy.index.inverted import Products, TermIndex
from citeworthy.index.tables import FOR_EACH_TARGET, Table
from citeworthy.model.records import Target
from citeworthy.model.storage import EXEMPLARS, KeyValueStore
from citeworthy.text.vectors import unit

Verdict = Literal["cited", "wrong"]

_CITED_WEIGHT = 0.7


class _Indexes:
    """The first `size` entities, in order of their start, by profile and by name."""

    def __init__(self) -> None:
        self.profiles, self.names, self.size = TermIndex(), TermIndex(), 0
        self.more_than_names: set[str] = set()


class EntitySimilarity(Observer):
    """Compares documents with entities. With no entity watched it does nothing."""

    def __init__(self, storage: KeyValueStore, stream: StreamState, watchlist: Watchlist) -> None:
        self._stream = stream
        self._watchlist = watchlist
        self._rarity = TermIdf(storage)
        self._judged = Table(
            storage, EXEMPLARS, Exemplars, keep_days=np.inf, cached=FOR_EACH_TARGET
        )
        self._portraits: dict[str, EntityVector] = {}
        self._indexes: _Indexes | None = None
        self._gist: tuple[Arrival, DocumentVector] | None = None
        self._ranked: tuple[Arrival, Products] | None = None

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
        if self._gist is None or self._gist[0] is not arrival:
            self._gist = (arrival, DocumentVector(arrival.analysis, self._rarity))
        return self._gist[1]

    def entity_vector(self, target: Target) -> EntityVector:
        """The terms of a target's name, and of all that describes it."""
        if target.id not in self._portraits:
            self._portraits[target.id] = EntityVector.of(target, self._rarity)
        return self._portraits[target.id]

    def judged(self, target: str, verdict: Verdict) -> Exemplars:
        """The latest documents that were cited for a target, or that were about something else."""
        return self._judged.get(f"{verdict}\n{target}", self._stream.now)

    @property
    def is_idle(self) -> bool:
        """Whether no entity is watched."""
        return not self._entities

    @property
    def has_seen_nothing(self) -> bool:
        """Whether no document has come while an entity was watched."""
        return self._rarity.is_blank

    @property
    def knows_more_than_names(self) -> bool:
        """Whether any entity has a description, a page, relations or a citation."""
        return bool(self._current().more_than_names)

    def existed(self, target: str, arrival: Arrival) -> bool:
        """Whether an entity had begun when a document arrived."""
        return self._watchlist.exists(target, arrival.time)

    def similarities(self, arrival: Arrival) -> Products:
        """A document's cosine with the profile of each entity that it shares a term with."""
        if self._ranked is None or self._ranked[0] is not arrival:
            self._ranked = (
                arrival,
                self._current().profiles.products(*self.document_vector(arrival).bag),
            )
        return self._ranked[1]

    def shared_terms(self, arrival: Arrival, target: str) -> int:
        """How many of a document's terms are in an entity's profile."""
        return len(
            self._current().profiles.terms(target).keys()
            & self.document_vector(arrival).terms.keys()
        )

    def names_in_lead(self, arrival: Arrival) -> Products:
        """For names of several words, the share that a document's opening holds, in any order."""
        return self._current().names.products(arrival.analysis.lead_terms)

    def see(self, arrival: Arrival, pairs: Sequence[Pair]) -> None:
        """Count a document's terms."""
        if (
            self._entities
            and not arrival.document.repost_of
            and self._rarity.count(arrival.analysis.bag)
        ):
            self._portraits.clear()
            self._indexes = None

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
                        arrival.number, arrival.time, self._rarity.weigh(arrival.analysis.bag)
                    )
                self._judged.put(f"{verdict}\n{pair.target}", known, self.now)
        if (hit or before) and self._indexes and self._watchlist.exists(pair.target, self.now):
            self._ranked = None
            self._index(self._watchlist.given[pair.target], self._current())

    def save(self) -> None:
        """Write to the shelf."""
        self._rarity.save()
        self._judged.save()

    @cached_property
    def _entities(self) -> list[tuple[float, Target]]:
        entities = (t for t in self._watchlist.given.values() if t.kind == "entity")
        starts = ((t.time.timestamp() if t.time else -np.inf, t) for t in entities)
        return sorted(starts, key=lambda each: each[0])

    def _current(self) -> _Indexes:
        """The indexes, with every entity that has begun and none that has not."""
        indexes = self._indexes = self._indexes or _Indexes()
        while indexes.size < len(self._entities) and self._entities[indexes.size][0] <= self.now:
            self._index(self._entities[indexes.size][1], indexes)
            indexes.size += 1
        return indexes

    def _index(self, target: Target, indexes: _Indexes) -> None:
        entity_vector, cited = self.entity_vector(target), self.judged(target.id, "cited")
        profile = entity_vector.described
        if cited.kept:
            profile = profile.copy()
            for term, weight in cited.centre.strongest(MOST_TERMS).as_terms().items():
                profile[term] = profile.get(term, 0.0) + _CITED_WEIGHT * weight
        indexes.profiles.put(target.id, unit(profile))
        indexes.more_than_names.discard(target.id)
        if cited.kept or any(about(target)):
            indexes.more_than_names.add(target.id)
        if len(entity_vector.name) > 1:
            indexes.names.put(target.id, entity_vector.name)
