"""Hash tables as arrays: multiply a number by an odd one, and keep the top bits."""

import numpy as np
from numpy.typing import NDArray

from citeworthy.text.boundaries import Positions

Numbers = NDArray[np.uint64]

MIXERS = np.array(
    [0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0xD6E8FEB86659FD93], np.uint64
)

_SPARE_BITS, _FEWEST_BITS = 4, 16


def bits_for(entries: int) -> int:
    """The size of a table in which few slots are taken."""
    return max(entries.bit_length() + _SPARE_BITS, _FEWEST_BITS)


def top_bits(products: Numbers, bits: int) -> Positions:
    """The slots of some products, which are overwritten."""
    products >>= np.uint64(64 - bits)
    return products.view(np.intp)
