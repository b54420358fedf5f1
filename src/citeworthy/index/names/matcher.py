"""Any number of names, found in one pass over the text."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from citeworthy.index.names.bloom_filter import BloomFilter
from citeworthy.index.names.exact import WIDTH
from citeworthy.index.names.verification import Verifier
from citeworthy.model.names import Name
from citeworthy.text.boundaries import Layout, Positions
from citeworthy.text.folding import fold
from citeworthy.text.inflection import chinese_spellings

Found = tuple[int, int, Name]

MOST_OF_A_NAME = 2_000

# Texts are joined for speed, and padded for what reads ahead. No name holds this character.
_BARRIER = "\0"
# Enough to spread the cost of each call to NumPy, and few enough for small arrays.
_CHARACTERS_AT_ONCE = 500_000


class Table(NamedTuple):
    """Matches as columns: the index of the text, the span in it, and the index of the name."""

    texts: Positions
    starts: Positions
    ends: Positions
    names: Positions


class Matcher:
    """Finds possible names in the folded text with a Bloom filter, then verifies each."""

    def __init__(self, names: Iterable[Name]) -> None:
        # A Chinese name is looked for in each script, and reported as it was given.
        self.names = list(names)
        spelt = self.names.copy()
        for name in self.names.copy():
            for text in chinese_spellings(name.text):
                self.names.append(name)
                spelt.append(replace(name, text=text))
        self._by_folded: dict[str, list[int]] = {}
        for number, name in enumerate(spelt):
            folded = fold(name.text)
            if folded and _BARRIER not in folded:
                self._by_folded.setdefault(folded, []).append(number)
        self._filter = BloomFilter(list(self._by_folded))
        self._verifier = Verifier(spelt, self._by_folded)

    def find(self, texts: Sequence[str]) -> list[list[Found]]:
        """For each text, the start, end and name of every match, overlapping ones too.

        Of one name in one text, only the first `MOST_OF_A_NAME` are listed.
        """
        found: list[list[Found]] = [[] for _ in texts]
        for table in self.tables(texts):
            kept = _first_of_each(table.texts * len(self.names) + table.names)
            columns = (column[kept].tolist() for column in table)
            for index, start, end, name in zip(*columns, strict=True):
                found[index].append((start, end, self.names[name]))
        return found

    def tables(self, texts: Sequence[str]) -> Iterator[Table]:
        """The same matches, those of several whole texts at a time."""
        offsets = np.fromiter(map(len, ["", *texts]), np.intp).cumsum() + np.arange(len(texts) + 1)
        if offsets[-1] > _CHARACTERS_AT_ONCE:
            _keep_freed_memory()
        first = 0
        while self._by_folded and first < len(texts):
            last = int(offsets.searchsorted(offsets[first] + _CHARACTERS_AT_ONCE))
            joined = _BARRIER.join(["", *texts[first:last], _BARRIER * WIDTH])
            layout = Layout(joined)
            spans = layout.unfold(self._filter.spans(layout))
            if len(spans.starts):
                (starts, ends), numbers = self._verifier.named(joined, layout, spans)
                origins = offsets[first:last] - offsets[first] + 1
                owners = origins.searchsorted(starts, side="right") - 1
                origins = origins[owners]
                yield Table(owners + first, starts - origins, ends - origins, numbers)
            first = last


def _first_of_each(keys: Positions) -> Positions:
    """The indexes, in order, of the first `MOST_OF_A_NAME` keys of each value."""
    order = keys.argsort(kind="stable")
    is_late = keys[order[MOST_OF_A_NAME:]] == keys[order[:-MOST_OF_A_NAME]]
    return np.delete(np.arange(len(keys)), order[MOST_OF_A_NAME:][is_late])


@cache
def _keep_freed_memory() -> None:
    """Stop glibc from returning each pass's arrays to the system, which slows a scan by a sixth.

    It stops once it has freed a larger block: see M_MMAP_THRESHOLD in mallopt's manual.
    """
    np.empty(32_000_000, np.uint8)
