"""Where the engine stands in the stream: all that it keeps besides history and the ranker."""

from msgspec import Struct

from citeworthy.model.clock import Clock


class Position(Struct):
    """The stream's clock, the outcomes learned, and how many the ranker was trained on.

    Uncited candidates assessed before `silent_until` are done with. It is None until the first
    citation, since silence means nothing from an editor who has not begun.
    """

    clock: Clock = Clock()
    outcomes: int = 0
    trained_on: int = 0
    silent_until: float | None = None
    rebuilds: int = 0
