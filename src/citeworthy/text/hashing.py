"""A polynomial hash, with which any stretch of a text is hashed in two steps (Rabin and Karp)."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]
Positions = NDArray[np.intp]

BITS = 32

_BASE = 0x9E3779B1
_INVERSE = pow(_BASE, -1, 2**BITS)
_POWERS_KEPT = 2**17


def code_points(text: str) -> Hashes:
    """The number of each character."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def piece_value(piece: str) -> int:
    """What stands for several characters in a row, as its code point stands for one."""
    value = 0
    for character in reversed(piece):
        value = (value * _BASE + ord(character)) % 2**BITS
    return value


def running(
    values: NDArray[np.unsignedinteger], cuts: Positions, lengths: NDArray[np.uint8] | None = None
) -> tuple[Hashes, Hashes]:
    """`sums` and `scales`: from cut i to cut j, the hash is `(sums[j] - sums[i]) * scales[i]`.

    Each value is one character, or as many as `lengths` says. A cut lies before a value.
    """
    if lengths is None:
        size, places = len(values), cuts
        weights = _powers(_BASE, size)[:size]
    else:
        starts = np.cumsum(lengths, dtype=np.intp) - lengths
        size, places = int(starts[-1]) + 1, starts.take(cuts)
        weights = _powers(_BASE, size).take(starts)
    sums = np.zeros(len(values) + 1, np.uint32)
    np.cumsum(values * weights, out=sums[1:])
    # One more factor spreads even a single character over the high bits.
    return sums.take(cuts) * np.uint32(_BASE), _powers(_INVERSE, size).take(places)


def _powers(base: int, count: int) -> Hashes:
    """At least so many powers, from the zeroth on."""
    return _kept_powers(base) if count <= _POWERS_KEPT else _computed_powers(base, count)


@cache
def _kept_powers(base: int) -> Hashes:
    return _computed_powers(base, _POWERS_KEPT)


def _computed_powers(base: int, count: int) -> Hashes:
    factors = np.full(count, base, np.uint32)
    factors[0] = 1
    return np.cumprod(factors, dtype=np.uint32)
