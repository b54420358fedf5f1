"""Character classes of whole texts as arrays, to test many word boundaries at once."""

import numpy as np
import regex
from numpy.typing import NDArray

from citeworthy.text.folding import fold_character

_KNOWN, _WORD, _MARK, _UNSPACED, _HANGUL, _UPPER, _DIGIT = (1 << bit for bit in range(7))
_CLASSES = {
    _WORD: regex.compile(r"(?!ʼ)[\p{L}\p{Nd}\p{M}--\p{Variation_Selector}]", regex.V1),
    _MARK: regex.compile(r"[\p{M}--\p{Variation_Selector}]", regex.V1),
    _UNSPACED: regex.compile(
        r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
    ),
    _HANGUL: regex.compile(r"\p{Hangul}"),
    _UPPER: regex.compile(r"\p{Lu}"),
    _DIGIT: regex.compile(r"\p{Nd}"),
}
# A soft hyphen is an invisible part of a word: "mac" is not a word of "mac\u00adhine".
_SOFT_HYPHEN = 0xAD

# Filled in as characters are met: all of Unicode would take seconds at each start.
_classes = np.zeros(0x110000, np.uint8)
_folded_lengths = np.zeros(0x110000, np.uint8)

Positions = NDArray[np.intp]
Flags = NDArray[np.bool_]


def _learn(code: int) -> None:
    character = chr(code)
    found = sum(bit for bit, pattern in _CLASSES.items() if pattern.match(character))
    _folded_lengths[code] = len(fold_character(character))
    _classes[code] = _KNOWN | found | (_WORD if code == _SOFT_HYPHEN else 0)


class Layout:
    """How a text lines up with its folded form, and where its words begin and end.

    The text must begin and end with a character that is no part of any match.
    """

    def __init__(self, text: str) -> None:
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        for code in np.unique(codes[_classes[codes] == 0]).tolist():
            _learn(code)
        self._classes = _classes[codes]
        lengths = _folded_lengths[codes]
        self._origins = np.repeat(np.arange(len(codes)), lengths)
        self._after_accents = np.flatnonzero((lengths > 0) | (self._classes & _MARK == 0))

    def unfold(self, starts: Positions, ends: Positions) -> tuple[Positions, Positions, Flags]:
        """The original spans of folded ones, and which of them cover whole characters."""
        first, last = self._origins[starts], self._origins[ends - 1]
        whole = (self._origins[starts - 1] != first) & (self._origins[ends] != last)
        past_last = self._after_accents[np.searchsorted(self._after_accents, last + 1)]
        return first, past_last, whole

    def at_boundary(self, positions: Positions, *, closing: bool) -> Flags:
        """Whether a word can begin, or end, just before each position."""
        before, after = self._classes[positions - 1], self._classes[positions]
        apart: Flags = (before & after & _WORD == 0) | ((before | after) & _UNSPACED > 0)
        if closing:
            # Korean writes its particles straight after a name.
            apart |= after & _HANGUL > 0
            apart &= after & _MARK == 0
        return apart

    def at_hump(self, positions: Positions) -> Flags:
        """Whether each position is a word's edge in run-together text like "#AdaLovelace2015"."""
        before, after = self._classes[positions - 1], self._classes[positions]
        following = self._classes[np.minimum(positions + 1, len(self._classes) - 1)]
        small_follows = following & (_WORD | _UPPER | _DIGIT) == _WORD
        capital = (after & _UPPER > 0) & ((before & _UPPER == 0) | small_follows)
        humps: Flags = capital | ((before ^ after) & _DIGIT > 0)
        return humps
