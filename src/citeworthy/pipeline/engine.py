"""The stream loop, the same for live use and replay.

For each document in turn: learn what was known before it, describe its candidates, then count it
in the history. Matching, taking texts apart and scoring are in bulk, and none depends on the batch.
The engine reads no file and no clock; its caller owns the store and its transactions.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import starmap

import numpy as np

from citeworthy.candidates.entities.finder import CandidateFinder
from citeworthy.candidates.pairs import Arrival, Pair, take_apart
from citeworthy.model.batching import batches
from citeworthy.model.clock import Clock
from citeworthy.model.records import DAY, Document, Follow, Like, Target
from citeworthy.pipeline.labels import LabelQueue
from citeworthy.pipeline.stages import Stages
from citeworthy.ranking.examples import pack
from citeworthy.ranking.features import Matrix
from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.methods import Method, Ranker
from citeworthy.store import Store

# However many outcomes there are, this many times the method's `growth` is enough to retrain.
_MOST_OUTCOMES = 40_000


class Engine:
    """Grades documents as they arrive. After a failed transaction, make a new one."""

    def __init__(self, store: Store, method: Method) -> None:
        self._store = store
        self.settings = store.state.settings()
        self._method = method
        self.position = store.state.position()
        self.stages = Stages(store, self.settings, self.position.clock.now)
        self.history = self.stages.history
        self._extractor = method.extractor(store.history, self.stages)
        self._observers = [*self.stages.observers, self._extractor]
        self.labels = LabelQueue(store, self._observers, self.settings, self.position)
        self._layout = store.assessments.layout(self._extractor.names)
        self._unscored: dict[int, tuple[Pair, Matrix]] = {}

    @cached_property
    def _finder(self) -> CandidateFinder:
        return CandidateFinder(self.stages.watchlist.given.values())

    @cached_property
    def _ranker(self) -> Ranker:
        return self._method.load(self._store.state.get("ranker", bytes), self.settings)

    def read_at(self, events: Sequence[Document | Follow | Like], clocks: Sequence[Clock]) -> None:
        """Take in events, each document with the clock as it stood at its arrival."""
        documents = [event for event in events if isinstance(event, Document)]
        arrivals = [Arrival(0, c.now, d) for c, d in zip(clocks, documents, strict=True)]
        self._preview(arrivals)
        steps = zip(clocks, arrivals, strict=True)
        for event in events:
            if not isinstance(event, Document):
                self._store.graph.add(event)
                continue
            clock, arrival = next(steps)
            if self._extractor.hears_grades and clock.now // DAY != self.history.now // DAY:
                self._score()
            self.labels.learn(clock.now, clock.now)
            self.position.clock, self.history.now = clock, clock.now
            arrival.number = self._store.documents.add(event, clock.now)
            self._take(arrival)
            self._store.judgments.release(event.id)
        self._save()

    def names_a_target(self, document: Document) -> bool:
        """Whether a document holds a given name of a target, or says that it belongs to one."""
        [found] = self._finder.find([document], [self.history.now])
        return any(not each or not all(mention.weak for mention in each) for each in found.values())

    def revise(self, arrival: Arrival) -> None:
        """Match a document again once its edited text is stored; assess new matches as of now."""
        assessments = self._store.assessments
        [arrival.candidates] = self._finder.find([arrival.document], [arrival.time])
        for target in assessments.mentions_by_target(arrival.number):
            _, ties = assessments.grounds(target, arrival.number)
            if ties and self.stages.watchlist.get(target):
                arrival.ties[target] = ties
            assessments.drop_unlearned(target, arrival.number)
            assessments.clear_mentions(target, arrival.number)
        for pair in self._pairs(arrival):
            self._assess(pair)
        self._save()

    def forget(self, arrivals: Iterable[Arrival]) -> None:
        """Drop what rests on the text of documents that were taken back. Judgments stay."""
        for arrival in arrivals:
            for observer in self._observers:
                observer.forget(arrival)
            for target in self._store.assessments.mentions_by_target(arrival.number):
                self._store.assessments.drop_unlearned(target, arrival.number)
                self._store.assessments.clear_mentions(target, arrival.number)
        self._save()

    def rematch(self, changed: Sequence[Target], advance: Callable[[int], None]) -> None:
        """Match the kept documents again after targets changed; assess new matches as of now."""
        targets = self._finder.affected_by(changed)
        if not targets:
            return
        matched: dict[str, set[int]] = {target: set() for target in targets}
        for target in targets:
            self.history.forget_activity(target)
        revisit = self.stages.nearest.revisiting(targets, self._store.documents.count())
        arrivals = starmap(Arrival, self._store.documents.arrivals())
        for batch in batches(arrivals, weigh=lambda a: len(a.document.text)):
            self._match(batch)
            for arrival in batch:
                self.stages.stories.revisit(arrival, matched.keys())
                revisit(arrival)
                self._rematch(arrival, matched)
            self._score()
            advance(len(batch))
        for target, documents in matched.items():
            self._store.assessments.drop_unmatched(target, documents)
        self._save()

    def catch_up(self) -> None:
        """Learn what is overdue, without waiting for the next document."""
        outcomes = self.position.outcomes
        self.labels.learn(self.history.now, self.history.now)
        if self.position.outcomes > outcomes:
            self._save()

    def _match(self, arrivals: Sequence[Arrival]) -> None:
        found = self._finder.grounds([a.document for a in arrivals], [a.time for a in arrivals])
        for arrival, grounds in zip(arrivals, found, strict=True):
            arrival.candidates, arrival.ties = grounds

    def _preview(self, arrivals: Sequence[Arrival]) -> None:
        self._match(arrivals)
        take_apart(arrivals)
        for observer in self._observers:
            observer.preview(arrivals)

    def _take(self, arrival: Arrival) -> None:
        for observer in self._observers:
            observer.place(arrival)
        pairs = self._pairs(arrival)
        if pairs:
            self._retrain_if_due()
        for pair in pairs:
            self._assess(pair)
        for observer in self._observers:
            observer.see(arrival, pairs)
        for pair in self.stages.stories.latecomers():
            self._assess(pair)

    def _pairs(self, arrival: Arrival) -> list[Pair]:
        if arrival.document.repost_of or arrival.document.deleted:
            return []
        pairs = (
            Pair(arrival, target, arrival.candidates.get(target, []), arrival.ties.get(target, []))
            for target in sorted({*arrival.candidates, *arrival.ties})
            if self.stages.stories.admits(target, arrival)
        )
        return list(filter(self._extractor.accepts, pairs))

    def _save(self) -> None:
        """Leave in the store all that a new engine needs to go on from here."""
        self._score()
        for observer in self._observers:
            observer.save()
        self.stages.watchlist.save()
        self._store.history.sweep(self.history.now)
        self._store.state.put("position", self.position)

    def _rematch(self, arrival: Arrival, matched: dict[str, set[int]]) -> None:
        assessments = self._store.assessments
        pairs = [pair for pair in self._pairs(arrival) if pair.target in matched]
        stored = assessments.mentions_by_target(arrival.number) if pairs else {}
        for found in pairs:
            ties = assessments.grounds(found.target, arrival.number)[1] or found.ties
            pair = Pair(arrival, found.target, found.mentions, ties)
            if stored.get(pair.target) != pair.mentions:
                assessments.drop_unlearned(pair.target, arrival.number)
                self._assess(pair)
            self.history.count_for_target(pair)
            matched[pair.target].add(arrival.number)
        if pairs and not stored:
            self.history.words_seen.add(arrival.analysis.hashes)

    def _assess(self, pair: Pair) -> None:
        target = self.stages.watchlist.get(pair.target)
        assert target is not None
        self.stages.discussions.join(pair)
        row = self._extractor.describe(Evidence(pair, target, self.stages))
        number = self._store.assessments.add(
            pair.target,
            pair.arrival.number,
            pair.mentions,
            pair.ties,
            made=self.history.now,
            layout=self._layout,
            features=pack(row),
            no_learning=pair.document.no_learning,
        )
        if number is not None:
            self._unscored[number] = (pair, row)

    def _score(self) -> None:
        if self._unscored:
            pairs, rows = zip(*self._unscored.values(), strict=True)
            scores, grades = self._ranker.grade(np.array(rows))
            self._store.assessments.set_scores(list(self._unscored), scores, grades)
            for pair, grade in zip(pairs, grades, strict=True):
                self._extractor.graded(pair, grade)
            self._unscored.clear()

    def _retrain_if_due(self) -> None:
        outcomes, trained_on = self.position.outcomes, self.position.trained_on
        if outcomes - trained_on > self._method.growth * min(trained_on, _MOST_OUTCOMES):
            # Earlier documents get the ranker of their own time.
            self._score()
            examples = self.labels.examples(self._extractor.names)
            self._ranker = self._method.train(examples, self.settings)
            self._store.state.put("ranker", self._ranker.dump())
            self.position.trained_on = outcomes
