"""A hash of folded text that takes one subtraction for any stretch.

It is the sum of a random number for each letter, and of another for the first. So it does not
matter where spaces fall, or how many letters a character folds to. Anagrams may share a hash.
"""

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]
Positions = NDArray[np.intp]

BITS = 32


def code_points(text: str) -> Positions:
    """The number of each character."""
    if text.isascii():
        return np.frombuffer(text.encode(), np.uint8).astype(np.intp)
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.intp)


def letter_values(folded: str) -> tuple[Hashes, Hashes]:
    """What each letter adds to a hash, and what more it adds if it is the first."""
    # The mixing step of SplitMix64.
    mixed = code_points(folded).astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    mixed ^= mixed >> np.uint64(31)
    return mixed.astype(np.uint32), (mixed >> np.uint64(BITS)).astype(np.uint32)


def sums_before(values: Hashes) -> Hashes:
    """The sum of the values before each, and then that of all."""
    sums = np.empty(len(values) + 1, np.uint32)
    sums[0] = 0
    np.cumsum(values, out=sums[1:])
    return sums
