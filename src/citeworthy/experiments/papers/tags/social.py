"""The social graph, as it stood at any moment, and the thesis's six measures of a tie."""

from array import array
from collections.abc import Iterable
from functools import lru_cache
from math import inf

import numpy as np

from citeworthy.candidates.tags.index import Floats
from citeworthy.candidates.tags.postings import Ints
from citeworthy.candidates.tags.posts import Post, account, handles
from citeworthy.model.records import Follow, Like

TIE_FEATURES = (
    "attention",
    "favourites",
    "mutual friends",
    "mutual followers",
    "common hashtags",
    "reciprocal",
)


class Vocabulary(dict[str, int]):
    """Gives each new name the next number."""

    def __missing__(self, name: str) -> int:
        return self.setdefault(name, len(self))


class Relation:
    """Edges from accounts to things, added in order of time."""

    def __init__(self) -> None:
        self._times, self._sources, self._ends = array("d"), array("q"), array("q")

    def add(self, time: float, source: int, end: int) -> None:
        """Add an edge."""
        self._times.append(time)
        self._sources.append(source)
        self._ends.append(end)

    def count(self, time: float) -> int:
        """How many edges there were before a time."""
        return int(np.frombuffer(self._times).searchsorted(time))

    def first(self, count: int) -> tuple[Ints, Ints]:
        """The sources and ends of the first edges. Let go of them before adding another."""
        sources, ends = (np.frombuffer(each, np.int64) for each in (self._sources, self._ends))
        return sources[:count], ends[:count]


class SocialGraph:
    """Follows, likes, mentions and replies, and who has used which tag."""

    def __init__(self, follows: Iterable[Follow], likes: Iterable[Like]) -> None:
        self._accounts, self._tags = Vocabulary(), Vocabulary()
        self._follows, self._likes = Relation(), Relation()
        self._mentions, self._tagging = Relation(), Relation()
        self._tagged: set[tuple[int, int]] = set()
        self._author_of: dict[str, int] = {}
        followed = ((f.time, account(f.follower), account(f.followee)) for f in follows)
        liked = ((like.time, account(like.account), like.document) for like in likes)
        for relation, edges, ends in (
            (self._follows, followed, self._accounts),
            (self._likes, liked, Vocabulary()),
        ):
            since: dict[tuple[int, int], float] = {}
            for time, source, end in edges:
                edge = (self._accounts[source], ends[end])
                since[edge] = min(since.get(edge, inf), time.timestamp() if time else -inf)
            for edge in sorted(since, key=since.__getitem__):
                relation.add(since[edge], *edge)
        self._by_follows = lru_cache(maxsize=2_000)(self._measure_follows)

    def see(self, post: Post, tags: Iterable[str]) -> None:
        """Note whom a post mentions or answers, and its tags."""
        if not post.author:
            return
        document, author = post.document, self._accounts[post.author]
        self._author_of[document.id] = author
        named = map(account, document.mentioned) if document.mentioned else handles(document.text)
        addressed = {self._accounts[name] for name in named}
        addressed.add(self._author_of.get(document.reply_to, author))
        for other in addressed - {author}:
            self._mentions.add(post.time, author, other)
        for edge in {(author, self._tags[tag]) for tag in tags} - self._tagged:
            self._tagged.add(edge)
            self._tagging.add(post.time, *edge)

    def ties(
        self, name: str, others: Iterable[str], time: float, *, follows: bool
    ) -> tuple[Floats, Ints]:
        """A row of TIE_FEATURES for each of `others`, and the places of those `name` follows."""
        author, them = self._accounts[name], tuple(map(self._accounts.__getitem__, others))
        known = self._follows.count(time) if follows else 0
        friends, followers, reciprocal, followed = self._by_follows(author, them, known)
        numbers = np.array(them)
        favourites, hashtags = (
            _jaccard(*each.first(each.count(time)), author, numbers)
            for each in (self._likes, self._tagging)
        )
        sources, ends = self._mentions.first(self._mentions.count(time))
        given = _counts(ends[sources == author], numbers) / max((sources == author).sum(), 1)
        got = _counts(sources[ends == author], numbers) / np.maximum(_counts(sources, numbers), 1)
        columns = ((given + got) / 2, favourites, friends, followers, hashtags, reciprocal)
        return np.column_stack(columns), followed

    def _measure_follows(
        self, author: int, others: tuple[int, ...], known: int
    ) -> tuple[Floats, Floats, Floats, Ints]:
        sources, ends = self._follows.first(known)
        them = np.array(others)
        follows = np.isin(them, ends[sources == author])
        is_mutual = follows & np.isin(them, sources[ends == author])
        return (
            _jaccard(sources, ends, author, them),
            _jaccard(ends, sources, author, them),
            np.where(is_mutual, 1.0, 0.5),
            follows.nonzero()[0],
        )


def _counts(values: Ints, wanted: Ints) -> Ints:
    return np.bincount(values, minlength=wanted.max() + 1)[wanted]


def _jaccard(sources: Ints, ends: Ints, author: int, others: Ints) -> Floats:
    own = ends[sources == author]
    shared = _counts(sources[np.isin(ends, own, kind="table")], others)
    return np.asarray(shared / np.maximum(len(own) + _counts(sources, others) - shared, 1))
