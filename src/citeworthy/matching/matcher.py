"""Any number of names, found in one pass over the text."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from citeworthy.matching.names import Name
from citeworthy.matching.sieve import Sieve
from citeworthy.matching.spelling import inside_tag, spells
from citeworthy.matching.verbatim import Verbatim
from citeworthy.text.boundaries import Layout
from citeworthy.text.folding import fold

Found = tuple[int, int, Name]
# A text's index, start, end, whether a word opens and closes there, and the name if it is certain.
_Place = tuple[int, int, int, bool, bool, Name | None]

# Texts are joined for speed. No name holds this character.
_BARRIER = "\0"
# Few enough for the arrays to stay in the processor's cache.
_CHARACTERS_AT_ONCE = 80_000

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
        alone = [alike[0] if len(alike) == 1 else None for alike in self._by_folded.values()]
        self._alone = np.fromiter(alone, object)
        self._verbatim = Verbatim(alone)

    def find(self, texts: Sequence[str]) -> list[list[Found]]:
        """For each text, the start, end and name of every match, overlapping ones too."""
        found: list[list[Found]] = [[] for _ in texts]
        for index, start, end, name in self.matches(texts):
            found[index].append((start, end, name))
        return found

    def matches(self, texts: Sequence[str]) -> Iterator[tuple[int, int, int, Name]]:
        """The same matches one after another, each after the index of its text."""
        for places in self._places(texts):
            for index, start, end, opens, closes, certain in places:
                if certain:
                    yield index, start, end, certain
                    continue
                text = texts[index]
                if (opens or inside_tag(text, start)) and (closes or inside_tag(text, end)):
                    for name in self._by_folded.get(fold(text[start:end]), ()):
                        if spells(name, text, start, end):
                            yield index, start, end, name

    def _places(self, texts: Sequence[str]) -> Iterator[Iterable[_Place]]:
        offsets = np.cumsum([0, *(len(text) + 1 for text in texts)])
        first = 0
        while self._by_folded and first < len(texts):
            last = int(offsets.searchsorted(offsets[first] + _CHARACTERS_AT_ONCE))
            layout = Layout(_BARRIER.join(["", *texts[first:last], ""]))
            *pieces, which = self._sieve.spans(layout.sums, layout.bases)
            if len(which):
                starts, ends = layout.unfold(*pieces)
                opens = layout.at_boundary(starts, closing=False)
                closes = layout.at_boundary(ends, closing=True)
                likely = (opens | layout.at_hump(starts)) & (closes | layout.at_hump(ends))
                certain = self._alone[which]
                certain[~self._verbatim.stands(which, layout.codes, starts, ends)] = None

                owners = offsets.searchsorted(starts + offsets[first] - 1, side="right") - 1
                origins = offsets[owners] - offsets[first] + 1
                # By a chance likeness of hashes, a span may run on into the next text.
                likely &= ends + offsets[first] <= offsets[owners + 1]
                columns = (owners, starts - origins, ends - origins, opens, closes, certain)
                yield zip(*(column[likely].tolist() for column in columns), strict=True)
            first = last
