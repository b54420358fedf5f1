"""An inverted index that takes one post at a time and answers for many terms at once."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from functools import partial
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from citeworthy.candidates.tags.posts import TermIds

Ints = NDArray[np.int64]

_PLACE_BITS = 32
_PLACE = (1 << _PLACE_BITS) - 1
_LOOSE_POSTS = 2_000
_MOST_WAITING = 10_000
_MOVED_TOGETHER = 50_000
_NO_POSTS = array("i")


class Found(NamedTuple):
    """In order of post, which of the terms asked for is in which; and each term's frequency."""

    terms: Ints
    posts: Ints
    frequencies: Ints


def spans(starts: Ints, lengths: Ints) -> Ints:
    """All the positions in the ranges with these starts and lengths."""
    ends = lengths.cumsum()
    offsets: Ints = (starts - ends + lengths).repeat(lengths)
    return offsets + np.arange(len(offsets))


class Postings:
    """Posts by term: one sorted array of term and post, and the latest posts in a dictionary."""

    def __init__(self) -> None:
        self._sorted: Ints = np.empty(0, np.int64)
        self._waiting: list[TermIds] = []
        self._loose: defaultdict[int, array[int]] = defaultdict(partial(array, "i"))
        self._loosened = 0
        self._merged = 0
        self._removed: list[int] = []

    def add(self, terms: TermIds) -> None:
        """Take the next post. Posts are numbered from 0."""
        self._waiting.append(terms)
        if len(self._waiting) >= _MOST_WAITING:
            self._merge()

    def remove(self, post: int) -> None:
        """Take a post out. The others keep their numbers."""
        self._removed.append(post)

    def find(self, terms: TermIds, before: int, latest: int, commonest: float = inf) -> Found:
        """For each term, its `latest` posts below the number `before`; none if over `commonest`."""
        self._settle()
        loose = [self._loose.get(term, _NO_POSTS) for term in terms.tolist()]
        if before < self._merged + len(self._waiting):
            loose = [posts[: bisect_left(posts, before)] for posts in loose]
        loose_counts = np.fromiter(map(len, loose), np.int64, len(loose))
        keys = terms.astype(np.int64) << _PLACE_BITS
        starts, ends = self._sorted.searchsorted(keys), self._sorted.searchsorted(keys + before)
        frequencies = ends - starts + loose_counts
        wanted = np.where(frequencies > commonest, 0, latest)
        from_loose = np.minimum(loose_counts, wanted)
        from_sorted = np.minimum(ends - starts, wanted - from_loose)
        older = self._sorted.take(spans(ends - from_sorted, from_sorted)) & _PLACE
        newer = [posts[-n:] for posts, n in zip(loose, from_loose.tolist(), strict=True) if n]
        posts = np.concatenate([older, np.frombuffer(b"".join(newer), np.int32)])
        which = np.arange(len(terms))
        entries = posts << _PLACE_BITS
        entries |= np.concatenate([which.repeat(from_sorted), which.repeat(from_loose)])
        entries.sort()
        return Found(entries & _PLACE, entries >> _PLACE_BITS, frequencies)

    def entries(self) -> tuple[Ints, Ints]:
        """Every term and post, in order of term."""
        self._merge()
        return self._sorted >> _PLACE_BITS, self._sorted & _PLACE

    def _settle(self) -> None:
        if self._removed or len(self._waiting) > _LOOSE_POSTS:
            self._merge()
        for post, terms in enumerate(
            self._waiting[self._loosened :], self._merged + self._loosened
        ):
            for term in terms.tolist():
                self._loose[term].append(post)
        self._loosened = len(self._waiting)

    def _merge(self) -> None:
        """The array is most of the index's memory, so it is changed where it lies, never copied."""
        if self._waiting:
            keys = np.concatenate(self._waiting).astype(np.int64)
            keys <<= _PLACE_BITS
            posts = np.arange(self._merged, self._merged + len(self._waiting), dtype=np.int32)
            keys |= posts.repeat(list(map(len, self._waiting)))
            keys.sort()
            end = len(self._sorted)
            self._sorted.resize(end + len(keys), refcheck=False)
            self._sorted[end:] = keys
            # A stable sort merges two sorted runs in one pass.
            self._sorted.sort(kind="stable")
            self._merged += len(self._waiting)
            self._waiting, self._loosened = [], 0
            self._loose.clear()
        if self._removed:
            self._sorted.resize(self._close_up(), refcheck=False)
            self._removed.clear()

    def _close_up(self) -> int:
        """Move the entries of the posts that stay to the front, and tell how many they are."""
        stays, end = np.ones(self._merged, bool), 0
        stays[self._removed] = False
        for start in range(0, len(self._sorted), _MOVED_TOGETHER):
            some = self._sorted[start : start + _MOVED_TOGETHER]
            kept = some[stays[some & _PLACE]]
            self._sorted[end : end + len(kept)] = kept
            end += len(kept)
        return end
