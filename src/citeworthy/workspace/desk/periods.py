"""Summing daily counts into the periods of a chart."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import accumulate

_YEAR = 364
_LENGTHS = (1, 7, 14, 28, 91, 182)
_EPOCH = date(1970, 1, 1)
_STRAY_SHARE = 0.02

Day = tuple[int, ...]
"""A day, counted from 1970, and then its counts."""


def gather(
    days: Sequence[Day], today: int, most: int, *, keep_strays: bool = False
) -> list[tuple[date, int, list[int]]]:
    """Each period's first day, length and sums. Periods are as short as `most` of them can be.

    They end `today`, unless most would then be empty. A few days long before the others, which
    are probably misdated, drop out, or with `keep_strays` count in the first period.
    """
    if not days:
        return []
    begins, ends = _first_day(days), days[-1][0]
    last = today if 0 < today - ends <= max(ends - begins, most) else ends
    span = last - begins + 1
    years = -(-span // (_YEAR * most))
    length = next((n for n in _LENGTHS if span <= n * most), years * _YEAR)
    sums = [[0] * (len(days[0]) - 1) for _ in range(-(-span // length))]
    first = last + 1 - length * len(sums)
    for day, *counts in days:
        if day >= first or keep_strays:
            place = max(0, day - first) // length
            sums[place] = [a + b for a, b in zip(sums[place], counts, strict=True)]
    return [(_EPOCH + timedelta(first + n * length), length, row) for n, row in enumerate(sums)]


def _first_day(days: Sequence[Day]) -> int:
    # A missing date is often written as the first of 1970, or of the year 1.
    dated = [each for each in days if each[0] > 0] or days[-1:]
    totals = list(accumulate(sum(counts) for _, *counts in dated))
    few = _STRAY_SHARE * totals[-1]
    bulk = next(each[0] for each, total in zip(dated, totals, strict=True) if total >= few)
    reach = max(dated[-1][0] - bulk, _YEAR)
    return next(day for day, *_ in dated if day >= bulk - reach)
