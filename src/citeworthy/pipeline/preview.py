"""The statistics as they will be once the engine has learned every judgment so far.

A stored score knows only what came before it. The inbox also heeds the judgments that the stream
has not reached, in memory, so that reading never waits for a writer and undoing them costs nothing.
"""

from citeworthy.pipeline.labels import LabelQueue
from citeworthy.pipeline.stages import Stages
from citeworthy.store import Store
from citeworthy.store.judgments import PendingJudgment


class Preview:
    """Statistics that have been told the pending judgments, and are never saved."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._basis = _basis(store)
        settings, position = store.state.settings(), store.state.position()
        self.stages = Stages(store, settings, position.clock.now)
        self._labels = LabelQueue(store, self.stages.observers, settings, position)
        self.judgments: list[PendingJudgment] = []

    def updated(self) -> "Preview":
        """This preview with the latest judgments, or a new one if the store has changed."""
        store = self._store
        # Imported ones keep the engine's order. The editor's follow, so that a new one comes last.
        judgments = sorted(
            store.judgments.pending(), key=lambda each: 0 if each.clock is None else each.number
        )
        holds = self._basis == _basis(store) and self.judgments == judgments[: len(self.judgments)]
        preview = self if holds else Preview(store)
        for judgment in judgments[len(preview.judgments) :]:
            preview._labels.preview(judgment)
            preview.judgments.append(judgment)
        return preview


def _basis(store: Store) -> tuple[object, ...]:
    return store.state.settings(), store.state.position(), store.database.engine_changes
