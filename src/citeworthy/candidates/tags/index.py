"""The latest tagged posts in memory: by term, by tag and by author.

It is a function of the stored posts alone, so it is the same after any restart. Its numbers for
tags and authors are not, and must never decide an order.
"""

from array import array
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from citeworthy.candidates.tags.postings import Ints, Postings, spans
from citeworthy.candidates.tags.posts import TermIds, account_number
from citeworthy.text.hashtags import identity

Floats = NDArray[np.float64]

NOBODY = 0


class Tag:
    """A tag, the posts that bear it, and how they spell it."""

    __slots__ = ("_counts", "_spellings", "identity", "posts", "spelling")

    def __init__(self, identity: str) -> None:
        self.identity = identity
        self.posts = array("i")
        self.spelling = ""
        self._spellings: tuple[str, ...] = ()
        self._counts: list[int] = []

    def add(self, post: int, spelling: str) -> int:
        """Take the next post, and tell the number of its spelling."""
        if spelling not in self._spellings:
            self._spellings += (spelling,)
            self._counts.append(0)
        self.posts.append(post)
        self._counts[number := self._spellings.index(spelling)] += 1
        if spelling != self.spelling:
            self._choose_spelling()
        return number

    def remove(self, post: int, spelling: int) -> None:
        """Take a post out, given the number of its spelling."""
        del self.posts[bisect_left(self.posts, post)]
        self._counts[spelling] -= 1
        self._choose_spelling()

    def _choose_spelling(self) -> None:
        self.spelling = max(zip(self._counts, self._spellings, strict=True))[1]


class PostIndex:
    """Posts are numbered from 0. A *use* is one tag on one post."""

    def __init__(self) -> None:
        self.postings = Postings()
        self.tags: list[Tag] = []
        self.tag_numbers: dict[str, int] = {}
        self.author_numbers: dict[str, int] = {"": NOBODY}
        self._posts_by_author = [array("i")]
        self._accounts = array("q", [-1])
        self._times = array("d")
        self._authors = array("q")
        self._lengths = array("q")
        self._first_uses = array("q")
        self._use_counts = array("q")
        self._used_tags = array("q")
        self._used_spellings = array("i")

    def __len__(self) -> int:
        return len(self._times)

    def add(self, time: float, author: str, spellings: Sequence[str], terms: TermIds) -> None:
        """Take the next post. One with no tags only holds the place of a removed one."""
        post = len(self)
        writer = self.author_numbers.setdefault(author, len(self.author_numbers))
        if writer == len(self._posts_by_author):
            self._posts_by_author.append(array("i"))
            self._accounts.append(account_number(author))
        if writer != NOBODY:
            self._posts_by_author[writer].append(post)
        self.postings.add(terms)
        self._times.append(time)
        self._authors.append(writer)
        self._lengths.append(len(terms))
        self._first_uses.append(len(self._used_tags))
        self._use_counts.append(len(spellings))
        for spelling in spellings:
            name = identity(spelling)
            number = self.tag_numbers.setdefault(name, len(self.tags))
            if number == len(self.tags):
                self.tags.append(Tag(name))
            self._used_tags.append(number)
            self._used_spellings.append(self.tags[number].add(post, spelling))

    def remove(self, post: int) -> None:
        """Leave nothing of a post but its place and time."""
        first = self._first_uses[post]
        for use in range(first, first + self._use_counts[post]):
            self.tags[self._used_tags[use]].remove(post, self._used_spellings[use])
        if self._authors[post] != NOBODY:
            self._posts_by_author[self._authors[post]].remove(post)
        self.postings.remove(post)
        self._authors[post] = NOBODY
        self._lengths[post] = self._use_counts[post] = 0

    def count_until(self, time: float) -> int:
        """How many posts had arrived by a time."""
        return int(np.frombuffer(self._times).searchsorted(time, "right"))

    def by_author(self, author: int, before: int, latest: int) -> Ints:
        """An author's latest posts among those numbered below `before`."""
        posts = self._posts_by_author[author]
        end = bisect_left(posts, before)
        return np.array(posts[max(0, end - latest) : end], np.int64)

    def uses(self, posts: Ints) -> tuple[Ints, Ints]:
        """For each use in some posts, which of them it is in, and its tag."""
        counts = _gather(self._use_counts, posts)
        uses = spans(_gather(self._first_uses, posts), counts)
        return np.arange(len(posts)).repeat(counts), _gather(self._used_tags, uses)

    def times(self, posts: Ints) -> Floats:
        """When posts arrived."""
        return np.frombuffer(self._times).take(posts)

    def authors(self, posts: Ints) -> Ints:
        """Who wrote posts."""
        return _gather(self._authors, posts)

    def accounts(self, authors: Ints) -> Ints:
        """The `account_number` of authors."""
        return _gather(self._accounts, authors)

    def lengths(self, posts: Ints) -> Ints:
        """How many terms posts have."""
        return _gather(self._lengths, posts)


def _gather(values: "array[int]", places: Ints) -> Ints:
    return np.frombuffer(values, np.int64).take(places)
