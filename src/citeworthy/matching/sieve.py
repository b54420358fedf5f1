"""Where in a text any of many names may stand.

An automaton takes a step for each character, through tables that outgrow the processor's cache.
This takes a step for each word, and for all the words of a text at once.
"""

from collections.abc import Sequence

import numpy as np

from citeworthy.text.hashing import BITS, Hashes, Positions, code_points, running

_BEGINS_A_NAME, _IS_A_NAME = 1, 2
# About one slot in eight is filled, up to 64 MB.
_SPARE_BITS, _MOST_BITS = 3, 26


class Sieve:
    """Misses no name, but lets another stretch pass if it has the hash of one."""

    def __init__(self, folded_names: Sequence[str]) -> None:
        lengths = np.fromiter(map(len, folded_names), np.intp)
        ends = np.cumsum(lengths)
        codes = code_points("".join(folded_names) + " ")
        sums, scales = running(codes, np.arange(len(codes)))
        starts = np.repeat(ends - lengths, lengths)
        beginnings = (sums[1:] - sums[starts]) * scales[starts]

        bits = min(len(codes).bit_length() + _SPARE_BITS, _MOST_BITS)
        self._shift = np.uint32(BITS - bits)
        self._longest = int(lengths.max())
        self._names = np.sort(beginnings[ends - 1])
        self._slots = np.zeros(2**bits, np.uint8)
        self._slots[np.delete(beginnings, ends - 1) >> self._shift] = _BEGINS_A_NAME
        self._slots[self._names >> self._shift] |= _IS_A_NAME

    def spans(self, sums: Hashes, scales: Hashes) -> tuple[Positions, Positions]:
        """The cuts at which each possible name starts and ends, by end and then by start."""
        hashes = (sums[1:] - sums[:-1]) * scales[:-1]
        starts = np.arange(len(hashes))
        found = []
        # Each round makes the stretches that begin some name one word longer.
        for words in range(1, self._longest + 1):
            slots = self._slots.take(hashes >> self._shift)
            hits = (slots >= _IS_A_NAME).nonzero()[0]
            hit_starts = starts.take(hits)
            found.append((hit_starts, hit_starts + words, hashes.take(hits)))
            starts = starts.compress((slots & _BEGINS_A_NAME).view(np.bool_))
            starts = starts[: starts.searchsorted(len(sums) - words - 1)]
            if not len(starts):
                break
            hashes = (sums[words + 1 :].take(starts) - sums.take(starts)) * scales.take(starts)

        starts, ends, hashes = map(np.concatenate, zip(*found, strict=True))
        is_name = self._names.take(self._names.searchsorted(hashes), mode="clip") == hashes
        starts, ends = starts[is_name], ends[is_name]
        order = np.lexsort((starts, ends))
        return starts[order], ends[order]
