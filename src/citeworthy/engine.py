"""The stream loop, the same for live use and replay.

For each document in turn: learn what was known before it, describe its candidates, then count it
in the history. Only matching and scoring are done in bulk, and neither depends on the batch.
The engine reads no file and no clock; its caller owns the store and its transactions.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate, starmap

import numpy as np

from citeworthy.batching import batches
from citeworthy.features import NAMES, Matrix, describe
from citeworthy.features.evidence import Evidence
from citeworthy.grading.examples import pack
from citeworthy.grading.methods import Method, Ranker
from citeworthy.history.history import History
from citeworthy.history.pairs import Arrival, Pair
from citeworthy.lessons import Lessons
from citeworthy.matching.candidates import CandidateFinder
from citeworthy.records import DAY, Document, Target
from citeworthy.store import Store

# Retraining after each such share of new outcomes costs a fixed multiple of the last training.
_GROWTH = 0.12
_LONGEST_WAIT = 5_000


class Engine:
    """Grades documents as they arrive. After a failed transaction, make a new one."""

    def __init__(self, store: Store, method: Method) -> None:
        self._store = store
        self.settings = store.state.settings()
        self._method = method
        self.position = store.state.position()
        self.history = History(store.history, self.position.clock.now)
        self.lessons = Lessons(store, self.history, self.settings, self.position)
        self._layout = store.assessments.layout(NAMES)
        self._unscored: dict[int, Matrix] = {}

    @cached_property
    def _finder(self) -> CandidateFinder:
        return CandidateFinder(self._store.targets.watched())

    @cached_property
    def _ranker(self) -> Ranker:
        return self._method.load(self._store.state.get("ranker", bytes), self.settings)

    def read(self, documents: Sequence[Document], horizon: float) -> int:
        """Take in new documents, and tell how many had a date over a day from their arrival."""
        dates = [document.time.timestamp() for document in documents]
        ticks = accumulate(
            dates, lambda c, date: c.after(date, horizon), initial=self.position.clock
        )
        clocks = list(ticks)[1:]
        found = self._finder.find(documents, [clock.now for clock in clocks])
        for document, clock, candidates in zip(documents, clocks, found, strict=True):
            self.lessons.learn(clock.now, clock.now)
            self.position.clock, self.history.now = clock, clock.now
            arrival = Arrival(self._store.documents.add(document, clock.now), clock.now, document)
            self.history.place(arrival)
            if candidates:
                arrival.candidates = candidates
                pairs = [Pair(arrival, *candidate) for candidate in candidates.items()]
                self._retrain_if_due()
                for pair in pairs:
                    self._assess(pair)
                self.history.see(arrival, pairs)
            self._store.judgments.release(document.id)
        self._save()
        return sum(abs(date - clock.now) > DAY for date, clock in zip(dates, clocks, strict=True))

    def rematch(self, changed: Sequence[Target], advance: Callable[[int], None]) -> None:
        """Match the kept documents again after targets changed; assess new matches as of now."""
        targets = self._finder.affected_by(changed)
        if not targets:
            return
        matched: dict[str, set[int]] = {target: set() for target in targets}
        for target in targets:
            self.history.forget_activity(target)
        arrivals = starmap(Arrival, self._store.documents.arrivals())
        for batch in batches(arrivals, weigh=lambda a: len(a.document.text)):
            self._rematch(batch, matched)
            advance(len(batch))
        for target, documents in matched.items():
            self._store.assessments.drop_unmatched(target, documents)
        self._save()

    def catch_up(self) -> None:
        """Learn what is overdue, without waiting for the next document."""
        outcomes = self.position.outcomes
        self.lessons.learn(self.history.now, self.history.now)
        if self.position.outcomes > outcomes:
            self._save()

    def _save(self) -> None:
        """Leave in the store all that a new engine needs to go on from here."""
        self._score()
        self.history.save()
        self._store.history.sweep(self.history.now)
        self._store.state.put("position", self.position)

    def _rematch(self, arrivals: list[Arrival], matched: dict[str, set[int]]) -> None:
        found = self._finder.find([a.document for a in arrivals], [a.time for a in arrivals])
        for arrival, candidates in zip(arrivals, found, strict=True):
            arrival.candidates = candidates
            pairs = [Pair(arrival, *each) for each in candidates.items() if each[0] in matched]
            stored = self._store.assessments.mentions_by_target(arrival.number) if pairs else {}
            for pair in pairs:
                if stored.get(pair.target) != pair.mentions:
                    self._store.assessments.drop_unlearned(pair.target, arrival.number)
                    self._assess(pair)
                self.history.count_for_target(pair)
                matched[pair.target].add(arrival.number)
            if pairs and not stored:
                self.history.words_seen.add(arrival.wording.hashes)
        self._score()

    def _assess(self, pair: Pair) -> None:
        row = describe(Evidence(pair, self._finder.targets[pair.target], self.history))
        number = self._store.assessments.add(
            pair.target,
            pair.arrival.number,
            pair.mentions,
            made=self.history.now,
            layout=self._layout,
            features=pack(row),
        )
        if number is not None:
            self._unscored[number] = row

    def _score(self) -> None:
        if self._unscored:
            scores, grades = self._ranker.grade(np.array(list(self._unscored.values())))
            self._store.assessments.set_scores(zip(scores, grades, self._unscored, strict=True))
            self._unscored.clear()

    def _retrain_if_due(self) -> None:
        outcomes, trained_on = self.position.outcomes, self.position.trained_on
        if outcomes - trained_on > min(_GROWTH * trained_on, _LONGEST_WAIT):
            # Earlier documents get the ranker of their own time.
            self._score()
            self._ranker = self._method.train(self.lessons.examples(), self.settings)
            self._store.state.put("ranker", self._ranker.dump())
            self.position.trained_on = outcomes
