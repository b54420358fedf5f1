"""The latest tagged posts in memory: by term, by tag and by author.

It is a function of the stored posts alone, so it is the same after any restart. Its numbers for
tags and authors are not, and must never decide an order.
"""

from array import array
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from citeworthy.tags.postings import Ints, Postings, spans
from citeworthy.tags.posts import Terms, account_number
from citeworthy.text.hashtags import identity

Floats = NDArray[np.float64]

NOBODY = 0


class Tag:
    """A tag, the posts that bear it, and how they spell it."""

    __slots__ = ("_spellings", "identity", "posts", "spelling")

    def __init__(self, identity: str) -> None:
        self.identity = identity
        self.posts = array("i")
        self.spelling = ""
        self._spellings: dict[str, int] = {}

    def count(self, spelling: str, change: int) -> None:
        """Count a spelling in or out, and keep `spelling` the usual one."""
        counts = self._spellings
        counts[spelling] = counts.get(spelling, 0) + change
        if change < 0 or spelling != self.spelling:
            self.spelling = max(zip(counts.values(), counts, strict=True))[1]


class PostIndex:
    """Posts are numbered from 0. A *use* is one tag on one post."""

    def __init__(self) -> None:
        self.postings = Postings()
        self.tags: list[Tag] = []
        self.tag_numbers: dict[str, int] = {}
        self.author_numbers: dict[str, int] = {"": NOBODY}
        self._posts_by_author = [array("i")]
        self._accounts = array("q", [-1])
        self._spellings: list[Sequence[str]] = []
        self._times = array("d")
        self._authors = array("q")
        self._lengths = array("q")
        self._first_uses = array("q")
        self._use_counts = array("q")
        self._used_tags = array("q")

    def __len__(self) -> int:
        return len(self._times)

    def add(self, time: float, author: str, spellings: Sequence[str], terms: Terms) -> None:
        """Take the next post. One with no tags only holds the place of a removed one."""
        post = len(self)
        writer = self.author_numbers.setdefault(author, len(self.author_numbers))
        if writer == len(self._posts_by_author):
            self._posts_by_author.append(array("i"))
            self._accounts.append(account_number(author))
        if writer != NOBODY:
            self._posts_by_author[writer].append(post)
        self.postings.add(terms)
        self._spellings.append(spellings)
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
            tag = self.tags[number]
            tag.posts.append(post)
            tag.count(spelling, 1)
            self._used_tags.append(number)

    def remove(self, post: int) -> None:
        """Leave nothing of a post but its place and time."""
        for spelling in self._spellings[post]:
            tag = self.tags[self.tag_numbers[identity(spelling)]]
            del tag.posts[bisect_left(tag.posts, post)]
            tag.count(spelling, -1)
        if self._authors[post] != NOBODY:
            self._posts_by_author[self._authors[post]].remove(post)
        self.postings.remove(post)
        self._spellings[post] = ()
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
