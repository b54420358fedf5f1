"""Any number of names, found in one pass over the text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain

import numpy as np
from ahocorasick_rs import AhoCorasick

from citeworthy.matching.names import Name
from citeworthy.matching.spelling import inside_tag, spells
from citeworthy.text.boundaries import Layout
from citeworthy.text.folding import fold

Found = tuple[int, int, Name]

# Texts are joined for speed. No name holds this character, so no match runs from one to the next.
_BARRIER = "\0"
_CHARACTERS_AT_ONCE = 200_000


class Matcher:
    """Runs one automaton over folded text, then checks each hit against the original."""

    def __init__(self, names: Iterable[Name]) -> None:
        by_folded: dict[str, list[Name]] = {}
        for name in names:
            folded = fold(name.text)
            if folded and _BARRIER not in folded:
                by_folded.setdefault(folded, []).append(name)
        self._names = list(by_folded.values())
        self._automaton = AhoCorasick(list(by_folded), store_patterns=False)

    def find(self, texts: Sequence[str]) -> list[list[Found]]:
        """For each text, the start, end and name of every match, overlapping ones too."""
        found: list[list[Found]] = []
        for group in _groups(texts):
            found += self._find_together(group)
        return found

    def _find_together(self, texts: Sequence[str]) -> list[list[Found]]:
        found: list[list[Found]] = [[] for _ in texts]
        folded = _BARRIER.join(["", *map(fold, texts), ""])
        hits = self._automaton.find_matches_as_indexes(folded, overlapping=True)
        if not hits:
            return found

        # Without spaces a short name turns up inside many words, so those are dropped in bulk.
        patterns, *spans = np.fromiter(chain.from_iterable(hits), np.intp).reshape(-1, 3).T
        layout = Layout(_BARRIER.join(["", *texts, ""]))
        starts, ends, whole = layout.unfold(*spans)
        opens = layout.at_boundary(starts, closing=False)
        closes = layout.at_boundary(ends, closing=True)
        likely = whole & (opens | layout.at_hump(starts)) & (closes | layout.at_hump(ends))

        offsets = np.array(list(accumulate((len(text) + 1 for text in texts), initial=1)))
        owners = np.searchsorted(offsets, starts, side="right") - 1
        columns = (
            owners,
            patterns,
            starts - offsets[owners],
            ends - offsets[owners],
            opens,
            closes,
        )
        for owner, pattern, start, end, is_open, is_closed in np.array(columns).T[likely].tolist():
            text = texts[owner]
            if (is_open or inside_tag(text, start)) and (is_closed or inside_tag(text, end)):
                names = self._names[pattern]
                found[owner] += [(start, end, n) for n in names if spells(n, text, start, end)]
        return found


def _groups(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    first = size = 0
    for index, text in enumerate(texts, 1):
        size += len(text)
        if size >= _CHARACTERS_AT_ONCE or index == len(texts):
            yield texts[first:index]
            first, size = index, 0
