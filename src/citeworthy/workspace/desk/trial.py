"""The history and the ranker as they will be once every judgment so far has been learned.

A stored score knows only what came before it. Here the judgments that the stream has not reached
yet are tried out as well, in memory, so that reading the inbox never waits for a writer.
"""

from math import inf
from zlib import crc32

import msgspec
from msgspec import Struct

from citeworthy.pipeline.labels import LabelQueue
from citeworthy.pipeline.stages import Stages
from citeworthy.ranking.methods import DEFAULT, Ranker
from citeworthy.store import Store
from citeworthy.store.judgments import Outcome, Ready

_SAVED = "inbox ranker"
_GROWTH = 0.05


class _Saved(Struct):
    """A ranker, how many outcomes it knows, and a checksum of those that were only tried out."""

    outcomes: int
    checksum: int
    ranker: bytes


def pending(store: Store) -> list[Ready]:
    """The judgments that are yet to be learned, as they were recorded."""
    return sorted(store.judgments.ready(inf), key=lambda judgment: judgment.number)


class Trial:
    """A context that has been told the pending judgments, and is never saved."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._basis = settings, position = store.state.settings(), store.state.position()
        self.stages = Stages(store, settings, position.clock.now)
        self._labels = LabelQueue(store, self.stages.observers, settings, position)
        self._outcomes: dict[tuple[str, int], Outcome] = {}
        self.judgments: list[Ready] = []

    def brought_up_to_date(self) -> "Trial":
        """This trial with the latest judgments, or a new one if the store has gone another way."""
        store, judgments = self._store, pending(self._store)
        holds = self._basis == (store.state.settings(), store.state.position())
        trial = (
            self if holds and self.judgments == judgments[: len(self.judgments)] else Trial(store)
        )
        for judgment in judgments[len(trial.judgments) :]:
            trial._labels.try_out(judgment, trial._outcomes)
            trial.judgments.append(judgment)
        return trial


def saved_ranker(store: Store) -> bytes | None:
    """The better informed of the engine's ranker and the inbox's own."""
    own = _own_ranker(store)
    return own.ranker if own else store.state.get("ranker", bytes)


def load_ranker(store: Store, saved: bytes | None) -> Ranker:
    """The default method's ranker."""
    return DEFAULT.load(saved, store.state.settings())


def retrain_if_due(store: Store) -> None:
    """Train the inbox's ranker if enough has been judged since. It holds no lock meanwhile."""
    with store.database.reading():
        settings, position, judgments = (
            store.state.settings(),
            store.state.position(),
            pending(store),
        )
        outcomes = position.outcomes + len(judgments)
        checksum = crc32(msgspec.msgpack.encode(judgments)) if judgments else 0
        last = _own_ranker(store) or _Saved(position.trained_on, 0, b"")
        is_same = (last.outcomes, last.checksum) == (outcomes, checksum)
        if is_same or abs(outcomes - last.outcomes) < int(_GROWTH * last.outcomes):
            return
        examples = LabelQueue(store, (), settings, position).examples(ahead=True)
    ranker = DEFAULT.train(examples, settings)
    with store.database.writing():
        if store.state.settings().for_learning == settings.for_learning:
            store.state.put(_SAVED, _Saved(outcomes, checksum, ranker.dump()))


def _own_ranker(store: Store) -> _Saved | None:
    own = store.state.get(_SAVED, _Saved)
    return own if own and own.outcomes >= store.state.position().trained_on else None
