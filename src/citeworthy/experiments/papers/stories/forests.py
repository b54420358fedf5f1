"""The thesis's learner: a random forest, with the cutoff that gives the best F1."""

import warnings

import msgspec
import numpy as np
from sklearn.ensemble import RandomForestClassifier

from citeworthy.experiments.papers.forest import Forest
from citeworthy.model.records import Grade, Settings
from citeworthy.ranking.calibration import best_f1
from citeworthy.ranking.examples import Examples, Flags, Floats, level
from citeworthy.ranking.features import Matrix

TREES = 256
_MOST_MISSES = 6_000


class FittedForest(msgspec.Struct):
    """A forest that saw every hit, and one miss in `stride`."""

    forest: RandomForestClassifier
    stride: int
    hits: Flags

    def scores(self, rows: Matrix) -> Floats:
        """Each row's probability of a hit."""
        return _corrected(self.forest.predict_proba(rows)[:, 1], self.stride)

    def cutoff(self) -> float:
        """The cutoff with the best F1 on the examples, each scored by trees that did not see it."""
        scores = _corrected(self.forest.oob_decision_function_[:, 1], self.stride)
        weights = np.where(self.hits, 1.0, self.stride)
        _, for_each_hit = best_f1(scores, self.hits, weights)
        share = min(1.0, for_each_hit * self.hits.sum() / weights.sum())
        lowest = np.quantile(scores, 1 - share, weights=weights, method="inverted_cdf")
        # Where most scores are equal, that one is no reason to cite.
        return float(np.nextafter(lowest, 1))


def fit_forest(
    rows: Matrix, hits: Flags, trees: int, *, with_cutoff: bool = False
) -> FittedForest | None:
    """A forest, unless hits or misses are lacking."""
    if hits.all() or not hits.any():
        return None
    stride = 1 + int((~hits).sum()) // _MOST_MISSES
    kept = hits | (np.cumsum(~hits) % stride == 0)
    # scikit-learn has no gain ratio; entropy is the nearest.
    forest = RandomForestClassifier(
        trees, criterion="entropy", oob_score=with_cutoff, random_state=0
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Some inputs do not have OOB scores")
        forest.fit(rows[kept], hits[kept].astype(int))
    return FittedForest(forest, stride, hits[kept])


class ForestRanker(msgspec.Struct):
    """Grades by a forest's vote. With no forest yet, every score is 0."""

    bar: Grade
    forest: Forest | None = None
    stride: int = 1
    cutoff: float = 1.0

    @classmethod
    def load(cls, saved: bytes | None, settings: Settings) -> "ForestRanker":
        """The ranker that `dump` saved, or else the untrained one."""
        return msgspec.msgpack.decode(saved, type=cls) if saved else cls(settings.positive)

    @classmethod
    def train(cls, examples: Examples, settings: Settings, trees: int = TREES) -> "ForestRanker":
        """A ranker that depends on these examples alone."""
        hits = examples.levels >= level(settings.positive)
        fitted = fit_forest(examples.rows, hits, trees, with_cutoff=True)
        if fitted is None:
            return cls(settings.positive)
        return cls(settings.positive, Forest.of(fitted.forest), fitted.stride, fitted.cutoff())

    def dump(self) -> bytes:
        """The ranker as bytes."""
        return msgspec.msgpack.encode(self)

    def grade(self, rows: Matrix) -> tuple[list[float], list[Grade]]:
        """Each row's probability of a hit, and its grade."""
        votes = self.forest.probabilities(rows, [1])[:, 0] if self.forest else np.zeros(len(rows))
        scores = _corrected(votes, self.stride).tolist()
        return scores, [self.bar if score >= self.cutoff else "neutral" for score in scores]

    def contributions(self, rows: Matrix) -> Floats:
        """Nothing: the thesis gives no reasons for single posts."""
        return np.zeros(rows.shape)


def _corrected(votes: Floats, stride: int) -> Floats:
    """Shares of the vote, with the odds that they would have had among all the misses."""
    return votes / (votes + (1 - votes) * stride)
