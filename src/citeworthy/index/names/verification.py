"""Which names the stretches that pass the sieve stand for.

Most are settled in bulk as `Verbatim`, most others by an earlier one that was written alike, and
the rest one by one. All three ways say what `spells` would.
"""

from array import array
from collections.abc import Mapping, Sequence

import numpy as np

from citeworthy.index.names.exact import NO_NAME, ExactMatches
from citeworthy.index.names.spelling import (
    FREE,
    depends_on_place,
    inside_tag,
    is_plain,
    spells,
)
from citeworthy.model.names import Name
from citeworthy.text.boundaries import Codes, Flags, Layout, Positions, Spans, code_points
from citeworthy.text.folding import fold

_MOST_SPELLINGS, _LONGEST_SPELLING = 100_000, 100
# The names of a span are packed as their numbers, which NumPy reads in one go.
_NUMBER_SIZE, _UNSETTLED = 4, b"?"
# The last entry stands for all later characters.
_IS_FREE = np.isin(np.arange(ord(max(FREE)) + 2), code_points("".join(FREE)))


class Verifier:
    """`by_folded` has the numbers of the names that fold to each text."""

    def __init__(self, names: Sequence[Name], by_folded: Mapping[str, list[int]]) -> None:
        self._spellings = _Spellings(names, by_folded)
        alone = (alike[0] for alike in by_folded.values() if len(alike) == 1)
        self._verbatim = ExactMatches(
            {each: names[each].text for each in alone if is_plain(names[each])}
        )

    def named(self, text: str, layout: Layout, spans: Spans) -> tuple[Spans, Positions]:
        """Each span once for each name that it stands for, and the numbers of those names."""
        free = _stand_free(layout.codes, spans)
        numbers = np.where(free, self._verbatim.numbers(layout.codes, spans), NO_NAME)
        rest = (numbers == NO_NAME).nonzero()[0]
        counts = np.ones(len(numbers), np.intp)
        counts[rest], spelt = self._spelt(text, layout, spans.only(rest), free[rest])
        repeated = np.arange(len(counts)).repeat(counts)
        numbers = numbers[repeated]
        numbers[numbers == NO_NAME] = spelt
        return spans.only(repeated), numbers

    def _spelt(
        self, text: str, layout: Layout, spans: Spans, free: Flags
    ) -> tuple[Positions, Positions]:
        """How many names each span spells, and the numbers of them all."""
        spellings = self._spellings
        edges = zip(spans.starts.tolist(), spans.ends.tolist(), free.tolist(), strict=True)
        packed = [spellings[text[i:j]] if is_free else _UNSETTLED for i, j, is_free in edges]
        sizes = np.fromiter(map(len, packed), np.intp, len(packed))
        rest = (sizes == len(_UNSETTLED)).nonzero()[0]
        starts, ends = spans.only(rest)
        opens = layout.at_boundary(starts, closing=False)
        closes = layout.at_boundary(ends, closing=True)
        likely = (opens | layout.at_hump(starts)) & (closes | layout.at_hump(ends))
        columns = (column.tolist() for column in (rest, starts, ends, opens, closes, likely))
        for index, start, end, is_open, is_closed, is_likely in zip(*columns, strict=True):
            is_whole = is_likely and (is_open or inside_tag(text, start))
            is_whole = is_whole and (is_closed or inside_tag(text, end))
            packed[index] = spellings.in_place(text, start, end) if is_whole else b""
            sizes[index] = len(packed[index])
        return sizes // _NUMBER_SIZE, np.frombuffer(b"".join(packed), np.int32).astype(np.intp)


def _stand_free(codes: Codes, spans: Spans) -> Flags:
    """Whether each span has a `FREE` character before it, and one or a possessive after it."""
    after = codes[spans.ends]
    is_apostrophe = (after == ord("'")) | (after == ord("’"))
    is_possessive = is_apostrophe & (codes.take(spans.ends + 1, mode="clip") == ord("s"))
    free: Flags = _IS_FREE.take(after, mode="clip") | is_possessive
    free &= _IS_FREE.take(codes[spans.starts - 1], mode="clip")
    return free


class _Spellings(dict[str, bytes]):
    """The names that some words spell wherever they stand free, or else `_UNSETTLED`.

    Writers spell a name in few ways, so each way is checked once.
    """

    def __init__(self, names: Sequence[Name], by_folded: Mapping[str, list[int]]) -> None:
        self._names, self._by_folded = names, by_folded

    def in_place(self, text: str, start: int, end: int) -> bytes:
        """The names that some whole words spell just where they stand."""
        return self._spelt(self._by_folded.get(fold(text[start:end]), []), text, start, end)

    def __missing__(self, written: str) -> bytes:
        alike = self._by_folded.get(fold(written), [])
        if any(depends_on_place(self._names[number], written) for number in alike):
            packed = _UNSETTLED
        else:
            packed = self._spelt(alike, written, 0, len(written))
        if len(self) >= _MOST_SPELLINGS:
            self.clear()
        if len(written) <= _LONGEST_SPELLING:
            self[written] = packed
        return packed

    def _spelt(self, alike: list[int], text: str, start: int, end: int) -> bytes:
        numbers = [number for number in alike if spells(self._names[number], text, start, end)]
        return array("i", numbers).tobytes()
