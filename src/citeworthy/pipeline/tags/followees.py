"""Whom each author follows, among the authors of tagged posts."""

from math import inf

import numpy as np

from citeworthy.candidates.tags.index import Floats
from citeworthy.candidates.tags.postings import Ints
from citeworthy.candidates.tags.posts import Post, account_number
from citeworthy.store.graph import Graph

_CACHED_FOLLOWS = 2_000_000
_COST_OF_AN_AUTHOR = 50


class Followees:
    """Follows as arrays, read once for each author until the graph changes."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._changes = graph.changes
        self._cache: dict[str, tuple[Ints, Floats]] = {}
        self._size = 0

    def of(self, post: Post) -> Ints:
        """The accounts that a post's author followed when it arrived, as sorted numbers."""
        if self._changes != self._graph.changes or self._size > _CACHED_FOLLOWS:
            self._changes, self._cache, self._size = self._graph.changes, {}, 0
        author = post.document.author
        if author not in self._cache:
            follows = self._graph.followed_by(author)
            accounts = np.array([account_number(name) for name, _ in follows], np.int64)
            since = np.array([-inf if time is None else time for _, time in follows])
            order = accounts.argsort()
            self._cache[author] = (accounts[order], since[order])
            self._size += len(follows) + _COST_OF_AN_AUTHOR
        accounts, since = self._cache[author]
        return accounts[since <= post.time]
