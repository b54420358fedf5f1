"""Any number of names, found in one pass over the text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

import numpy as np

from citeworthy.matching.names import Name
from citeworthy.matching.sieve import Sieve
from citeworthy.matching.spelling import inside_tag, spells
from citeworthy.text.boundaries import Layout
from citeworthy.text.folding import fold

Found = tuple[int, int, Name]

# Texts are joined for speed. No name holds this character.
_BARRIER = "\0"
# Few enough for the arrays to stay in the processor's cache.
_CHARACTERS_AT_ONCE = 100_000


class Matcher:
    """Sifts folded text for the places where a name may stand, then checks each in the original."""

    def __init__(self, names: Iterable[Name]) -> None:
        self._by_folded: dict[str, list[Name]] = {}
        # Most matches are spelt as the name was given, and need no folding.
        self._as_given: dict[str, list[Name]] = {}
        for name in names:
            folded = fold(name.text)
            if folded and _BARRIER not in folded:
                alike = self._as_given[name.text] = self._by_folded.setdefault(folded, [])
                alike.append(name)
        self._sieve = Sieve(list(self._by_folded)) if self._by_folded else None

    def find(self, texts: Sequence[str]) -> list[list[Found]]:
        """For each text, the start, end and name of every match, overlapping ones too."""
        found: list[list[Found]] = [[] for _ in texts]
        for index, start, end, name in self.matches(texts):
            found[index].append((start, end, name))
        return found

    def matches(self, texts: Sequence[str]) -> Iterator[tuple[int, int, int, Name]]:
        """The same matches one after another, each after the index of its text."""
        as_given, by_folded = self._as_given.get, self._by_folded.get
        for places in self._places(texts):
            for index, start, end, opens, closes in places:
                text = texts[index]
                if (opens or inside_tag(text, start)) and (closes or inside_tag(text, end)):
                    written = text[start:end]
                    for name in as_given(written) or by_folded(fold(written)) or ():
                        if spells(name, text, start, end):
                            yield index, start, end, name

    def _places(self, texts: Sequence[str]) -> Iterator[Iterable[tuple[int, ...]]]:
        """Index, start and end of possible matches, and whether a word opens and closes there."""
        offsets = np.fromiter(accumulate((len(text) + 1 for text in texts), initial=1), np.intp)
        first = 0
        while self._sieve and first < len(texts):
            last = int(offsets.searchsorted(offsets[first] + _CHARACTERS_AT_ONCE))
            layout = Layout(_BARRIER.join(["", *texts[first:last], ""]))
            starts, ends = layout.unfold(*self._sieve.spans(layout.sums, layout.scales))
            opens = layout.at_boundary(starts, closing=False)
            closes = layout.at_boundary(ends, closing=True)
            likely = (opens | layout.at_hump(starts)) & (closes | layout.at_hump(ends))

            skipped = offsets[first] - 1
            owners = offsets.searchsorted(starts + skipped, side="right") - 1
            origins = offsets[owners] - skipped
            likely &= ends + skipped < offsets[owners + 1]
            columns = (owners, starts - origins, ends - origins, opens, closes)
            yield zip(*(column[likely].tolist() for column in columns), strict=True)
            first = last
