"""The two clocks: the machine's, and the stream's."""

import time
from datetime import UTC, datetime

from msgspec import Struct

from citeworthy.model.records import DAY

BEGINNING = datetime(1, 1, 2, tzinfo=UTC).timestamp()

_LONGEST_STEP = 90 * DAY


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
    """

    now: float = BEGINNING
    doubted: float | None = None

    def after(self, claimed: float, horizon: float) -> "Clock":
        """The clock once a document with this date has arrived. It never goes back.

        One mistyped year would make every later document late and every judgment due, so a long
        jump is believed only when the next document bears it out, and none past `horizon` is.
        """
        if claimed > horizon:
            return self
        now = self.now
        if self.doubted is not None and claimed > now + _LONGEST_STEP:
            now = min(self.doubted, claimed)
        if now > BEGINNING and claimed > now + _LONGEST_STEP:
            return Clock(now, doubted=claimed)
        return Clock(max(now, claimed))
