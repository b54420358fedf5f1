"""How often something has come up lately."""

from math import exp

from msgspec import Struct

from citeworthy.model.records import DAY

MONTH = 30 * DAY


class Activity(Struct, array_like=True):
    """Counts of documents that fade over about a day, and about a month."""

    last: float | None = None
    daily: float = 0.0
    monthly: float = 0.0
    monthly_named: float = 0.0

    def at(self, now: float) -> "Activity":
        """The counts as they have faded by `now`."""
        if self.last is None:
            return Activity()
        elapsed = max(0.0, now - self.last)
        slow = exp(-elapsed / MONTH)
        daily = self.daily * exp(-elapsed / DAY)
        return Activity(self.last, daily, self.monthly * slow, self.monthly_named * slow)

    def plus_one(self, now: float, *, named: bool = True) -> "Activity":
        """The counts after one more document. It is `named` unless only a guess matched."""
        faded = self.at(now)
        return Activity(now, faded.daily + 1, faded.monthly + 1, faded.monthly_named + named)
