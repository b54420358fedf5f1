"""Models B and C and their hybrid, for an author who has just posted on a story.

Each works out one row of the thesis's user-to-user matrix, from the sparse columns that bear on
it. `k` and `l` are the thesis's limits on stories and on neighbours; None sets no limit.
`equations.py` says the same literally.
"""

from collections.abc import Sequence
from math import nan
from typing import TypeAlias

import numpy as np
from scipy.sparse import csc_array

from citeworthy.experiments.papers.stories.user_story_matrix import Indexes, Story, UserStoryMatrix
from citeworthy.ranking.examples import Floats

Limit: TypeAlias = int | None

# Similarities that differ only by rounding are a tie, which the earlier author wins.
DECIMALS = 12


class Cluster:
    """Model B: a story with the `k` earlier ones most like it, seen from one author."""

    def __init__(self, matrix: UserStoryMatrix, name: str, author: str, k: Limit) -> None:
        self._story = story = matrix.story(name)
        nearest = np.argsort(-story.similarity, kind="stable")[:k]
        nearest = nearest[story.similarity[nearest] > 0]
        self._weights = np.append(1.0, story.similarity[nearest])
        stories = [story, *map(matrix.stories.__getitem__, nearest.tolist())]
        own = np.array([s.scores[s.rows[author]] if author in s.rows else 0.0 for s in stories])
        self._entries, self._cosines = np.zeros(0, np.int64), np.zeros(0)
        self._columns, self._scores = self._entries, self._cosines
        if own.any():
            self._compare(matrix.scores(stories), own, matrix.numbers[author])

    def predicted_score(self) -> float:
        """Equations 4.2 and 4.3: the neighbours' scores, averaged in each story and then across."""
        size = len(self._weights)
        totals = np.bincount(self._columns, self._cosines, size)
        sums = np.bincount(self._columns, self._cosines * self._scores, size)
        known = totals > 0
        weights = self._weights[known]
        predicted = sums[known] / totals[known]
        return float((predicted * weights).sum() / weights.sum()) if known.any() else nan

    def borrowed_features(self, limits: Sequence[Limit]) -> Floats:
        """The hybrid: equation 4.8 on these cosines, a row for each `l`."""
        # The first column is the story's own, so its entries are numbered as the story's rows are.
        in_story = self._columns == 0
        return _borrow(self._story, self._entries[in_story], self._cosines[in_story], limits)

    def _compare(self, scores: csc_array, own: Floats, number: int) -> None:
        """Equation 4.1, for each entry of an author whose cosine with this one is not 0."""
        products = scores @ own
        products[number] = 0
        self._entries = entries = np.flatnonzero(products.take(scores.indices) > 0)
        authors, self._scores = scores.indices[entries], scores.data[entries]
        counts = np.diff(np.searchsorted(entries, scores.indptr))
        self._columns = np.repeat(np.arange(len(own)), counts)
        squares = np.bincount(authors, self._scores**2)[authors]
        self._cosines = products[authors] / np.sqrt(squares * (own**2).sum())


def shared_features(
    matrix: UserStoryMatrix, name: str, author: str, ks: Sequence[Limit], limits: Sequence[Limit]
) -> Floats:
    """Model C, equations 4.7 and 4.8: the neighbours' features, a row for each `k` and `l`."""
    story = matrix.story(name)
    written = np.sort(matrix.written[author])
    earlier = written[written < len(story.similarity)]
    earlier = earlier[np.argsort(-story.similarity[earlier], kind="stable")]
    if not len(earlier):
        return np.tile(_borrow(story, earlier, np.zeros(0), limits), (len(ks), 1))
    rows, columns = _in_common(matrix, story, author, earlier)
    similarity = story.similarity[earlier][columns]
    common = np.bincount(rows)
    neighbours = np.flatnonzero(common)
    # The columns run from the most alike story down, so a row's first k entries are its best.
    ranks = np.arange(len(rows)) - (np.cumsum(common) - common)[rows]
    borrowed = []
    for k in ks:
        most = k or len(earlier)
        sums = np.bincount(rows, similarity * (ranks < most))[neighbours]
        borrowed.append(_borrow(story, neighbours, sums / common[neighbours].clip(0, most), limits))
    return np.concatenate(borrowed)


def _in_common(
    matrix: UserStoryMatrix, story: Story, author: str, places: Indexes
) -> tuple[Indexes, Indexes]:
    """Which of the story's other authors wrote on which of `places`, ordered by author."""
    row_of = np.full(len(matrix.numbers), -1, np.int32)
    row_of[story.authors] = np.arange(len(story.authors))
    row_of[matrix.numbers[author]] = -1
    authors = [matrix.stories[place].authors for place in places.tolist()]
    rows = row_of.take(np.concatenate(authors))
    kept = np.flatnonzero(rows >= 0)
    starts = np.searchsorted(kept, np.cumsum([0, *map(len, authors)]))
    shape = (len(story.authors), len(places))
    by_author = csc_array((np.ones(len(kept), bool), rows[kept], starts), shape=shape).tocsr()
    return np.repeat(np.arange(shape[0]), np.diff(by_author.indptr)), by_author.indices


def _borrow(story: Story, rows: Indexes, similarities: Floats, limits: Sequence[Limit]) -> Floats:
    """The weighted mean features of the nearest of some authors, a row for each limit."""
    similarities = similarities.round(DECIMALS)
    most = max(limit or len(rows) for limit in limits)
    floor = np.partition(similarities, -most)[-most] if most < len(rows) else 0
    near = np.flatnonzero((similarities >= floor) & (similarities > 0))
    near = near[np.argsort(-similarities[near], kind="stable")[:most]]
    values = story.means(rows[near])
    if not len(near):
        return np.full((len(limits), values.shape[1]), nan)
    known, ends = ~np.isnan(values), [min(limit or most, len(near)) - 1 for limit in limits]
    weights = similarities[near, None] * known
    sums = np.cumsum(weights * np.where(known, values, 0), axis=0)[ends]
    with np.errstate(invalid="ignore"):
        means: Floats = sums / np.cumsum(weights, axis=0)[ends]
    return means
