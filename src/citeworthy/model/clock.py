"""The two clocks: the machine's, and the stream's."""

import time
from datetime import UTC, datetime

from msgspec import Struct

from citeworthy.model.records import DAY

BEGINNING = datetime(1, 1, 2, tzinfo=UTC).timestamp()

_LONGEST_STEP = 90 * DAY
# After so many documents with no pause, far less is suspect: a mistyped month, say.
_STEADY, _PAUSE, _LONGEST_STEADY_STEP = 100, 2 * DAY, 14 * DAY


class WallClock:
    """The one place where the time of day is read. A test replaces `now`."""

    def now(self) -> float:
        """The Unix time."""
        return time.time()

    def utc(self) -> datetime:
        """The same as a datetime."""
        return datetime.fromtimestamp(self.now(), UTC)


wall_clock = WallClock()


class Clock(Struct, frozen=True):
    """The latest date among the documents so far, doubtful dates aside.

    `doubted` is the previous document's date, if it lay too far ahead to be believed alone.
    `run` counts the documents since the last pause, as far as that matters.
    """

    now: float = BEGINNING
    doubted: float | None = None
    run: int = 0

    def after(self, claimed: float, horizon: float) -> "Clock":
        """The clock once a document with this date has arrived. It never goes back.

        One mistyped year would make every later document late and every judgment due, so a long
        jump is believed only when the next document bears it out, and none past `horizon` is.
        """
        if claimed > horizon:
            return self
        now, run = self.now, self.run
        if self.doubted is not None and claimed > now + _longest_step(run):
            now, run = min(self.doubted, claimed), 0
        if now > BEGINNING and claimed > now + _longest_step(run):
            return Clock(now, claimed, run)
        return Clock(
            max(now, claimed), None, 0 if claimed > now + _PAUSE else min(run + 1, _STEADY)
        )


def _longest_step(run: int) -> float:
    return _LONGEST_STEADY_STEP if run == _STEADY else _LONGEST_STEP
