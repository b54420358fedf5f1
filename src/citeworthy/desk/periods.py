"""Counts by day, gathered into as many periods as a chart has room for."""

from collections.abc import Sequence
from datetime import date, timedelta

_LENGTHS = (1, 7, 14, 28)
_EPOCH = date(1970, 1, 1)


def gather(
    days: Sequence[tuple[int, ...]], last: int, most: int
) -> list[tuple[date, int, list[int]]]:
    """Each period's first day, length and sums, from rows of a day and its counts, up to `last`.

    Periods are as short as they can be with all the days in `most` of them; older days drop out.
    """
    if not days:
        return []
    last = max(last, days[-1][0])
    span = last - days[0][0] + 1
    length = next((n for n in _LENGTHS if span <= n * most), _LENGTHS[-1])
    sums = [[0] * (len(days[0]) - 1) for _ in range(min(most, -(-span // length)))]
    first = last + 1 - length * len(sums)
    for day, *counts in days:
        if day >= first:
            place = (day - first) // length
            sums[place] = [a + b for a, b in zip(sums[place], counts, strict=True)]
    return [(_EPOCH + timedelta(first + n * length), length, row) for n, row in enumerate(sums)]
