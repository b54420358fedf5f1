"""The words of all the queries, and the code that each token of a text has among them.

Codes follow the alphabet, so a word and a prefix are both a range of codes.
"""

from bisect import bisect_right
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from citeworthy.index.names.hashing import MIXERS, top_bits
from citeworthy.text.boundaries import Positions
from citeworthy.text.folding import fold

UNUSED = 0
"""The code of a token that no query has."""
VERBATIM = "\x01"
"""Begins a token that is not folded, such as a site. No word holds this character."""

_WINDOW = 8
_CACHE_BITS = 18
_MOST_REMEMBERED = 200_000
_MASKS = np.array([2 ** (8 * size) - 1 for size in range(_WINDOW + 1)], np.uint64)
_TAIL_MASKS = np.concatenate([np.zeros(_WINDOW, np.uint64), _MASKS])


class Vocabulary(dict[bytes, int]):
    """The code of each token, worked out when it is first met."""

    def __init__(self, words: Iterable[str]) -> None:
        bounds = {word: _bounds(word) for word in words}
        self._bounds = sorted({bound for pair in bounds.values() for bound in pair})
        codes = {bound: code for code, bound in enumerate(self._bounds, 1)}
        self.ranges = {word: (codes[low], codes[high]) for word, (low, high) in bounds.items()}
        self.size = len(self._bounds) + 1
        edges = np.array(list(self.ranges.values()), np.intp).reshape(-1, 2).T
        opened, closed = (np.bincount(each, minlength=self.size) for each in edges)
        self._is_used = ((opened - closed).cumsum() > 0).tolist()
        # A cache of the tokens of up to two windows, which spares making an object for each.
        self._heads, self._tails = np.zeros((2, 2**_CACHE_BITS), np.uint64)
        self._codes = np.zeros(2**_CACHE_BITS, np.int32)

    def __missing__(self, token: bytes) -> int:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        word = token.decode(errors="replace")
        code = bisect_right(self._bounds, word if word.startswith(VERBATIM) else fold(word))
        code = self[token] = code if self._is_used[code] else UNUSED
        return code

    def encode(self, spaced: bytes) -> tuple[Positions, NDArray[np.int32]]:
        """Where each token of a text starts, and its code. Only spaces part the tokens."""
        data = b"".join([b" ", spaced, b" " * 2 * _WINDOW])
        is_gap = np.frombuffer(data, np.uint8) == ord(" ")
        edges = (is_gap[1:] != is_gap[:-1]).nonzero()[0]
        starts, ends = edges[::2].copy(), edges[1::2]
        lengths = ends - starts
        windows = np.ndarray(len(data) - _WINDOW, "<u8", data, offset=1, strides=(1,))
        heads = windows[starts] & _MASKS.take(lengths, mode="clip")
        tails = windows[_WINDOW:][starts] & _TAIL_MASKS.take(lengths, mode="clip")
        slots = top_bits((heads + tails * MIXERS[1]) * MIXERS[0], _CACHE_BITS)
        codes = self._codes.take(slots)
        is_other = (self._heads.take(slots) != heads) | (self._tails.take(slots) != tails)
        missed = (is_other | (lengths > 2 * _WINDOW)).nonzero()[0]
        spans = zip(starts[missed].tolist(), ends[missed].tolist(), strict=True)
        codes[missed] = [self[spaced[start:end]] for start, end in spans]
        new = missed[lengths[missed] <= 2 * _WINDOW]
        taken, first = np.unique(slots[new], return_index=True)
        for cache, values in ((self._heads, heads), (self._tails, tails), (self._codes, codes)):
            cache[taken] = values[new[first]]
        return starts, codes


def _bounds(word: str) -> tuple[str, str]:
    """The first string that a word or prefix matches, and the first after all that it does."""
    return (word[:-1], word[:-1] + "\U0010ffff") if word.endswith("*") else (word, word + "\0")
