"""The two models that are fitted on the corpus: clusters of hashtags, and LDA topics."""

import warnings

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.cluster import KMeans
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from citeworthy.candidates.tags.index import Floats
from citeworthy.candidates.tags.postings import Ints
from citeworthy.experiments.papers.tags.corpus import Corpus, Query, bm25

_CLUSTERS = 50
_TOPICS = 20
_POSTS_FOR_TOPICS = 3_000


def checkpoint(count: int) -> int:
    """How many of `count` posts a model is fitted on: a fixed step, at most a fifth behind."""
    spare_bits = max(count.bit_length() - 3, 0)
    return count >> spare_bits << spare_bits


def coarse_checkpoint(count: int) -> int:
    """The same for slow models: the largest power of two."""
    return 1 << count.bit_length() >> 1


class TagClusters:
    """K-means on the BM25 vectors of the hashtags' bags of words, from the first `count` posts."""

    def __init__(self, corpus: Corpus, count: int) -> None:
        words = _matrix(corpus.queries[:count])
        posts, tags = corpus.index.uses(np.arange(count))
        bags = (csr_matrix((np.ones(len(tags)), (tags, posts))) @ words).tocoo()
        sizes = np.bincount(bags.row, bags.data, bags.shape[0])
        frequencies = np.bincount(bags.col)[bags.col]
        bags.data = bm25(bags.data, frequencies, len(sizes), sizes[bags.row] / sizes.mean())
        means = KMeans(
            min(_CLUSTERS, len(sizes) // 4 + 1),
            init="random",
            n_init=1,
            max_iter=10,
            random_state=0,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self._clusters: Ints = means.fit_predict(normalize(bags.tocsr()))
        self._centres: Floats = normalize(means.cluster_centers_)

    def distances(self, query: Query, tags: Ints) -> Floats:
        """The cosine distance from a query to each tag's cluster; 1 for a tag that has none yet."""
        known = query.terms[query.terms < self._centres.shape[1]]
        nearness = self._centres[:, known].sum(1) / np.sqrt(max(len(query.terms), 1))
        is_clustered = tags < len(self._clusters)
        return np.where(is_clustered, 1 - nearness[self._clusters[tags * is_clustered]], 1.0)


class Topics:
    """LDA on the latest of the first `count` posts. A post's topics are the mean of its words'."""

    def __init__(self, corpus: Corpus, count: int) -> None:
        self._corpus = corpus
        words = _matrix(corpus.queries[max(0, count - _POSTS_FOR_TOPICS) : count])
        used = np.unique(np.append(words.indices, 0))
        model = LatentDirichletAllocation(
            _TOPICS, learning_method="online", max_iter=2, max_doc_update_iter=20, random_state=0
        ).fit(words[:, used])
        self._of_words = np.zeros((words.shape[1], _TOPICS))
        self._of_words[used] = normalize(model.components_.T, "l1")
        self._of_posts = np.empty((0, _TOPICS))

    def cosines(self, query: Query, posts: Ints) -> Floats:
        """The cosine between a query's topics and those of each post."""
        if len(self._of_posts) < query.before:
            newer = self._mixtures(self._corpus.queries[len(self._of_posts) :])
            self._of_posts = np.concatenate([self._of_posts, newer])
        return np.asarray((self._of_posts @ self._mixtures([query])[0])[posts])

    def _mixtures(self, queries: list[Query]) -> Floats:
        words = _matrix(queries)
        words.resize(len(queries), len(self._of_words))
        return np.asarray(normalize(words @ self._of_words))


def _matrix(queries: list[Query]) -> csr_matrix:
    terms = np.concatenate([query.terms for query in queries])
    ends = np.cumsum([0, *(len(query.terms) for query in queries)])
    return csr_matrix((np.ones(len(terms)), terms, ends), (len(queries), terms.max(initial=0) + 1))
