"""The stream loop, the same for live use and replay.

For each document in turn: learn what was known before it, describe its candidates, then count it
in the history. Matching, analysis, scoring and storing are in bulk, and none depends on the batch.
The engine reads no file and no clock; its caller owns the store and its transactions.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import starmap
from math import inf

import numpy as np

from citeworthy.candidates.pairs import BY_QUERY, Arrival, Pair
from citeworthy.model.batching import batches
from citeworthy.model.clock import Clock
from citeworthy.model.records import DAY, Document, Follow, Like, Target
from citeworthy.pipeline.labels import LabelQueue
from citeworthy.pipeline.pages import PageComparer
from citeworthy.pipeline.preparation import Preparer
from citeworthy.pipeline.ranker import StoredRanker
from citeworthy.pipeline.stages import Stages
from citeworthy.pipeline.stories.tracker import StoryTracker
from citeworthy.ranking.examples import pack
from citeworthy.ranking.features import Matrix
from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.methods import Method
from citeworthy.store import Store


class Engine:
    """Grades documents as they arrive. `Intake.engine` makes one, and knows when it is outdated."""

    def __init__(self, store: Store, method: Method, preparer: Preparer | None = None) -> None:
        self._store = store
        self.settings = store.state.settings()
        self._ranker = StoredRanker(store, method)
        self.position = store.state.position()
        self.stages = Stages(store, self.settings, self.position.clock.now)
        self.history = self.stages.history
        self._extractor = method.extractor(store.history, self.stages)
        self._observers = [*self.stages.observers, self._extractor]
        self.labels = LabelQueue(store, self._observers, self.settings, self.position)
        self._layout = store.assessments.layout(self._extractor.names)
        self._unscored: list[tuple[Pair, Matrix]] = []
        self._pages = PageComparer(store)
        self._offered = preparer
        self._idle_until = -inf

    @cached_property
    def preparer(self) -> Preparer:
        """The one that the caller prepares documents with, unless the targets have changed."""
        targets = list(self.stages.watchlist.given.values())
        if self._offered and self._offered.targets == targets:
            return self._offered
        return Preparer(targets)

    def read_at(self, events: Sequence[Document | Follow | Like], clocks: Sequence[Clock]) -> None:
        """Take in events, each document with the clock as it stood at its arrival."""
        documents = [event for event in events if isinstance(event, Document)]
        arrivals = [Arrival(0, c.now, d) for c, d in zip(clocks, documents, strict=True)]
        self.preparer.fill(arrivals)
        for observer in self._observers:
            observer.preview(arrivals)
        steps = zip(clocks, arrivals, strict=True)
        judged = self._store.judgments.judged_among([document.id for document in documents])
        self._idle_until = self.labels.idle_until()
        with self._store.assessments.buffering():
            for event in events:
                if not isinstance(event, Document):
                    self._store.graph.add(event)
                    continue
                self._take(*next(steps))
                if event.id in judged:
                    self._store.judgments.release(event.id)
                    self._idle_until = self.labels.idle_until()
            self._save()

    def names_a_target(self, document: Document) -> bool:
        """Whether a document has a target's given name, matches its query or belongs to it."""
        arrival = Arrival(0, self.history.now, document)
        self.preparer.match([arrival])
        return any(
            not each or not all(mention.weak for mention in each)
            for target, each in arrival.candidates.items()
            if self._admits(target, arrival)
        )

    def revise(self, arrival: Arrival) -> None:
        """Match a document again once its edited text is stored; assess new matches as of now."""
        assessments = self._store.assessments
        self.preparer.match([arrival])
        for target in assessments.mentions_by_target(arrival.number):
            _, ties = assessments.grounds(target, arrival.number)
            if ties and BY_QUERY not in ties and self.stages.watchlist.get(target):
                arrival.ties[target] = ties
            assessments.drop_unlearned(target, arrival.number)
            assessments.clear_mentions(target, arrival.number)
        self._assess(self._pairs(arrival))
        self._save()

    def forget(self, arrivals: Iterable[Arrival]) -> None:
        """Drop what rests on the text of documents that were taken back. Judgments stay."""
        for arrival in arrivals:
            for observer in self._observers:
                observer.forget(arrival)
            for target in self._store.assessments.mentions_by_target(arrival.number):
                self._store.assessments.drop_unlearned(target, arrival.number)
                self._store.assessments.clear_mentions(target, arrival.number)
                self._store.assessments.clear_details(target, arrival.number)
        self._save()

    def rematch(self, changed: Sequence[Target], advance: Callable[[int], None]) -> None:
        """Match the kept documents again after targets changed; assess new matches as of now."""
        targets = self.preparer.finder.affected_by(changed)
        if not targets:
            return
        matched: dict[str, set[int]] = {target: set() for target in targets}
        queried = {target.id for target in changed if target.query}
        kept = self._store.documents.count()
        for observer in self._observers:
            observer.begin_rematch(targets, kept)
        arrivals = starmap(Arrival, self._store.documents.arrivals())
        for batch in batches(arrivals, weigh=lambda a: len(a.document.text)):
            self.preparer.match(batch)
            for arrival in batch:
                for observer in self._observers:
                    observer.revisit(arrival, matched.keys())
                self._rematch(arrival, matched, queried)
                self._assess_latecomers()
            self._score()
            advance(len(batch))
        for target, documents in matched.items():
            self._store.assessments.drop_unmatched(target, documents)
        self._save()

    @contextmanager
    def regrouping(self) -> Iterator[StoryTracker]:
        """The tracker, to merge or split stories with. What they gain is assessed as of now."""
        yield self.stages.stories
        self._assess_latecomers()
        self._save()

    def catch_up(self) -> None:
        """Learn what is overdue, without waiting for the next document."""
        outcomes = self.position.outcomes
        self.labels.learn(self.history.now, overdue=True)
        if self.position.outcomes > outcomes:
            self._save()

    def _admits(self, target: str, arrival: Arrival) -> bool:
        return self.preparer.queries.admits(target, arrival.query_hits)

    def _take(self, clock: Clock, arrival: Arrival) -> None:
        if self._extractor.hears_grades and clock.now // DAY != self.history.now // DAY:
            self._score()
        if clock.now > self._idle_until:
            self.labels.learn(clock.now)
            self._idle_until = self.labels.idle_until()
        self.position.clock, self.history.now = clock, clock.now
        arrival.number = self._store.documents.add(arrival.document, clock.now)
        for observer in self._observers:
            observer.place(arrival)
        if pairs := self._pairs(arrival):
            self._retrain_if_due()
            self._assess(pairs, is_new=True)
        for observer in self._observers:
            observer.see(arrival, pairs)
        self._assess_latecomers()

    def _assess_latecomers(self) -> None:
        for observer in self._observers:
            for pair in observer.latecomers():
                self._assess([pair])

    def _pairs(self, arrival: Arrival) -> list[Pair]:
        if arrival.document.repost_of or arrival.document.deleted:
            return []
        pairs = [
            Pair(arrival, target, arrival.candidates.get(target, []), arrival.ties.get(target, []))
            for target in sorted({*arrival.candidates, *arrival.ties})
            if self._admits(target, arrival)
        ]
        for observer in self._observers:
            pairs = observer.select(pairs)
        return pairs

    def _save(self) -> None:
        """Leave in the store all that a new engine needs to go on from here."""
        self._score()
        for observer in self._observers:
            observer.save()
        self.stages.watchlist.save()
        self._store.history.sweep(self.history.now)
        self._store.state.put("position", self.position)

    def _rematch(self, arrival: Arrival, matched: dict[str, set[int]], queried: set[str]) -> None:
        """`queried` are the changed targets that have a query, or had one."""
        assessments = self._store.assessments
        # A query also shuts out what came by a tie that is not found again, such as a hashtag.
        for target in assessments.mentions_by_target(arrival.number) if queried else ():
            if target in queried and not self._admits(target, arrival):
                assessments.drop_unlearned(target, arrival.number)
        pairs = []
        for found in self._pairs(arrival):
            if found.target in matched:
                _, ties = assessments.grounds(found.target, arrival.number)
                if not ties or BY_QUERY in (*ties, *found.ties):
                    ties = list(found.ties)
                pairs.append(Pair(arrival, found.target, found.mentions, ties))
        if not pairs:
            return
        stored = assessments.mentions_by_target(arrival.number)
        changed = [p for p in pairs if p.target in queried or stored.get(p.target) != p.mentions]
        for pair in changed:
            assessments.drop_unlearned(pair.target, arrival.number)
        self._assess(changed)
        for pair in pairs:
            matched[pair.target].add(arrival.number)
        for observer in self._observers:
            observer.see_again(arrival, pairs, is_first=not stored)

    def _assess(self, pairs: Sequence[Pair], *, is_new: bool = False) -> None:
        """Describe and keep some pairs of one document. They are scored later, with others."""
        assessments = self._store.assessments
        for observer in self._observers:
            observer.join(pairs)
        for pair in pairs:
            target = self.stages.watchlist.get(pair.target)
            assert target is not None
            row = self._extractor.describe(Evidence(pair, target, self.stages))
            if assessments.add(
                pair.target,
                pair.arrival.number,
                pair.mentions,
                pair.ties,
                made=self.history.now,
                layout=self._layout,
                no_learning=pair.document.no_learning,
                is_new=is_new,
            ):
                self._unscored.append((pair, row))
            # The next post may be linked to the story through this one, by a query on the table.
            if target.kind == "story":
                assessments.flush()

    def _score(self) -> None:
        if self._unscored:
            pairs, rows = zip(*self._unscored, strict=True)
            matrix = np.concatenate(rows).reshape(len(rows), -1)
            scores, grades = self._ranker.current.grade(matrix)
            if with_page := self._store.pages.versioned_targets():
                for place, pair in enumerate(pairs):
                    if pair.target in with_page and (
                        target := self.stages.watchlist.get(pair.target)
                    ):
                        answer = self._pages.regrade(pair, target, scores[place], grades[place])
                        scores[place], grades[place] = answer
            self._store.assessments.set_scores(
                [(pair.arrival.number, pair.target) for pair in pairs],
                list(zip(pack(matrix), scores, grades, strict=True)),
            )
            if self._extractor.hears_grades:
                for pair, grade in zip(pairs, grades, strict=True):
                    self._extractor.graded(pair, grade)
            self._unscored.clear()

    def _retrain_if_due(self) -> None:
        if self._ranker.is_due(self.position):
            # Earlier documents get the ranker of their own time.
            self._score()
            self._ranker.retrain(self.position, self.labels.examples(self._extractor.names))
