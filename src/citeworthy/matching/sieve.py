"""Where in a text any of many names may stand.

An automaton takes a step for each character, through tables that outgrow the processor's cache.
This takes a step for each word, and for all the words of a text at once.
"""

from collections.abc import Sequence

import numpy as np

from citeworthy.text.hashing import BITS, Hashes, Positions, letter_values, sums_before

_BEGINS_A_NAME, _IS_A_NAME = 1, 2
# About one slot in eight is filled, up to 64 MB.
_SPARE_BITS, _MOST_BITS = 3, 26


class Sieve:
    """Misses no name, but lets another stretch pass if it has the hash of one."""

    def __init__(self, folded_names: Sequence[str]) -> None:
        lengths = np.fromiter(map(len, folded_names), np.intp)
        ends = np.cumsum(lengths)
        values, opening = letter_values("".join(folded_names))
        sums = sums_before(values)
        bases = sums[ends - lengths] - opening[ends - lengths]
        beginnings = sums[1:] - np.repeat(bases, lengths)

        bits = min(len(values).bit_length() + _SPARE_BITS, _MOST_BITS)
        self._shift = np.uint32(BITS - bits)
        self._longest = int(lengths.max(initial=0))
        self._order = np.argsort(beginnings[ends - 1])
        self._names = beginnings[ends - 1][self._order]
        self._slots = np.zeros(2**bits, np.uint8)
        self._slots[np.delete(beginnings, ends - 1) >> self._shift] = _BEGINS_A_NAME
        self._slots[self._names >> self._shift] |= _IS_A_NAME

    def spans(self, sums: Hashes, bases: Hashes) -> tuple[Positions, Positions, Positions]:
        """Where possible names start and end among the pieces of a `Layout`, by end and start.

        With each comes the index of a name that has its hash.
        """
        starts = np.arange(len(sums) - 1)
        hashes = sums[1:] - bases[:-1]
        found = []
        # Each round makes the stretches that begin some name one word longer.
        for words in range(1, self._longest + 1):
            slots = self._slots.take(hashes >> self._shift)
            hits = (slots >= _IS_A_NAME).nonzero()[0]
            hit_starts = starts.take(hits)
            found.append((hit_starts, hit_starts + words, hashes.take(hits)))
            if words == 1:
                # So many words begin a name that it is quicker to go on with all.
                starts, hashes = starts[:-1], sums[2:] - bases[:-2]
                continue
            starts = starts.compress((slots & _BEGINS_A_NAME).view(np.bool_))
            starts = starts[: starts.searchsorted(len(sums) - words - 1)]
            if not len(starts):
                break
            hashes = sums[words + 1 :].take(starts) - bases.take(starts)

        starts, ends, hashes = map(np.concatenate, zip(*found, strict=True))
        places = self._names.searchsorted(hashes)
        passed = (self._names.take(places, mode="clip") == hashes).nonzero()[0]
        passed = passed[np.argsort(ends[passed] * len(sums) + starts[passed], kind="stable")]
        return starts[passed], ends[passed], self._order[places[passed]]
