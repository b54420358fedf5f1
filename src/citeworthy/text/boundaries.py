"""Character classes of whole texts as arrays, to test many word boundaries at once."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import regex
from numpy.typing import NDArray

from citeworthy.text.folding import fold_character
from citeworthy.text.hashing import Positions, code_points, piece_value, running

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
_folded_lengths = np.zeros(0x110000, np.uint8)
_folded_values = np.zeros(0x110000, np.uint32)

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]


def _learn(codes: Iterable[int]) -> None:
    for code in codes:
        character, folded = chr(code), fold_character(chr(code))
        found = sum(bit for bit, pattern in _CLASSES.items() if pattern.match(character))
        _folded_lengths[code], _folded_values[code] = len(folded), piece_value(folded)
        _classes[code] = _KNOWN | found | _KEPT * bool(folded) | _WORD * (code == _SOFT_HYPHEN)


_learn(range(128))
_ASCII_CLASSES = _classes[:256].tobytes()
_ASCII_VALUES = _folded_values[:256].astype(np.uint8).tobytes()


class Layout:
    """A text cut wherever a name could begin or end, with `running` hashes of its folded form.

    The text must begin and end with a character that is no part of any match.
    """

    def __init__(self, text: str) -> None:
        values: NDArray[np.unsignedinteger]
        if text.isascii():
            # The same as below in half the time, since each character is a byte before and after.
            data, lengths = text.encode(), None
            self._classes = np.frombuffer(data.translate(_ASCII_CLASSES), np.uint8)
            self._kept = (self._classes & _KEPT > 0).nonzero()[0]
            values = np.frombuffer(data.translate(_ASCII_VALUES), np.uint8).take(self._kept)
        else:
            codes = code_points(text).astype(np.intp)
            self._classes = _classes_of(codes)
            self._kept = (self._classes & _KEPT > 0).nonzero()[0]
            codes = codes.take(self._kept)
            values, lengths = _folded_values.take(codes), _folded_lengths.take(codes)
        self._cuts = self._may_part().take(self._kept).nonzero()[0]
        self.sums, self.scales = running(values, self._cuts, lengths)

    def unfold(self, starts: Positions, ends: Positions) -> tuple[Positions, Positions]:
        """The original spans between some cuts. A letter keeps the accents that follow it."""
        past_last = self._kept[self._cuts[ends] - 1] + 1
        if _is_accent(self._classes[past_last]).any():
            others = (~_is_accent(self._classes)).nonzero()[0]
            past_last = others[others.searchsorted(past_last)]
        return self._kept[self._cuts[starts]], past_last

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
        """False only at positions that are neither boundary nor hump, and follow a kept letter."""
        before, after = self._classes[:-1], self._classes[1:]
        parts = np.ones(len(self._classes), np.bool_)
        parts[1:] = before & after & (_WORD | _KEPT) != _WORD | _KEPT
        parts[1:] |= (before | after) & (_UNSPACED | _HANGUL) > 0
        return parts | self._humps

    @cached_property
    def _humps(self) -> Flags:
        before, after, following = self._classes[:-2], self._classes[1:-1], self._classes[2:]
        small_follows = following & (_WORD | _UPPER | _DIGIT) == _WORD
        capital = (after & _UPPER > 0) & ((before & _UPPER == 0) | small_follows)
        humps = np.zeros(len(self._classes), np.bool_)
        humps[1:-1] = capital | ((before ^ after) & _DIGIT > 0)
        return humps


def _classes_of(codes: Positions) -> Bytes:
    classes = _classes.take(codes)
    if classes.all():
        return classes
    _learn(set(codes[classes == 0].tolist()))
    return _classes.take(codes)


def _is_accent(classes: Bytes) -> Flags:
    is_accent: Flags = classes & (_MARK | _KEPT) == _MARK
    return is_accent
