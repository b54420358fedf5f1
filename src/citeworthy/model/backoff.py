"""Exponential backoff, for everything that is tried again."""

_MOST_DOUBLINGS = 40


def backoff(failures: int, first: float, longest: float) -> float:
    """The seconds to wait after so many failures in a row: `first`, doubling up to `longest`."""
    return min(first * 2.0 ** min(max(failures - 1, 0), _MOST_DOUBLINGS), longest)
