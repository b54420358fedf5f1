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
_OWN_HEADLINE, _OTHER_HEADLINE = 0.8, 0.5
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

    def repeats(self, other: "Shingles", *, same_publisher: bool) -> bool:
        """Whether the two are one article, give or take a headline, a byline and some cuts."""
        fewer, more = sorted((len(self._runs), len(other._runs)))
        # A few sentences may be a mere quotation, unless they are all that either has.
        needed = _SHARED * (fewer if fewer >= _LONG_ENOUGH_TO_BE_CUT else more)
        if not fewer or len(self._runs & other._runs) < needed:
            return False
        # A paywall's notice has one text under any headline, and so has a publisher's own form.
        borne_out = (self._bears_out(other._title), other._bears_out(self._title))
        if same_publisher and fewer < _LONG_ENOUGH_TO_BE_CUT:
            return min(borne_out) >= _OWN_HEADLINE
        return max(borne_out) >= _OTHER_HEADLINE

    def _bears_out(self, headline: str) -> float:
        """The share of a headline's terms that this article has."""
        claimed = set(terms(headline))
        found = claimed.intersection(terms(f"{self._title} {self._text}"))
        return len(found) / len(claimed) if claimed else 1.0
