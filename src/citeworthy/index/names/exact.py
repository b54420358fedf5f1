"""The commonest match, settled for many places at once: a name as given, in any case."""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from citeworthy.index.names.hashing import MIXERS, Numbers, bits_for, top_bits
from citeworthy.text.boundaries import Codes, Positions, Spans

WIDTH = 32
NO_NAME = -1

_BEYOND_ASCII = 128
# For each length, what keeps so many bytes of a row.
_MASKS = np.tri(WIDTH + 1, WIDTH, -1, np.uint8) * np.uint8(255)


class ExactMatches:
    """A hash table of short ASCII names. One whose slot is taken is left out."""

    def __init__(self, names: Mapping[int, str]) -> None:
        fitting = {n: text for n, text in names.items() if text.isascii() and len(text) <= WIDTH}
        self._numbers = np.array([NO_NAME, *fitting], np.intp)
        self._lengths = np.array([0, *map(len, fitting.values())], np.intp)
        self._rows = _lowered(np.array(["", *fitting.values()], f"S{WIDTH}").tobytes())
        self._bits = bits_for(len(fitting))
        self._table = np.zeros(2**self._bits, np.min_scalar_type(len(fitting)))
        self._table[self._slots(self._rows)] = np.arange(len(self._rows))

    def numbers(self, codes: Codes, spans: Spans) -> Positions:
        """The number of the name in each span, or `NO_NAME`. The text has `WIDTH` of padding."""
        lengths = spans.ends - spans.starts
        written = sliding_window_view(codes, WIDTH)[spans.starts.clip(max=len(codes) - WIDTH)]
        narrow = np.minimum(written, _BEYOND_ASCII).astype(np.uint8, copy=False)
        rows = _lowered((narrow & _MASKS.take(lengths, axis=0, mode="clip")).tobytes())
        entries = self._table.take(self._slots(rows))
        same = (rows == self._rows.take(entries, axis=0)).all(axis=1)
        return np.where(same & (lengths == self._lengths[entries]), self._numbers[entries], NO_NAME)

    def _slots(self, rows: Numbers) -> Positions:
        return top_bits(rows @ MIXERS, self._bits)


def _lowered(rows: bytes) -> Numbers:
    return np.frombuffer(rows.lower(), np.uint64).reshape(-1, WIDTH // 8)
