"""What has made the stored scores differ from those that the facts would give."""

from msgspec import Struct

from citeworthy.model.records import Target
from citeworthy.store.state import State

REPAIRS, TARGET_CHANGES = "repairs due", "target changes"
# Repeating each costs a pass over the documents.
_CHANGES_KEPT = 20


class Repairs(Struct):
    """The reasons to read the stream again, each with how often it has arisen.

    `undone` judgments were withdrawn after the engine had learned them. `late` ones came after
    documents that should have known of them. `misdated` documents moved the clock wrongly.
    """

    undone: int = 0
    late: int = 0
    misdated: int = 0

    def __bool__(self) -> bool:
        return bool(self.undone or self.late or self.misdated)


class TargetChange(Struct, frozen=True):
    """Targets as they were `before` and `after` a change, and the last document and event then."""

    after_document: int
    after_event: int
    before: list[Target]
    after: list[Target]


class RepairLog:
    """The repairs that are due, and what a repair needs to repeat the workspace's history."""

    def __init__(self, state: State) -> None:
        self._state = state

    def due(self) -> Repairs:
        """What has arisen since the last rebuild."""
        return self._state.get(REPAIRS, Repairs) or Repairs()

    def note(self, *, undone: int = 0, late: int = 0, misdated: int = 0) -> None:
        """Add reasons for a repair."""
        due = self.due()
        more = Repairs(due.undone + undone, due.late + late, due.misdated + misdated)
        self._state.put(REPAIRS, more)

    def target_changes(self) -> list[TargetChange]:
        """The latest changes that came after some documents, oldest first."""
        return self._state.get(TARGET_CHANGES, list[TargetChange]) or []

    def note_target_change(self, change: TargetChange) -> None:
        """Remember a change. One that is forgotten counts as made before the first document."""
        self._state.put(TARGET_CHANGES, [*self.target_changes(), change][-_CHANGES_KEPT:])
