"""How often a feed has to be polled, and whether it turned over between two polls. No network."""

from collections.abc import Container, Sequence

from msgspec import Struct

from citeworthy.model.records import HOUR, Document

_SHORTEST, _USUAL = 120.0, HOUR
# The dates of fewer entries say little about how fast they come.
_FEWEST_DATES = 5
_RELAXING = 1.25


class Pace(Struct, frozen=True, omit_defaults=True):
    """What the last poll saw, in Unix times: the median and the latest of its entries' dates.

    `hurried` is the interval since the feed was seen to turn over, and 0 once it has calmed down.
    """

    polled: float = 0.0
    median: float = 0.0
    newest: float = 0.0
    dated: int = 0
    hurried: float = 0.0

    def interval(self, now: float) -> float:
        """The seconds until the next poll: about as long as half of the entries last."""
        by_dates = now - self.median if self.dated >= _FEWEST_DATES else _USUAL
        return max(_SHORTEST, min(_USUAL, by_dates, self.hurried or _USUAL))

    def is_continued_by(self, entries: Sequence[Document], known: Container[str]) -> bool:
        """Whether these reach back to the last poll. An old entry may merely be pinned."""
        for entry in entries:
            time = entry.time.timestamp()
            if entry.id in known and (entry.undated or time >= self.median):
                return True
            if not entry.undated and self.median <= time < self.newest:
                return True
        return False

    def after(self, entries: Sequence[Document], known: Container[str], now: float) -> "Pace":
        """The pace after a poll that found these entries."""
        elapsed, hurried = min(now - self.polled, _USUAL), self.hurried * _RELAXING
        if known and entries and not self.is_continued_by(entries, known):
            hurried = max(_SHORTEST, min(elapsed, self.hurried or _USUAL) / 2)
        elif 2 * sum(entry.id not in known for entry in entries) > len(entries):
            hurried = self.hurried
        hurried = hurried if hurried < _USUAL else 0.0
        dates = sorted(min(each.time.timestamp(), now) for each in entries if not each.undated)
        if not dates:
            return Pace(now, self.median, self.newest, self.dated, hurried)
        return Pace(now, dates[len(dates) // 2], dates[-1], len(dates), hurried)
