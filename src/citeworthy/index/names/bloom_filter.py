"""Where in a text any of many names may stand.

An automaton takes a step for each character, through tables that outgrow the processor's cache.
This reads the next eight letters after each word's start as one number, for all the words at once.
A small table tells how long the names that begin so are, and a Bloom filter tries those stretches.
"""

import sys
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from citeworthy.index.names.hashing import MIXERS, Numbers, bits_for, top_bits
from citeworthy.text.boundaries import (
    Bytes,
    Codes,
    Layout,
    Positions,
    Spans,
    as_letters,
    code_points,
)

WINDOW = 8

# A name is looked up by the most of these first letters that it has.
_HEAD_WIDTHS = (1, 2, 3, 5, WINDOW)
# The places in the filter for each name: one that most stretches fail at, and two more.
_PLACES = 3


class BloomFilter:
    """Misses no name, but lets a few other stretches pass."""

    def __init__(self, folded_names: Sequence[str]) -> None:
        lengths = np.fromiter(map(len, folded_names), np.intp)
        ends = lengths.cumsum()
        starts = ends - lengths
        joined = "".join(folded_names) + "\0" * WINDOW
        windows, codes = _windows(as_letters(joined)), code_points(joined)
        self._heads = [
            _Heads(width, windows[starts[chosen]], lengths[chosen])
            for width, wider in pairwise((*_HEAD_WIDTHS, sys.maxsize))
            if (chosen := (width <= lengths) & (lengths < wider)).any()
        ]
        self._bits = bits_for(_PLACES * len(lengths))
        self._filter = np.zeros(2**self._bits, np.bool_)
        keys = _keys(windows, Spans(starts, ends))
        self._filter[self._first_places(keys)] = True
        self._filter[self._further_places(keys, codes[starts], codes[ends - 1])] = True

    def spans(self, layout: Layout) -> Spans:
        """Possible names among the letters, by end and then start.

        The text must end with `WINDOW` letters that are no part of any match.
        """
        windows = _windows(layout.letters)
        starts = layout.begins[: len(windows)].nonzero()[0]
        if 3 * len(starts) > len(windows):
            # As in Chinese. So many are read sooner if each has a place of its own.
            windows = windows.copy()
        openings = windows[starts]
        by_width = (heads.spans(starts, openings) for heads in self._heads)
        spans = Spans(*map(np.concatenate, zip(*by_width, strict=True)))
        spans = spans.only(layout.begins.take(spans.ends, mode="clip").nonzero()[0])
        keys = _keys(windows, spans)
        passed = self._filter.take(self._first_places(keys)).nonzero()[0]
        spans = spans.only(passed)
        places = self._further_places(keys.take(passed), *layout.outer_codes(spans))
        spans = spans.only(np.flatnonzero(self._filter.take(places).all(axis=0)))
        return spans.only(np.argsort(spans.ends * len(layout.letters) + spans.starts))

    def _first_places(self, keys: Numbers) -> Positions:
        return top_bits(keys * MIXERS[0], self._bits)

    def _further_places(self, keys: Numbers, first: Codes, last: Codes) -> Positions:
        """A byte says too little of a Chinese character: here the outer letters count in full."""
        keys = keys + (first.astype(np.uint64) << 21 | last)
        return top_bits(keys * MIXERS[1:_PLACES, np.newaxis], self._bits)


class _Heads:
    """The lengths of some names, by the hash of their first `width` letters."""

    def __init__(self, width: int, openings: Numbers, lengths: Positions) -> None:
        # The letters beyond the width overflow out of the product.
        self._mixer = MIXERS[0] << np.uint64(8 * (WINDOW - width))
        self._bits = min(bits_for(len(lengths)), 8 * width)
        entries = np.sort(self._slots(openings) << 32 | lengths)
        entries = entries[np.diff(entries, prepend=-1) > 0]
        self._lengths = entries & 0xFFFFFFFF
        counts = np.bincount(entries >> 32, minlength=2**self._bits)
        self._counts = counts.astype(np.min_scalar_type(counts.max()))
        self._ends = counts.cumsum().astype(np.min_scalar_type(len(entries)))

    def spans(self, starts: Positions, openings: Numbers) -> Spans:
        """From each start, a span for each length of the names that may open so."""
        slots = self._slots(openings)
        counts = self._counts.take(slots)
        hits = (counts > 0).nonzero()[0]
        counts = counts.take(hits).astype(np.intp)
        entries = (self._ends.take(slots.take(hits)) - counts.cumsum()).repeat(counts)
        entries += np.arange(len(entries))
        starts = starts.take(hits).repeat(counts)
        return Spans(starts, starts + self._lengths.take(entries))

    def _slots(self, openings: Numbers) -> Positions:
        return top_bits(openings * self._mixer, self._bits)


def _windows(letters: Bytes) -> Numbers:
    """The letters from each place on as one number, the first lowest. Nothing is copied."""
    return np.ndarray(len(letters) - WINDOW + 1, "<u8", letters.data, strides=(1,))


def _keys(windows: Numbers, spans: Spans) -> Numbers:
    """A hash of each span's length, and of up to a window of letters at either end."""
    lengths = spans.ends - spans.starts
    widths = np.minimum(lengths, WINDOW)
    keys: Numbers = windows[spans.starts] * MIXERS[1] + windows[spans.ends - widths] * MIXERS[2]
    keys <<= (8 * (WINDOW - widths)).view(np.uint64)
    keys += lengths.view(np.uint64) * MIXERS[0]
    return keys
