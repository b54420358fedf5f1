"""Telling whether one article is a copy of another, by the runs of words that they share."""

import numpy as np

from citeworthy.text.analyser import Analysis
from citeworthy.text.tokens import hash_word, terms, tokens

# Papers cut wire copy from the end, so the opening is what copies have in common.
_OPENING = 330
_FINGERPRINTED = 160
_CHARACTERS_READ = 3_000
_FEWEST_WORDS = 20
_FINGERPRINTS = 8
_SHARED = 0.75
_LONG_ENOUGH_TO_BE_CUT = 100
_OWN_HEADLINE, _OTHER_HEADLINE = 0.8, 0.5
# One odd factor for each word of a run.
_FACTORS = np.array(
    [0x1E3779B97F4A7C15, 0x3F58476D1CE4E5B9, 0x14D049BB133111EB, 0x2545F4914F6CDD1D], np.int64
)


class Shingles:
    """The runs of four words in an article's opening. A very short text has none."""

    def __init__(self, title: str, text: str, analysis: Analysis | None = None) -> None:
        self._title, self._text = title[:_CHARACTERS_READ], text[:_CHARACTERS_READ]
        if analysis and analysis.own_text == text:
            hashes = analysis.word_hashes[analysis.title_length :][:_OPENING]
        else:
            hashes = np.fromiter(map(hash_word, tokens(self._text)[:_OPENING]), np.int64)
        self._runs = np.correlate(hashes, _FACTORS) if len(hashes) >= _FEWEST_WORDS else hashes[:0]

    @property
    def fingerprints(self) -> list[int]:
        """The lowest few hashes. Two copies are all but sure to have several in common."""
        lowest: list[int] = np.sort(self._runs[:_FINGERPRINTED])[:_FINGERPRINTS].tolist()
        return lowest

    def repeats(self, other: "Shingles", *, same_publisher: bool) -> bool:
        """Whether the two are one article, give or take a headline, a byline and some cuts."""
        ours, theirs = set(self._runs.tolist()), set(other._runs.tolist())
        fewer, more = sorted((len(ours), len(theirs)))
        # A few sentences may be a mere quotation, unless they are all that either has.
        needed = _SHARED * (fewer if fewer >= _LONG_ENOUGH_TO_BE_CUT else more)
        if not fewer or len(ours & theirs) < needed:
            return False
        # A paywall's notice has one text under any headline, and so has a publisher's own form.
        borne_out = (self._bears_out(other._title), other._bears_out(self._title))
        if same_publisher and fewer < _LONG_ENOUGH_TO_BE_CUT:
            return min(borne_out) >= _OWN_HEADLINE
        return max(borne_out) >= _OTHER_HEADLINE

    def _bears_out(self, headline: str) -> float:
        """The share of a headline's terms that this article has."""
        claimed = set(terms(headline))
        if not claimed or headline == self._title:
            return 1.0
        return len(claimed.intersection(terms(f"{self._title} {self._text}"))) / len(claimed)
