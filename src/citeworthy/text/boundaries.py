"""Whole texts as arrays, to fold them and to test many word boundaries at once."""

from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from citeworthy.text.folding import fold_character

Bytes = NDArray[np.uint8]
Codes = NDArray[np.uint8 | np.uint32]
Flags = NDArray[np.bool_]
Positions = NDArray[np.intp]

# A character is kept if folding leaves something of it, and loose if a word may part beside it.
_WORD, _MARK, _UNSPACED, _HANGUL, _UPPER, _DIGIT, _KEPT, _LOOSE = (1 << bit for bit in range(8))
_CLASSES = {
    # A soft hyphen is an invisible part of a word: "mac" is not a word of "mac\u00adhine".
    _WORD: regex.compile(r"(?!ʼ)[\p{L}\p{Nd}\p{M}\xad--\p{Variation_Selector}]", regex.V1),
    _MARK: regex.compile(r"[\p{M}--\p{Variation_Selector}]", regex.V1),
    _UNSPACED: regex.compile(
        r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
    ),
    _HANGUL: regex.compile(r"\p{Hangul}"),
    _UPPER: regex.compile(r"\p{Lu}"),
    _DIGIT: regex.compile(r"\p{Nd}"),
}
_CHARACTERS = 0x110000
# A letter takes seven bits, and is never 0. The eighth bit says that a piece begins with it.
_LETTER, _BEGINS = np.uint8(127), np.uint8(128)

# Filled in as characters are met: all of Unicode would take seconds at each start.
_classes = np.zeros(_CHARACTERS, np.uint8)
_lengths = np.zeros(_CHARACTERS, np.uint8)
# Rows of letters, filled up with 0: "ß" folds to two, "한" to three and "ﷺ" to 18.
_rows = {width: np.zeros((_CHARACTERS, width), np.uint8) for width in (1, 2, 4, 32)}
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
        self._classes, rows = _looked_up(self.codes)
        self._width = rows.shape[1]
        self._origins = (rows.ravel() > 0).nonzero()[0]
        rows[1:-1, 0] += _may_part(self._classes).view(np.uint8) * _BEGINS
        letters = rows.take(self._origins)
        self.begins = letters >= _BEGINS
        self.letters = letters & _LETTER

    def outer_codes(self, spans: Spans) -> tuple[Codes, Codes]:
        """The first and the last letter of some spans of letters, in full."""
        first = self.codes.take(self._characters(spans.starts))
        last = self.codes.take(self._characters(spans.ends - 1))
        return _first_codes.take(first), _last_codes.take(last)

    def unfold(self, spans: Spans) -> Spans:
        """The characters behind some spans of letters. A letter keeps the accents after it."""
        ends = self._characters(spans.ends - 1) + 1
        if _is_accent(self._classes[ends]).any():
            others = (~_is_accent(self._classes)).nonzero()[0]
            ends = others[others.searchsorted(ends)]
        return Spans(self._characters(spans.starts), ends)

    def at_boundary(self, positions: Positions, *, closing: bool) -> Flags:
        """Whether a word can begin, or end, just before each position."""
        before, after = self._classes[positions - 1], self._classes[positions]
        apart: Flags = (before & after & _WORD == 0) | ((before | after) & _UNSPACED > 0)
        if closing:
            # Korean writes its particles straight after a name.
            apart |= after & _HANGUL > 0
            apart &= after & _MARK == 0
        return apart

    def at_hump(self, position: int) -> bool:
        """Whether a position is a word's edge in run-together text like "#AdaLovelace2015"."""
        before, after, following = self._classes[position - 1 : position + 2].tolist()
        small_follows = following & (_WORD | _UPPER | _DIGIT) == _WORD
        is_capital = after & _UPPER and (small_follows or not before & _UPPER)
        return bool(is_capital or (before ^ after) & _DIGIT)

    def _characters(self, letters: Positions) -> Positions:
        return self._origins.take(letters) // self._width


def _looked_up(codes: Codes) -> tuple[Bytes, Bytes]:
    """Each character's classes, and its row of letters."""
    if codes.itemsize == 1:
        # The same for ASCII, twice as fast.
        text = bytearray(codes.data)
        classes = np.frombuffer(text.translate(_classes[:256].data), np.uint8)
        rows = np.frombuffer(text.translate(_rows[1][:256].data), np.uint8).reshape(-1, 1)
    else:
        places = codes.astype(np.intp)
        classes, longest = _classes.take(places), _lengths.take(places).max()
        rows = _rows[min(width for width in _rows if width >= longest)].take(places, axis=0)
    if classes.min():
        return classes, rows
    for code in np.bincount(codes[classes == 0]).nonzero()[0].tolist():
        _learn(code)
    return _looked_up(codes)


def _learn(code: int) -> None:
    character = chr(code)
    classes = sum(bit for bit, pattern in _CLASSES.items() if pattern.match(character))
    if folded := fold_character(character):
        letters = as_letters(folded)
        for width, rows in _rows.items():
            rows[code, : len(letters)] = letters[:width]
        _lengths[code] = len(folded)
        _first_codes[code], _last_codes[code] = ord(folded[0]), ord(folded[-1])
    is_loose = not folded or classes & (_WORD | _UNSPACED | _HANGUL) != _WORD
    _classes[code] = classes | _LOOSE * is_loose | _KEPT * bool(folded)


def _is_accent(classes: Bytes) -> Flags:
    is_accent: Flags = classes & (_MARK | _KEPT) == _MARK
    return is_accent


def _may_part(classes: Bytes) -> Flags:
    """For all but the first and last character: False only after neither boundary nor hump."""
    before, after, following = classes[:-2], classes[1:-1], classes[2:]
    parts = ~(before & following)
    parts &= after
    parts &= _UPPER
    parts |= (before | after) & _LOOSE
    parts |= (before ^ after) & _DIGIT
    return parts > 0
