"""Any number of names, found in one pass over the text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from operator import is_

import numpy as np

from citeworthy.matching.names import Name
from citeworthy.matching.sieve import WINDOW, Sieve
from citeworthy.matching.spelling import FREE, depends_on_place, inside_tag, spells
from citeworthy.text.boundaries import Codes, Flags, Layout, Spans, code_points
from citeworthy.text.folding import fold

Found = tuple[int, int, Name]
Match = tuple[int, int, int, Name]
"""The index of a text, and the start, end and name of a match in it."""

# Texts are joined for speed. No name holds this character.
_BARRIER = "\0"
# Enough to spread the cost of NumPy's calls, and few enough for the processor's cache.
_CHARACTERS_AT_ONCE = 400_000
_MOST_SPELLINGS, _LONGEST_SPELLING = 100_000, 100
_UNSETTLED: list[Name] = []
# The last entry stands for all later characters.
_IS_FREE = np.isin(np.arange(ord(max(FREE)) + 2), code_points("".join(FREE)))

# glibc would return those arrays to the system after each use, and fetching them again doubles
# the time. It stops once it has freed a larger block (M_MMAP_THRESHOLD in mallopt's manual).
np.empty(16_000_000, np.uint8)


class Matcher:
    """Sifts folded text for the places where a name may stand, then checks each in the original."""

    def __init__(self, names: Iterable[Name]) -> None:
        self._by_folded: dict[str, list[Name]] = {}
        for name in names:
            folded = fold(name.text)
            if folded and _BARRIER not in folded:
                self._by_folded.setdefault(folded, []).append(name)
        self._sieve = Sieve(list(self._by_folded))
        self._spellings = _Spellings(self._by_folded)

    def find(self, texts: Sequence[str]) -> list[list[Found]]:
        """For each text, the start, end and name of every match, overlapping ones too."""
        found: list[list[Found]] = [[] for _ in texts]
        for index, start, end, name in self.matches(texts):
            found[index].append((start, end, name))
        return found

    def matches(self, texts: Sequence[str]) -> Iterator[Match]:
        """The same matches one after another, each after the index of its text."""
        return chain.from_iterable(self._in_turns(texts) if self._by_folded else ())

    def _in_turns(self, texts: Sequence[str]) -> Iterator[Iterable[Match]]:
        offsets = np.fromiter(map(len, ["", *texts]), np.intp).cumsum() + np.arange(len(texts) + 1)
        first = 0
        while first < len(texts):
            last = int(offsets.searchsorted(offsets[first] + _CHARACTERS_AT_ONCE))
            joined = _BARRIER.join(["", *texts[first:last], _BARRIER * WINDOW])
            layout = Layout(joined)
            starts, ends = spans = layout.unfold(self._sieve.spans(layout))
            if len(starts):
                names = self._names_at(joined, layout, spans)
                counts = np.fromiter(map(len, names), np.intp)
                origins = offsets[first:last] - offsets[first] + 1
                owners = origins.searchsorted(starts, side="right") - 1
                columns = (owners + first, starts - origins[owners], ends - origins[owners])
                repeated = (column.repeat(counts).tolist() for column in columns)
                yield zip(*repeated, chain.from_iterable(names), strict=True)
            first = last

    def _names_at(self, text: str, layout: Layout, spans: Spans) -> list[list[Name]]:
        """The names that each span stands for."""
        edges = zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)
        written = [text[start:end] for start, end in edges]
        names = list(map(self._spellings.__getitem__, written))
        unsettled = np.fromiter(map(is_, names, repeat(_UNSETTLED)), np.bool_)
        rest = (unsettled | ~_stand_free(layout.codes, spans)).nonzero()[0]
        starts, ends = spans.only(rest)
        opens = layout.at_boundary(starts, closing=False)
        closes = layout.at_boundary(ends, closing=True)

        def parts_a_tag(position: int) -> bool:
            return layout.at_hump(position) and inside_tag(text, position)

        columns = (column.tolist() for column in (rest, starts, ends, opens, closes))
        for index, start, end, is_open, is_closed in zip(*columns, strict=True):
            is_whole = (is_open or parts_a_tag(start)) and (is_closed or parts_a_tag(end))
            alike = self._by_folded.get(fold(written[index]), ()) if is_whole else ()
            names[index] = [name for name in alike if spells(name, text, start, end)]
        return names


def _stand_free(codes: Codes, spans: Spans) -> Flags:
    """Whether each span has a `FREE` character before it, and one or a possessive after it."""
    after = codes[spans.ends]
    is_apostrophe = (after == ord("'")) | (after == ord("’"))
    is_possessive = is_apostrophe & (codes.take(spans.ends + 1, mode="clip") == ord("s"))
    opens: Flags = _IS_FREE.take(codes[spans.starts - 1], mode="clip")
    return opens & (_IS_FREE.take(after, mode="clip") | is_possessive)


class _Spellings(dict[str, list[Name]]):
    """The names that some words spell wherever they stand `FREE`, or else `_UNSETTLED`.

    Writers spell a name in few ways, so each way is checked once.
    """

    def __init__(self, by_folded: dict[str, list[Name]]) -> None:
        self._by_folded = by_folded

    def __missing__(self, written: str) -> list[Name]:
        names: list[Name] = []
        for name in self._by_folded.get(fold(written), ()):
            if depends_on_place(name, written):
                names = _UNSETTLED
                break
            if spells(name, written, 0, len(written)):
                names.append(name)
        if len(self) >= _MOST_SPELLINGS:
            self.clear()
        if len(written) <= _LONGEST_SPELLING:
            self[written] = names
        return names
