"""Turning judgments and silence into labels, each when the stream reaches it."""

from collections.abc import Sequence
from functools import lru_cache
from math import inf

import numpy as np

from citeworthy.candidates.observer import Observer
from citeworthy.candidates.pairs import Arrival, Pair
from citeworthy.model.records import DAY, Settings
from citeworthy.ranking.examples import MOST_EXAMPLES, Examples, level, unpack
from citeworthy.ranking.features import NAMES
from citeworthy.store import Store
from citeworthy.store.judgments import Label, PendingJudgment
from citeworthy.store.passed_over import PassedOver
from citeworthy.store.position import Position


class LabelQueue:
    """Teaches the history in order of time, so that where the stream pauses makes no difference."""

    def __init__(
        self, store: Store, observers: Sequence[Observer], settings: Settings, position: Position
    ) -> None:
        self._store = store
        self._observers = observers
        self._settings = settings
        self._position = position
        self._previewed: set[int] = set()
        self._previewed_labels: dict[tuple[str, int], Label] = {}
        # A document's labels for several targets come together, and share its words.
        self._arrival = lru_cache(maxsize=8)(
            lambda number: Arrival(*store.documents.arrival(number))
        )

    def learn(self, now: float, *, overdue: bool = False) -> None:
        """Take in the judgments that are due before a time, and the silence settled by then."""
        # Since the last time, a document may have been edited or taken back.
        self._arrival.cache_clear()
        for judgment in self._store.judgments.pending(now, overdue=overdue):
            self._settle(judgment.due)
            self._learn_judgment(judgment)
        self._settle(now)

    def idle_until(self) -> float:
        """A time up to which `learn` has nothing to do, unless a judgment is added or released."""
        if self._settings.unjudged == "negative" and self._position.silent_until is not None:
            return -inf
        passed_over = PassedOver(self._store.database.connection)
        return min(self._store.judgments.first_due(), passed_over.first_due())

    def preview(self, judgment: PendingJudgment) -> None:
        """Teach the observers a judgment in memory only. They must never be saved afterwards."""
        stored, key = self._store.judgments, (judgment.target, judgment.document)
        later = stored.overruled_by(judgment)
        if not any(later.values()) and self._previewed.isdisjoint(later):
            earlier = self._previewed_labels.get(key) or stored.label(*key)
            self._previewed.add(judgment.number)
            self._previewed_labels[key] = Label(judgment.grade)
            self._tell(*key, Label(judgment.grade), earlier)

    def examples(self, names: tuple[str, ...] = NAMES, *, pending_until: int = 0) -> Examples:
        """The latest labels, with the features that their pairs had at arrival.

        The pending judgments up to the number `pending_until` count as learned.
        """
        # Citations come sooner than silence, so unsettled days would seem to be all hits.
        settled = self._position.silent_until if self._settings.unjudged == "negative" else None
        before = inf if settled is None else settled
        stored = (
            self._store.judgments.examples(before, MOST_EXAMPLES, pending_until)
            if pending_until
            else self._store.assessments.examples(before, MOST_EXAMPLES)
        )
        rows = unpack(stored, self._store.assessments.layouts(), names)
        return Examples(rows, np.array([level(e.grade) for e in stored], np.int8))

    def _learn_judgment(self, judgment: PendingJudgment) -> None:
        stored = self._store.judgments
        stored.mark_learned(judgment)
        earlier = stored.label(judgment.target, judgment.document)
        if earlier and any(stored.overruled_by(judgment).values()):
            return
        self._teach(judgment.target, judgment.document, Label(judgment.grade), earlier)
        if self._position.silent_until is None and self._settings.is_hit(judgment.grade):
            # An editor who picks from the top of the inbox has not passed over the whole backlog.
            arrived = self._arrival(judgment.document).time
            self._position.silent_until = arrived if judgment.clock is None else judgment.clock

    def _settle(self, now: float) -> None:
        for target, document in PassedOver(self._store.database.connection).take(now):
            self._teach(target, document, Label(), None)
        since, before = self._position.silent_until, now - self._settings.settle_days * DAY
        if self._settings.unjudged == "negative" and since is not None and since < before:
            for target, document in self._store.assessments.unanswered(since, before):
                self._teach(target, document, Label(), None)
            self._position.silent_until = before

    def _teach(self, target: str, document: int, label: Label, earlier: Label | None) -> None:
        self._tell(target, document, label, earlier)
        self._store.judgments.put_label(target, document, label)
        self._position.outcomes += 1

    def _tell(self, target: str, document: int, label: Label, earlier: Label | None) -> None:
        grounds = self._store.assessments.grounds(target, document)
        pair = Pair(self._arrival(document), target, *grounds)
        pair.grade = label.grade
        was_hit = self._settings.is_hit(earlier.grade) if earlier else None
        hit = self._settings.is_hit(label.grade)
        is_new_grade = label.grade is not None and not (earlier and earlier.grade == label.grade)
        for observer in () if pair.document.no_learning else self._observers:
            if hit != was_hit:
                observer.learn(pair, hit, was_hit)
            if is_new_grade:
                observer.learn_grade(pair)
