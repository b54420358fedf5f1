"""The thesis's view of the stream: tagged posts in a BM25 index, timelines and the graph.

Every question names a moment, so a past post can be asked about as it would have been then.
"""

from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from functools import partial
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from citeworthy.candidates.tags.index import Floats, PostIndex
from citeworthy.candidates.tags.postings import Ints
from citeworthy.candidates.tags.posts import Post, TermIds
from citeworthy.experiments.papers.tags.social import SocialGraph, Vocabulary
from citeworthy.text.tokens import stems

_K1, _B = 1.2, 0.75


class Query(NamedTuple):
    """A post without its tags, and how many tagged posts came `before` it."""

    terms: TermIds
    time: float
    author: str
    before: int


class Corpus:
    """All the tagged posts so far. A term counts once in a post."""

    def __init__(self, graph: SocialGraph) -> None:
        self.graph = graph
        self.index = PostIndex()
        self.queries: list[Query] = []
        self._vocabulary = Vocabulary()
        self._frequencies: Counter[int] = Counter()
        self._norms = array("d")
        self._timelines: defaultdict[str, array[int]] = defaultdict(partial(array, "i"))

    def see(self, post: Post, tags: dict[str, str]) -> None:
        """Take in the next post."""
        self.graph.see(post, tags)
        self._timelines[post.author].append(len(self.index))
        if tags:
            query = self.query(post)
            terms, counts = query.terms.tolist(), self._frequencies
            counts.update(terms)
            self._norms.append(
                sqrt(sum(log(1 + (query.before + 1) / counts[t]) ** 2 for t in terms))
            )
            self.queries.append(query)
            self.index.add(post.time, post.author, list(tags.values()), query.terms)

    def query(self, post: Post) -> Query:
        """A new post as a query: its stems, without stop words."""
        terms = sorted({self._vocabulary[stem] for stem in stems(post.words)})
        return Query(np.array(terms, np.int32), post.time, post.author, len(self.index))

    def timeline(self, author: str, before: int, latest: int) -> Ints:
        """The tagged ones among an author's latest posts."""
        marks = self._timelines[author]
        oldest = bisect_right(marks, before) - latest
        posts = self.index.by_author(self.index.author_numbers.get(author, 0), before, latest)
        return posts[posts >= marks[oldest]] if oldest > 0 else posts

    def norms(self, posts: Ints) -> Floats:
        """The lengths of posts' TF-IDF vectors when they arrived."""
        return np.frombuffer(self._norms)[posts]


class Search:
    """One query against the whole corpus."""

    def __init__(self, corpus: Corpus, query: Query) -> None:
        self._corpus = corpus
        self._query = query
        self._found = corpus.index.postings.find(query.terms, query.before, query.before)

    def cosines(self, posts: Ints) -> Floats:
        """The TF-IDF cosine between the query and each post."""
        found, before = self._found, self._query.before
        squares = np.log(1 + before / np.maximum(found.frequencies, 1)) ** 2
        products = np.bincount(found.posts, squares[found.terms], before)[posts]
        norms = np.sqrt(squares.sum()) * self._corpus.norms(posts)
        return np.asarray(np.minimum(products / np.maximum(norms, 1e-9), 1))

    def best_posts(self, count: int, but: Ints) -> Ints:
        """The posts that BM25 ranks highest, leaving out some."""
        found, before = self._found, self._query.before
        if not len(found.posts):
            return found.posts
        lengths = self._corpus.index.lengths(np.arange(before))
        weights = bm25(
            1, found.frequencies[found.terms], before, lengths[found.posts] / lengths.mean()
        )
        scores = np.bincount(found.posts, weights, before)
        scores[but] = 0
        posts = (scores > 0).nonzero()[0]
        return posts[np.argsort(-scores[posts], kind="stable")[:count]]

    def bag_scores(self) -> Floats:
        """For each tag, BM25 between the query and all the words that have gone with the tag."""
        index, found = self._corpus.index, self._found
        posts, tags = index.uses(np.arange(self._query.before))
        sizes = np.bincount(tags, index.lengths(posts))
        which, used = index.uses(found.posts)
        cells, counts = np.unique(found.terms[which] * len(sizes) + used, return_counts=True)
        terms, bags = np.divmod(cells, len(sizes))
        weights = bm25(counts, np.bincount(terms)[terms], len(sizes), sizes[bags] / sizes.mean())
        return np.asarray(np.bincount(bags, weights, len(sizes)), float)


def bm25(counts: Ints | int, frequencies: Ints, total: int, relative_lengths: Floats) -> Floats:
    """Each term's weight in a text, with Elasticsearch's formula and defaults."""
    idf = np.log(1 + (total - frequencies + 0.5) / (frequencies + 0.5))
    return np.asarray(idf * counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * relative_lengths)))
