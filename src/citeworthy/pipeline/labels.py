"""Turning judgments and silence into outcomes, each when the stream reaches it."""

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
from citeworthy.store.judgments import Outcome, Ready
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
        # A document's outcomes for several targets come together, and share its words.
        self._arrival = lru_cache(maxsize=8)(
            lambda number: Arrival(*store.documents.arrival(number))
        )

    def learn(self, judged_before: float, silent_before: float) -> None:
        """Take in the judgments due before one time, and the silence settled before another."""
        # Since the last time, a document may have been edited or taken back.
        self._arrival.cache_clear()
        for judgment in self._store.judgments.ready(judged_before):
            self._settle(min(judgment.due, silent_before))
            self._heed(judgment)
        self._settle(silent_before)

    def try_out(self, judgment: Ready, tried: dict[tuple[str, int], Outcome]) -> None:
        """Teach the observers a judgment without writing to the store; `tried` stands in for it."""
        key = (judgment.target, judgment.document)
        earlier = tried.get(key) or self._store.judgments.outcome(*key)
        if not _overrules(earlier, judgment):
            tried[key] = Outcome(judgment.grade, judgment.made)
            self._tell(*key, tried[key], earlier)

    def examples(self, names: tuple[str, ...] = NAMES, *, ahead: bool = False) -> Examples:
        """The latest outcomes, with the features that their pairs had at arrival.

        `ahead` takes in the judgments that the stream has not reached yet.
        """
        # Citations come sooner than silence, so unsettled days would seem to be all hits.
        settled = self._position.silent_until if self._settings.unjudged == "negative" else None
        table = self._store.judgments if ahead else self._store.assessments
        stored = table.examples(inf if settled is None else settled, MOST_EXAMPLES)
        rows = unpack(stored, self._store.assessments.layouts(), names)
        return Examples(rows, np.array([level(e.grade) for e in stored], np.int8))

    def _heed(self, judgment: Ready) -> None:
        self._store.judgments.mark_learned(judgment)
        earlier = self._store.judgments.outcome(judgment.target, judgment.document)
        if _overrules(earlier, judgment):
            return
        outcome = Outcome(judgment.grade, judgment.made)
        self._teach(judgment.target, judgment.document, outcome, earlier)
        if self._position.silent_until is None and self._settings.is_hit(judgment.grade):
            # An editor who picks from the top of the inbox has not passed over the whole backlog.
            arrived = self._arrival(judgment.document).time
            self._position.silent_until = arrived if judgment.clock is None else judgment.clock

    def _settle(self, now: float) -> None:
        for target, document in PassedOver(self._store.database.connection).take(now):
            self._teach(target, document, Outcome(), None)
        since, before = self._position.silent_until, now - self._settings.settle_days * DAY
        if self._settings.unjudged == "negative" and since is not None and since < before:
            for target, document in self._store.assessments.unanswered(since, before):
                self._teach(target, document, Outcome(), None)
            self._position.silent_until = before

    def _teach(self, target: str, document: int, outcome: Outcome, earlier: Outcome | None) -> None:
        self._tell(target, document, outcome, earlier)
        self._store.judgments.put_outcome(target, document, outcome)
        self._position.outcomes += 1

    def _tell(self, target: str, document: int, outcome: Outcome, earlier: Outcome | None) -> None:
        grounds = self._store.assessments.grounds(target, document)
        pair = Pair(self._arrival(document), target, *grounds)
        pair.grade = outcome.grade
        was_hit = self._settings.is_hit(earlier.grade) if earlier else None
        hit = self._settings.is_hit(outcome.grade)
        if hit != was_hit and not pair.document.no_learning:
            for observer in self._observers:
                observer.learn(pair, hit, was_hit)


def _overrules(earlier: Outcome | None, judgment: Ready) -> bool:
    return earlier is not None and earlier.made is not None and earlier.made > judgment.made
