"""Whole texts as arrays, to fold them and to test many word boundaries at once."""

from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from citeworthy.text.folding import UNSPACED, fold, fold_character

TAG_SIGNS, LONGEST_TAG = "#@＃", 140

Bytes = NDArray[np.uint8]
Codes = NDArray[np.uint8 | np.uint32]
Flags = NDArray[np.bool_]
Positions = NDArray[np.intp]

# A character is kept if folding leaves something of it.
_WORD, _MARK, _UNSPACED, _HANGUL, _UPPER, _DIGIT, _KEPT = (1 << bit for bit in range(7))
_CLASSES = {
    # A soft hyphen is an invisible part of a word: "mac" is not a word of "mac\u00adhine".
    _WORD: regex.compile(r"(?!ʼ)[\p{L}\p{Nd}\p{M}\xad--\p{Variation_Selector}]", regex.V1),
    _MARK: regex.compile(r"[\p{M}--\p{Variation_Selector}]", regex.V1),
    _UNSPACED: regex.compile(UNSPACED),
    _HANGUL: regex.compile(r"\p{Hangul}"),
    _UPPER: regex.compile(r"\p{Lu}"),
    _DIGIT: regex.compile(r"\p{Nd}"),
}
_CHARACTERS = 0x110000
# A letter takes seven bits, and is never 0. The eighth says that a word may part before it.
_LETTER, _PARTS = np.uint8(127), np.uint8(128)
# Some work is quicker done only where it is needed, if that is at under one character in so many.
_RARE_SIGNS, _RARE_SEVERAL = 1_000, 50

# Filled in as characters are met: all of Unicode would take seconds at each start.
_classes = np.zeros(_CHARACTERS, np.uint8)
# How many letters each has, but at least 1, in the high byte; its first letter in the low one.
_entries = np.zeros(_CHARACTERS, np.uint16)
# Rows of 2, 4 and 32 letters, filled up with 0: "ß" folds to two, "한" to three and "ﷺ" to 18.
_rows = {bits: np.zeros((_CHARACTERS, 2**bits), np.uint8) for bits in (1, 2, 5)}
_first_codes = np.zeros(_CHARACTERS, np.uint32)
_last_codes = np.zeros(_CHARACTERS, np.uint32)


class Spans(NamedTuple):
    """Stretches of characters, or of letters."""

    starts: Positions
    ends: Positions

    def only(self, chosen: Positions) -> "Spans":
        """Those with some indexes."""
        return Spans(self.starts.take(chosen), self.ends.take(chosen))


def code_points(text: str) -> Codes:
    """The number of each character."""
    if text.isascii():
        return np.frombuffer(text.encode(), np.uint8)
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def as_letters(folded: str) -> Bytes:
    """One byte for each character of folded text. Those of large alphabets share bytes."""
    return (code_points(folded) % _LETTER + 1).astype(np.uint8)


class Layout:
    """A text's folded `letters`, with a flag in `begins` wherever a name could begin or end.

    The text must begin and end with a character that is no part of any match.
    """

    def __init__(self, text: str) -> None:
        self.codes = code_points(text)
        letters, counts = _first_letters(self.codes)
        # What a word may part before, it may also part after.
        letters[1:] |= letters[:-1] & _PARTS
        if any(sign in text for sign in TAG_SIGNS):
            self._part_at_humps(letters)
        # So that no stretch runs past the end.
        letters[-1] &= _LETTER
        # Each letter's place is that of its character, shifted.
        self._places, self._shift, letters = _spelt_out(self.codes, letters, counts)
        self.begins = letters >= _PARTS
        self.letters = letters & _LETTER

    def outer_codes(self, spans: Spans) -> tuple[Codes, Codes]:
        """The first and the last letter of some spans of letters, in full."""
        first = self.codes.take(self._characters(spans.starts))
        last = self.codes.take(self._characters(spans.ends - 1))
        return _first_codes.take(first), _last_codes.take(last)

    def unfold(self, spans: Spans) -> Spans:
        """The characters behind some spans of letters. A letter keeps the accents after it."""
        ends = self._characters(spans.ends - 1) + 1
        if _is_accent(self.codes[ends]).any():
            others = (~_is_accent(self.codes)).nonzero()[0]
            ends = others[others.searchsorted(ends)]
        return Spans(self._characters(spans.starts), ends)

    def at_boundary(self, positions: Positions, *, closing: bool) -> Flags:
        """Whether a word can begin, or end, just before each position."""
        before, after = _classes[self.codes[positions - 1]], _classes[self.codes[positions]]
        apart: Flags = (before & after & _WORD == 0) | ((before | after) & _UNSPACED > 0)
        if closing:
            # Korean writes its particles straight after a name.
            apart |= after & _HANGUL > 0
            apart &= after & _MARK == 0
        return apart

    def at_hump(self, positions: Positions) -> Flags:
        """Whether each position is a word's edge in run-together text like "#AdaLovelace2015"."""
        around = self.codes.take(positions + np.array([[-1], [0], [1]]), mode="clip")
        return _is_hump(*_classes.take(around))

    def _characters(self, letters: Positions) -> Positions:
        return self._places.take(letters) >> self._shift

    def _part_at_humps(self, letters: Bytes) -> None:
        is_sign = (letters == letter | _PARTS for letter in set(as_letters(fold(TAG_SIGNS))))
        signs = reduce(or_, is_sign).nonzero()[0]
        if len(signs) * _RARE_SIGNS < len(letters):
            near = np.add.outer(signs, np.arange(LONGEST_TAG + 2)).ravel()
            near = near[near < len(letters)]
            letters[near[self.at_hump(near)]] |= _PARTS
        else:
            classes = _classes.take(self.codes)
            letters[1:-1] |= _is_hump(classes[:-2], classes[1:-1], classes[2:]) * _PARTS


def _first_letters(codes: Codes) -> tuple[Bytes, Bytes]:
    """Each character's first letter and, unless the text is ASCII, how many it has."""
    if codes.itemsize == 1:
        # Three times as fast as `take`.
        letters = bytearray(codes.data).translate(_entries[:256].astype(np.uint8).data)
        return np.frombuffer(letters, np.uint8), np.ones(1, np.uint8)
    entries = _entries.take(codes)
    if not entries.min():
        _learn(np.bincount(codes[entries == 0]).nonzero()[0].tolist())
        entries = _entries.take(codes)
    return entries.astype(np.uint8), (entries >> 8).astype(np.uint8)


def _spelt_out(codes: Codes, firsts: Bytes, counts: Bytes) -> tuple[Positions, int, Bytes]:
    """The places of all the letters, the bits by which those are shifted, and the letters."""
    kept, several, most = firsts & _LETTER > 0, counts > 1, counts.max()
    shift = min(bits for bits in _rows if most <= 2**bits)
    if np.count_nonzero(several) * _RARE_SEVERAL > len(codes):
        rows = _rows[shift].take(codes, axis=0)
        rows[:, 0] = firsts * kept
        places = (rows.ravel() > 0).nonzero()[0]
        return places, shift, rows.take(places)
    places = kept.nonzero()[0]
    letters = firsts.take(places)
    if most > 1:
        owners = several.nonzero()[0]
        further = _rows[shift][codes[owners], 1:]
        owners = owners[further.nonzero()[0]]
        after = places.searchsorted(owners, side="right")
        return np.insert(places, after, owners), 0, np.insert(letters, after, further[further > 0])
    return places, 0, letters


def _learn(codes: Iterable[int]) -> None:
    for code in codes:
        character = chr(code)
        classes = sum(bit for bit, pattern in _CLASSES.items() if pattern.match(character))
        row = np.zeros(2 ** max(_rows), np.uint8)
        if folded := fold_character(character):
            row[: len(folded)] = as_letters(folded)
            _first_codes[code], _last_codes[code] = ord(folded[0]), ord(folded[-1])
        for bits, rows in _rows.items():
            rows[code] = row[: 2**bits]
        _classes[code] = classes | _KEPT * bool(folded)
        is_inner = folded and classes & (_WORD | _UNSPACED | _HANGUL) == _WORD
        _entries[code] = max(len(folded), 1) << 8 | int(row[0] if is_inner else row[0] | _PARTS)


def _is_accent(codes: Codes) -> Flags:
    is_accent: Flags = _classes.take(codes) & (_MARK | _KEPT) == _MARK
    return is_accent


def _is_hump(before: Bytes, after: Bytes, following: Bytes) -> Flags:
    small_follows = following & (_WORD | _UPPER | _DIGIT) == _WORD
    capital = (after & _UPPER > 0) & ((before & _UPPER == 0) | small_follows)
    is_hump: Flags = capital | ((before ^ after) & _DIGIT > 0)
    return is_hump


_learn(range(128))
