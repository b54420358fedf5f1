"""The watched targets, read from the store when they are first needed."""

from functools import cached_property

from citeworthy.model.records import Target
from citeworthy.model.storage import TargetStore


class Watchlist:
    """Targets by id. Stories that are formed from the stream join it as it runs."""

    def __init__(self, stored: TargetStore) -> None:
        self._stored = stored
        self._formed: dict[str, Target | None] = {}

    @cached_property
    def given(self) -> dict[str, Target]:
        """The targets that the editor added or imported."""
        return {target.id: target for target in self._stored.watched(formed=False)}

    def get(self, target: str) -> Target | None:
        """The watched target with this id, given or formed."""
        if found := self.given.get(target):
            return found
        if target not in self._formed:
            self._formed[target] = self._stored.get(target)
        return self._formed[target]

    def exists(self, target: str, time: float) -> bool:
        """Whether a target is watched, and had begun by a time."""
        found = self.get(target)
        return found is not None and (found.time is None or found.time.timestamp() <= time)

    def put_formed(self, story: Target) -> None:
        """Add or update a story that was formed from the stream."""
        self._stored.put(story)
        self._formed[story.id] = story

    def save(self) -> None:
        """Let go of the formed stories, which would otherwise pile up."""
        self._formed.clear()
