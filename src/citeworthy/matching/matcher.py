"""Any number of names, found in one pass over the text."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from citeworthy.matching.names import Name
from citeworthy.matching.sieve import Sieve
from citeworthy.matching.spelling import FREE, depends_on_place, inside_tag, is_plain, spells
from citeworthy.matching.verbatim import NO_NAME, WIDTH, Verbatim
from citeworthy.text.boundaries import Codes, Flags, Layout, Positions, Spans, code_points
from citeworthy.text.folding import fold

Found = tuple[int, int, Name]

# Texts are joined for speed. No name holds this character.
_BARRIER = "\0"
# Enough to spread the cost of NumPy's calls, and few enough for the processor's cache.
_CHARACTERS_AT_ONCE = 500_000
_MOST_SPELLINGS, _LONGEST_SPELLING = 100_000, 100
# The names of a span are packed as their numbers, which NumPy reads in one go.
_NUMBER_SIZE, _UNSETTLED = 4, b"?"
# The last entry stands for all later characters.
_IS_FREE = np.isin(np.arange(ord(max(FREE)) + 2), code_points("".join(FREE)))

# glibc would return those arrays to the system after each use, and fetching them again doubles
# the time. It stops once it has freed a larger block (M_MMAP_THRESHOLD in mallopt's manual).
np.empty(16_000_000, np.uint8)


class Table(NamedTuple):
    """Matches as columns: the index of the text, the span in it, and the index of the name."""

    texts: Positions
    starts: Positions
    ends: Positions
    names: Positions


class Matcher:
    """Sifts folded text for the places where a name may stand, then checks each in the original."""

    def __init__(self, names: Iterable[Name]) -> None:
        self.names = list(names)
        self._spellings = _Spellings(self.names)
        self._sieve = Sieve(list(self._spellings.by_folded))
        alone = (alike[0] for alike in self._spellings.by_folded.values() if len(alike) == 1)
        self._verbatim = Verbatim({n: self.names[n].text for n in alone if is_plain(self.names[n])})

    def find(self, texts: Sequence[str]) -> list[list[Found]]:
        """For each text, the start, end and name of every match, overlapping ones too."""
        found: list[list[Found]] = [[] for _ in texts]
        for index, start, end, name in self.matches(texts):
            found[index].append((start, end, name))
        return found

    def matches(self, texts: Sequence[str]) -> Iterator[tuple[int, int, int, Name]]:
        """The same matches one after another, each after the index of its text."""
        for table in self.tables(texts):
            indexes, starts, ends, numbers = (column.tolist() for column in table)
            yield from zip(indexes, starts, ends, map(self.names.__getitem__, numbers), strict=True)

    def tables(self, texts: Sequence[str]) -> Iterator[Table]:
        """The same matches, those of several whole texts at a time."""
        offsets = np.fromiter(map(len, ["", *texts]), np.intp).cumsum() + np.arange(len(texts) + 1)
        first = 0
        while self._spellings.by_folded and first < len(texts):
            last = int(offsets.searchsorted(offsets[first] + _CHARACTERS_AT_ONCE))
            joined = _BARRIER.join(["", *texts[first:last], _BARRIER * WIDTH])
            layout = Layout(joined)
            spans = layout.unfold(self._sieve.spans(layout))
            if len(spans.starts):
                (starts, ends), numbers = self._named(joined, layout, spans)
                origins = offsets[first:last] - offsets[first] + 1
                owners = origins.searchsorted(starts, side="right") - 1
                origins = origins[owners]
                yield Table(owners + first, starts - origins, ends - origins, numbers)
            first = last

    def _named(self, text: str, layout: Layout, spans: Spans) -> tuple[Spans, Positions]:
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
    opens: Flags = _IS_FREE.take(codes[spans.starts - 1], mode="clip")
    return opens & (_IS_FREE.take(after, mode="clip") | is_possessive)


class _Spellings(dict[str, bytes]):
    """The names that some words spell wherever they stand free, or else `_UNSETTLED`.

    Writers spell a name in few ways, so each way is checked once.
    """

    def __init__(self, names: Sequence[Name]) -> None:
        self._names = names
        self.by_folded: dict[str, list[int]] = {}
        for number, name in enumerate(names):
            folded = fold(name.text)
            if folded and _BARRIER not in folded:
                self.by_folded.setdefault(folded, []).append(number)

    def in_place(self, text: str, start: int, end: int) -> bytes:
        """The names that some whole words spell just where they stand."""
        return self._spelt(self.by_folded.get(fold(text[start:end]), []), text, start, end)

    def __missing__(self, written: str) -> bytes:
        alike = self.by_folded.get(fold(written), [])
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
