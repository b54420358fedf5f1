"""TweetSense, E-TweetSense and their variants, as configurations of one ranker."""

import warnings
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.preprocessing import StandardScaler

from citeworthy.candidates.tags.index import Floats
from citeworthy.candidates.tags.posts import Post
from citeworthy.experiments.papers.tags.corpus import Corpus, Query
from citeworthy.experiments.papers.tags.pairs import CandidateScope, PairFinder
from citeworthy.experiments.papers.tags.social import SocialGraph
from citeworthy.experiments.papers.tags.topics import checkpoint
from citeworthy.formats.datasets import Dataset
from citeworthy.model.errors import NotFoundError, OnProblem
from citeworthy.model.records import Follow, Like

TRAINING_POSTS = 250
PAIRS_A_POST = 1_000
PERSONAL_POSTS = 15
FEWEST_PERSONAL_POSTS = 10
_COMPANIONS = 10


class Configuration(Struct, frozen=True):
    """One of the thesis's systems."""

    reach: CandidateScope
    svm: bool = False
    personal: bool = False
    companions: bool = False


_LIMITED = CandidateScope((50, 20), content=True)
CONFIGURATIONS = {
    "tweetsense": Configuration(CandidateScope()),
    "tweetsense-svm": Configuration(CandidateScope(), svm=True),
    "tweetsense-lda": Configuration(CandidateScope(topics=True)),
    "limited-1": Configuration(CandidateScope((0, 0), content=True)),
    "limited-3010": Configuration(CandidateScope((30, 10), content=True)),
    "limited-5020-circle": Configuration(CandidateScope((50, 20))),
    "e-tweetsense": Configuration(_LIMITED),
    "e-tweetsense-personal": Configuration(_LIMITED, personal=True),
    "e-tweetsense-several": Configuration(_LIMITED, companions=True),
}


class Linear(NamedTuple):
    """A linear model's weights on standardised features, and the features' deviations."""

    weights: Floats
    deviations: Floats


class ThesisRanker:
    """Ranks each tag by its best candidate. Models are fitted when first needed."""

    def __init__(self, finder: PairFinder, configuration: Configuration) -> None:
        self._finder = finder
        self._corpus = finder.corpus
        self.configuration = configuration
        self._fitted_on = 0
        self.shared: Linear | None = None
        self._personal: dict[str, Linear | None] = {}

    def see(self, post: Post, tags: dict[str, str]) -> None:
        """Add a post to the corpus."""
        self._corpus.see(post, tags)

    def tags(self, post: Post) -> list[str]:
        """A new post's tags, best first."""
        query = self._corpus.query(post)
        return self.rank(query, self.model_for(query))[0]

    def model_for(self, query: Query) -> Linear | None:
        """The author's own model, if it is asked for and they have the posts, or the shared."""
        count = checkpoint(query.before)
        if count != self._fitted_on:
            later_half = np.linspace(count // 2, count - 1, TRAINING_POSTS, dtype=int)
            self.shared = self._fit(sorted(set(later_half.tolist())))
            self._fitted_on, self._personal = count, {}
        if self.configuration.personal and query.author not in self._personal:
            index = self._corpus.index
            own = index.by_author(index.author_numbers.get(query.author, 0), count, PERSONAL_POSTS)
            is_enough = len(own) >= FEWEST_PERSONAL_POSTS
            self._personal[query.author] = self._fit(own.tolist()) if is_enough else None
        return self._personal.get(query.author) or self.shared

    def rank(self, query: Query, model: Linear | None) -> tuple[list[str], int]:
        """The tags, and the number of candidates. With no model, similarity decides."""
        tags, rows = self._finder.pairs(query, self.configuration.reach)
        if not len(tags):
            return [], 0
        scores = rows @ (model.weights / model.deviations) if model else rows[:, 0]
        best = np.full(tags.max() + 1, -np.inf)
        np.maximum.at(best, tags, scores)
        known = np.isfinite(best).nonzero()[0]
        ranked = known[np.argsort(-best[known], kind="stable")].tolist()
        if self.configuration.companions:
            companions = self._finder.companions(query, ranked[0])[:_COMPANIONS]
            ranked = list(dict.fromkeys([ranked[0], *companions, *ranked]))
        return [self._corpus.index.tags[tag].spelling for tag in ranked], len(tags)

    def _fit(self, posts: Iterable[int]) -> Linear | None:
        samples, labels = [], []
        for post in posts:
            tags, rows = self._finder.pairs(self._corpus.queries[post], self.configuration.reach)
            chosen = np.random.default_rng(post).choice(
                len(tags), min(len(tags), PAIRS_A_POST), False
            )
            samples.append(rows[chosen])
            labels.append(np.isin(tags[chosen], self._corpus.index.uses(np.array([post]))[1]))
        hits = np.concatenate(labels)
        if hits.all() or not hits.any():
            return None
        scaler = StandardScaler()
        learner = (
            SGDClassifier(loss="hinge", class_weight="balanced", average=True, random_state=0)
            if self.configuration.svm
            else LogisticRegression(class_weight="balanced")
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            learner.fit(scaler.fit_transform(np.concatenate(samples)), hits)
        return Linear(learner.coef_[0], scaler.scale_)


def thesis_method(name: str, dataset: Dataset, on_problem: OnProblem) -> ThesisRanker:
    """One configuration, with the dataset's follows and likes. Raises NotFoundError."""
    if name not in CONFIGURATIONS:
        known = ", ".join(["default", *CONFIGURATIONS])
        raise NotFoundError(f"there is no method {name!r} for tags; choose one of {known}")
    graph = SocialGraph(dataset.records(Follow, on_problem), dataset.records(Like, on_problem))
    return ThesisRanker(PairFinder(Corpus(graph)), CONFIGURATIONS[name])
