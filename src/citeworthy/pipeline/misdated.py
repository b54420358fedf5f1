"""Finding, with hindsight, the documents whose mistyped dates moved the stream's clock.

The clock never goes back, so a date that is too late holds it until the stream gets there. The
documents that follow give the mistake away: they go on from where the stream was.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise, takewhile
from math import inf

from citeworthy.model.records import DAY
from citeworthy.store.documents import Timed

# Zones, and feeds that are read in turn, explain this much disorder.
_SLACK = 2 * DAY
_MOST_IN_A_ROW = 3
_WITNESSES = 6
WINDOW = _MOST_IN_A_ROW + _WITNESSES
"""A document's date is judged by so many documents, its own included."""


def corrected_arrivals(
    documents: Iterable[Timed], today: float, start: float = -inf
) -> Iterator[tuple[int, float]]:
    """The number and right time of arrival of each document that came under a wrong clock.

    `start` is the clock before the first of them. A date near `today` can hold nothing up.
    """
    rest = iter(documents)
    window = list(islice(rest, WINDOW))
    # `now` runs as the clock should have, while the stored one stands at `wrong`.
    now, wrong = start, -inf
    while window:
        number, arrival, dated = window[0]
        moved = arrival if arrival > wrong else dated if dated <= wrong else now
        if now + _SLACK < moved < today - _SLACK and (dates := _witnesses(window, now, moved)):
            wrong = max(wrong, arrival)
            if now == -inf or dated == dates[0]:
                now = max(now, dates[0])
        else:
            now = max(now, moved)
        if now < arrival:
            yield number, now
        window = [*window[1:], *islice(rest, 1)]


def _witnesses(window: Sequence[Timed], before: float, jump: float) -> list[float]:
    """The dates that show the stream going on from `before` a jump of the clock, if it does."""
    run = len(list(takewhile(lambda each: each.dated >= jump - _SLACK, window)))
    # Nothing came before the first few, which may as well be today's news ahead of an archive.
    if run > (1 if before == -inf else _MOST_IN_A_ROW):
        return []
    following = window[run : run + _WITNESSES]
    dates = [each.dated for each in following if before - _SLACK <= each.dated < jump - _SLACK]
    if len(dates) <= max(run, len(following) / 2):
        return []
    # A list that runs from the newest to the oldest has no typing mistake.
    falls = sum(later < earlier - _SLACK for earlier, later in pairwise(dates))
    is_in_order = falls == 0 or (falls == 1 and before > -inf and len(dates) == _WITNESSES)
    return dates if is_in_order and dates[-1] >= dates[0] else []
