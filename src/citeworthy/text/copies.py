"""Telling whether one article is a copy of another, by the runs of words that they share."""

from zlib import crc32

import numpy as np

from citeworthy.text.terms import terms
from citeworthy.text.words import words

# Papers cut wire copy from the end, so the opening is what copies have in common.
_OPENING = 2_000
_RUN = 4
_FEWEST_WORDS = 20
_FINGERPRINTS = 6
_SHARED = 0.75
_LONG_ENOUGH_TO_BE_CUT = 100
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Shingles:
    """The runs of four words in an article's opening. A very short text has none."""

    def __init__(self, title: str, text: str) -> None:
        self._title, self._text = title[:_OPENING], text[:_OPENING]
        found = words(self._text)
        if len(found) < _FEWEST_WORDS:
            found = []
        hashes = np.fromiter(map(crc32, map(str.encode, found)), np.uint64, len(found))
        runs = hashes[_RUN - 1 :] * _MIX
        for offset in range(_RUN - 1):
            runs = (runs + hashes[offset : offset + len(runs)]) * _MIX
        self._runs: set[int] = set((runs >> np.uint64(12)).tolist())

    @property
    def fingerprints(self) -> list[int]:
        """The lowest few hashes. Two copies are all but sure to have one in common."""
        return sorted(self._runs)[:_FINGERPRINTS]

    def repeats(self, other: "Shingles") -> bool:
        """Whether the two are one article, give or take a headline, a byline and some cuts."""
        fewer, more = sorted((len(self._runs), len(other._runs)))
        # A few sentences may be a mere quotation, unless they are all that either has.
        needed = _SHARED * (fewer if fewer >= _LONG_ENOUGH_TO_BE_CUT else more)
        if not fewer or len(self._runs & other._runs) < needed:
            return False
        return self._bears_out(other._title) and other._bears_out(self._title)

    def _bears_out(self, headline: str) -> bool:
        """A paywall's notice or a form has the same text under unrelated headlines."""
        claimed = set(terms(headline))
        return 2 * len(claimed.intersection(terms(f"{self._title} {self._text}"))) >= len(claimed)
