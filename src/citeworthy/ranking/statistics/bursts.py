"""Kleinberg's burst automaton on counts for each period, run forwards only.

State i expects 2**i times the mean count. Going up a state has a cost and going down is free.
The usual decoding picks a path through the whole series, which looks ahead; this takes the
cheapest state so far.
"""

from collections.abc import Iterable
from itertools import accumulate
from math import log

from msgspec import Struct

STATES = 12
_SCALE = 2.0
# Climbing costs the logarithm of the length of the series, which at first would be nothing.
_PRIOR_PERIODS = 24


class Bursts(Struct, frozen=True, array_like=True):
    """The automaton after `periods` periods. `costs` are those of ending in each state."""

    periods: int = 0
    total: int = 0
    costs: tuple[float, ...] = (0.0,)

    @property
    def level(self) -> int:
        """The cheapest state: 0 is no burst."""
        return self.costs.index(min(self.costs))

    def after(self, count: int, periods: int = 1) -> "Bursts":
        """The automaton after one more period's count, or after several empty periods."""
        seen, total = self.periods + periods, self.total + count
        mean = (total + 1) / (seen + 1)
        climb = log(seen + _PRIOR_PERIODS)
        costs = []
        for state in range(STATES):
            entry = min(cost + climb * max(0, state - old) for old, cost in enumerate(self.costs))
            expected = mean * _SCALE**state * periods
            costs.append(entry + expected - count * log(expected))
        cheapest = min(costs)
        return Bursts(seen, total, tuple(cost - cheapest for cost in costs))


def burst_levels(counts: Iterable[int]) -> list[int]:
    """Each period's level, as it would have been told when the period ended."""
    return [state.level for state in accumulate(counts, Bursts.after, initial=Bursts())][1:]
