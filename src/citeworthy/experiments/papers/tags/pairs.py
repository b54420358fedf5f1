"""The thesis's candidates, each a hashtag on an earlier post, and their features."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from citeworthy.candidates.tags.index import Floats
from citeworthy.candidates.tags.postings import Ints
from citeworthy.experiments.papers.tags.corpus import Corpus, Query, Search
from citeworthy.experiments.papers.tags.social import TIE_FEATURES
from citeworthy.experiments.papers.tags.topics import TagClusters, Topics, coarse_checkpoint

NINE = ("similarity", "recency", "trend", *TIE_FEATURES)
CONTENT = ("hashtag bag of words", "hashtag cluster distance", "hashtag popularity")

_RECENCY_SECONDS = 60_000
_WHOLE_TIMELINE = 1_500
_LIMITED_TIMELINE = 100
_CONTENT_POSTS = 2_000


class CandidateScope(Struct, frozen=True):
    """Where candidates come from. `circle` limits it by mutual friends and by mutual followers."""

    circle: tuple[int, int] | None = None
    content: bool = False
    topics: bool = False
    follows: bool = True

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the columns."""
        return NINE + CONTENT * self.content + ("LDA similarity",) * self.topics


class Pairs(NamedTuple):
    """A tag and a row of features for each candidate."""

    tags: Ints
    rows: Floats


class PairFinder:
    """Finds and describes candidates. All configurations can share one."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._clusters = cache(partial(TagClusters, corpus))
        self._topics = cache(partial(Topics, corpus))

    def pairs(self, query: Query, reach: CandidateScope) -> Pairs:
        """The circle's candidates, then those found by content alone."""
        corpus, index = self.corpus, self.corpus.index
        names = list(index.author_numbers)
        ties, followed = corpus.graph.ties(query.author, names, query.time, follows=reach.follows)
        circle = self._circle(query, reach, names, ties, followed)
        search = Search(corpus, query)
        found = search.best_posts(_CONTENT_POSTS, circle) if reach.content else circle[:0]
        posts = np.concatenate([circle, found])
        which, tags = index.uses(posts)
        if not len(tags):
            return Pairs(tags, np.empty((0, len(reach.features))))
        posts, by_content = posts[which], which >= len(circle)
        columns = [
            search.cosines(posts),
            np.exp((index.times(posts) - query.time) / _RECENCY_SECONDS),
            _shares(tags, ~by_content),
            ties[index.authors(posts)],
        ]
        if reach.content:
            clusters = self._clusters(coarse_checkpoint(query.before))
            content = (
                search.bag_scores()[tags],
                clusters.distances(query, tags),
                _shares(tags, by_content),
            )
            # The thesis defines these three only for candidates found by content.
            columns += [column * by_content for column in content]
        if reach.topics:
            columns.append(self._topics(coarse_checkpoint(query.before)).cosines(query, posts))
        return Pairs(tags, np.column_stack(columns))

    def companions(self, query: Query, tag: int) -> list[int]:
        """Appendix A: tags by how often they go with `tag`, and the query's words with the pair."""
        index = self.corpus.index
        posts = np.array(index.tags[tag].posts, np.int64)
        which, tags = index.uses(posts[posts < query.before])
        others, posts = tags[tags != tag], posts[which[tags != tag]]
        if not len(others):
            return []
        together = np.bincount(others)
        found = index.postings.find(query.terms, query.before, query.before)
        words = np.bincount(others, np.bincount(found.posts, minlength=query.before)[posts])
        scores = together / together.max() + words / max(words.max(), 1)
        return [
            int(each) for each in np.argsort(-scores, kind="stable")[: np.count_nonzero(together)]
        ]

    def _circle(
        self, query: Query, reach: CandidateScope, names: list[str], ties: Floats, followed: Ints
    ) -> Ints:
        corpus = self.corpus
        # An account that is yet to post must not take a place in the circle.
        members = [n for n in followed.tolist() if len(corpus.index.by_author(n, query.before, 1))]
        if reach.circle is not None:
            chosen: list[int] = []
            for measure, size in zip(
                ("mutual friends", "mutual followers"), reach.circle, strict=True
            ):
                closeness = ties[:, TIE_FEATURES.index(measure)]
                rest = [n for n in members if n not in chosen]
                chosen += sorted(rest, key=closeness.tolist().__getitem__, reverse=True)[:size]
            members = chosen
        latest = _WHOLE_TIMELINE if reach.circle is None else _LIMITED_TIMELINE
        authors = dict.fromkeys([query.author, *(names[n] for n in members)])
        return np.concatenate([corpus.timeline(name, query.before, latest) for name in authors])


def _shares(tags: Ints, among: NDArray[np.bool_]) -> Floats:
    return np.asarray(np.bincount(tags, among)[tags] / max(among.sum(), 1))
