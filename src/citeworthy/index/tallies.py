"""How often the editor has cited a target, an author or the like."""

from math import log, nan

from msgspec import Struct

RECENT = 5
# Each label weighs this much less than the next, so a tally spans some hundreds of them.
_FADE = 0.997
_PRIOR_LABELS = 3


class Tally(Struct, array_like=True):
    """Fading counts of labels, and the latest few by document number."""

    judged: float = 0.0
    cited: float = 0.0
    recent: dict[int, bool] = {}

    def add(self, document: int, hit: bool, before: bool | None) -> None:
        """Count a label. `before` is the label that it corrects, if any."""
        if before is None:
            self.judged = self.judged * _FADE + 1
            self.cited = self.cited * _FADE + hit
            # A document that was cited for one target was cited, whatever became of the others.
            self.recent[document] = hit or self.recent.get(document, False)
        else:
            self.cited = min(max(self.cited + hit - before, 0.0), self.judged)
            self.recent[document] = hit
        if len(self.recent) > RECENT:
            del self.recent[min(self.recent)]

    @property
    def recent_share(self) -> float:
        """The share cited among the latest labels."""
        return sum(self.recent.values()) / len(self.recent) if self.recent else nan

    def rate(self, usual: float) -> float:
        """The share cited, drawn towards the `usual` one while labels are few."""
        return (self.cited + _PRIOR_LABELS * usual) / (self.judged + _PRIOR_LABELS)


class Record(Struct, gc=False):
    """The tallies that bear on a pair. A field that the document lacks has none.

    Its `sort` is how it was found, and `match` is that sort for its target.
    """

    sort: Tally
    target: Tally
    match: Tally
    author: Tally | None
    authors_sort: Tally | None
    source: Tally | None
    thread: Tally | None

    @property
    def usual_rate(self) -> float:
        """The share cited among candidates of this sort, for any target."""
        return (self.sort.cited + 1) / (self.sort.judged + 2)

    def lift(self, tally: Tally | None) -> float:
        """How far one tally's share cited is from the usual one, in log-odds."""
        if tally is None:
            return nan
        if not tally.judged:
            return 0.0
        usual = self.usual_rate
        return _log_odds(tally.rate(usual)) - _log_odds(usual)


def _log_odds(rate: float) -> float:
    return log(rate / (1 - rate))
