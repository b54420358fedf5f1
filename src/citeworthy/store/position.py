"""Where the engine stands in the stream: all that it keeps besides history and the ranker."""

from datetime import UTC, datetime

from msgspec import Struct

BEGINNING = datetime(1, 1, 2, tzinfo=UTC).timestamp()


class Position(Struct):
    """The stream's clock, the outcomes learned, and how many the ranker was trained on.

    Every uncited candidate assessed before `silent_until` has been counted as a miss. It is None
    until the first citation, since silence means nothing from an editor who has not begun.
    """

    clock: float = BEGINNING
    outcomes: int = 0
    trained_on: int = 0
    silent_until: float | None = None

    @property
    def has_begun(self) -> bool:
        """Whether a document has set the clock."""
        return self.clock > BEGINNING
