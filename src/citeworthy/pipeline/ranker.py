"""The workspace's one ranker: when it is trained, and where it is kept.

The engine trains it when it has learned enough labels. If pending judgments will make that due, the
inbox trains it ahead of time, without a lock, and the engine takes the result when it gets there.
"""

from collections.abc import Callable
from functools import cached_property
from hashlib import blake2b

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from citeworthy.pipeline.labels import LabelQueue
from citeworthy.ranking.examples import Examples
from citeworthy.ranking.methods import DEFAULT, Method, Ranker
from citeworthy.store import Store
from citeworthy.store.position import Position
from citeworthy.store.state import NEXT_RANKER, RANKER

# However many labels there are, this many times the method's `growth` is enough to retrain.
_MOST_LABELS = 40_000
# Ahead of time, the number of labels is rounded down to so many binary digits: at most 3%.
_DIGITS = 6


class _Next(Struct):
    """A ranker, its count of learned labels and last pending judgment, and their digest."""

    labels: tuple[int, int]
    examples: bytes
    model: bytes


class StoredRanker:
    """The ranker of a store, for one method."""

    def __init__(self, store: Store, method: Method = DEFAULT) -> None:
        self._store = store
        self._method = method

    @cached_property
    def current(self) -> Ranker:
        """The ranker at the engine's place in the stream."""
        return self.load(self._store.state.get(RANKER, bytes))

    def latest(self) -> bytes | None:
        """The saved ranker that knows the most judgments, for `load`."""
        ahead = self._next()
        return ahead.model if ahead else self._store.state.get(RANKER, bytes)

    def load(self, model: bytes | None) -> Ranker:
        """A saved ranker, or the one that serves before any label."""
        return self._method.load(model, self._store.state.settings())

    def is_due(self, position: Position, pending: int = 0) -> bool:
        """Whether the labels have grown enough since the last training."""
        grown = position.outcomes + pending - position.trained_on
        return grown > self._method.growth * min(position.trained_on, _MOST_LABELS)

    def retrain(self, position: Position, examples: Examples) -> None:
        """Replace `current` by a ranker that has learned these examples."""
        state, ahead = self._store.state, self._next()
        if ahead and ahead.examples == _digest(examples):
            self.current = self.load(ahead.model)
        else:
            self.current = self._method.train(examples, state.settings())
        state.put(RANKER, self.current.dump())
        state.drop(NEXT_RANKER)
        position.trained_on = position.outcomes

    def train_ahead(self) -> None:
        """Train the engine's next ranker now, if pending judgments make it due.

        The result depends on the judgments alone, and not on when this was called before.
        """
        store = self._store
        with store.database.reading():
            settings, position, ahead = store.state.settings(), store.state.position(), self._next()
            pending = sorted(judgment.number for judgment in store.judgments.pending())
            if not self.is_due(position, len(pending)):
                return
            taken = _rounded(position.outcomes + len(pending)) - position.outcomes
            labels = (position.outcomes, pending[taken - 1] if taken > 0 else 0)
            if ahead and ahead.labels == labels:
                return
            examples = LabelQueue(store, (), settings, position).examples(pending_until=labels[1])
            still_holds = self._watch()
        digest = _digest(examples)
        is_known = ahead is not None and ahead.examples == digest
        model = ahead.model if ahead and is_known else self._method.train(examples, settings).dump()
        with store.database.writing(keeps_engines=True):
            if still_holds():
                store.state.put(NEXT_RANKER, _Next(labels, digest, model))

    def _watch(self) -> Callable[[], bool]:
        """A test of whether what is read now is still fit to learn from."""
        state, log = self._store.state, self._store.judgments.log

        def basis() -> tuple[object, ...]:
            position = state.position()
            return state.settings().for_learning, position.trained_on, position.rebuilds

        before, last = basis(), log.last_id()
        return lambda: basis() == before and not log.any_withdrawal_after(last)

    def _next(self) -> _Next | None:
        return self._store.state.get(NEXT_RANKER, _Next)


def _rounded(count: int) -> int:
    dropped = max(count.bit_length() - _DIGITS, 0)
    return count >> dropped << dropped


def _digest(examples: Examples) -> bytes:
    digest = blake2b(digest_size=16)
    for part in astuple(examples):
        digest.update(np.asarray(part).tobytes())
    return digest.digest()
