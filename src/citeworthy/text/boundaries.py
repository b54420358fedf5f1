"""Character classes of whole texts as arrays, to test many word boundaries at once."""

import numpy as np
import regex
from numpy.typing import NDArray

from citeworthy.text.folding import fold_character
from citeworthy.text.hashing import Positions, code_points, letter_values, sums_before

# A character is kept if folding leaves something of it.
_KNOWN, _KEPT, _WORD, _MARK, _UNSPACED, _HANGUL, _UPPER, _DIGIT = (1 << bit for bit in range(8))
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
_values = np.zeros(0x110000, np.uint32)
_opening_values = np.zeros(0x110000, np.uint32)

Classes = NDArray[np.uint8]
Flags = NDArray[np.bool_]


def _learn(code: int) -> None:
    character = chr(code)
    found = sum(bit for bit, pattern in _CLASSES.items() if pattern.match(character))
    if folded := fold_character(character):
        values, opening = letter_values(folded)
        _values[code], _opening_values[code] = values.sum(dtype=np.uint32), opening[0]
    _classes[code] = _KNOWN | found | _KEPT * bool(folded) | _WORD * (code == _SOFT_HYPHEN)


class Layout:
    """A text cut into pieces wherever a name could begin or end. Most pieces are words.

    Pieces i to j - 1, once folded, have the hash `sums[j] - bases[i]`. The text must begin and end
    with a character that is no part of any match.
    """

    def __init__(self, text: str) -> None:
        self.codes = codes = code_points(text)
        self._classes = _classes_of(codes)
        self._humps = _humps(self._classes)
        kept = self._classes & _KEPT > 0
        apart = self._may_part()
        self._starts = (apart & kept).nonzero()[0]
        self._lasts = (apart[1:] & kept[:-1]).nonzero()[0]
        self.sums = sums_before(_values.take(codes)).take(self._starts)
        self.bases = self.sums - _opening_values.take(codes.take(self._starts))

    def unfold(self, firsts: Positions, ends: Positions) -> tuple[Positions, Positions]:
        """The spans of some runs of pieces. A letter keeps the accents that follow it."""
        past_last = self._lasts[ends - 1] + 1
        if _is_accent(self._classes[past_last]).any():
            others = (~_is_accent(self._classes)).nonzero()[0]
            past_last = others[others.searchsorted(past_last)]
        return self._starts[firsts], past_last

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
        return self._humps[positions]

    def _may_part(self) -> Flags:
        """False only between two kept characters, where there is neither boundary nor hump."""
        before, after = self._classes[:-1], self._classes[1:]
        parts = np.ones(len(self._classes), np.bool_)
        parts[1:] = before & after & (_WORD | _KEPT) != _WORD | _KEPT
        parts[1:] |= (before | after) & (_UNSPACED | _HANGUL) > 0
        return parts | self._humps


def _classes_of(codes: Positions) -> Classes:
    classes = _classes.take(codes)
    if classes.min():
        return classes
    for code in set(codes[classes == 0].tolist()):
        _learn(code)
    return _classes.take(codes)


def _humps(classes: Classes) -> Flags:
    before, after, following = classes[:-2], classes[1:-1], classes[2:]
    small_follows = following & (_WORD | _UPPER | _DIGIT) == _WORD
    capital = (after & _UPPER > 0) & ((before & _UPPER == 0) | small_follows)
    humps = np.zeros(len(classes), np.bool_)
    humps[1:-1] = capital | ((before ^ after) & _DIGIT > 0)
    return humps


def _is_accent(classes: Classes) -> Flags:
    is_accent: Flags = classes & (_MARK | _KEPT) == _MARK
    return is_accent
