"""The thesis's ways of comparing models and features (its section 5.3)."""

import numpy as np
from msgspec import Struct
from scipy.stats import chi2
from sklearn.ensemble import RandomForestClassifier

from citeworthy.ranking.examples import Flags, Floats

_LEVEL_WEIGHTS = (3 / 3 / 2, 2 / 3 / 2, 1 / 3 / 2)


class McNemar(Struct, frozen=True):
    """Two models' errors on the same pairs."""

    both_wrong: int
    only_first_wrong: int
    only_second_wrong: int
    both_right: int

    @classmethod
    def of(cls, first: Flags, second: Flags) -> "McNemar":
        """The table, given where each model was right."""
        return cls(*np.bincount(2 * first + second, minlength=4).tolist())

    @property
    def statistic(self) -> float:
        """Chi-squared, with the correction for continuity."""
        one, other = self.only_first_wrong, self.only_second_wrong
        return max(abs(one - other) - 1, 0) ** 2 / max(one + other, 1)

    @property
    def p(self) -> float:
        """The chance of such a difference between models with the same error rate."""
        return float(chi2.sf(self.statistic, 1))


def importance(forest: RandomForestClassifier) -> Floats:
    """Equation 5.2: how often each feature splits the top three levels when it is a candidate.

    scikit-learn does not count candidates, so the expected count stands in.
    """
    features = forest.n_features_in_
    used = np.zeros((len(_LEVEL_WEIGHTS), features))
    for estimator in forest.estimators_:
        tree, nodes = estimator.tree_, np.array([0])
        for uses in used:
            nodes = nodes[tree.children_left[nodes] >= 0]
            uses += np.bincount(tree.feature[nodes], minlength=features)
            nodes = np.concatenate([tree.children_left[nodes], tree.children_right[nodes]])
    candidacies = used.sum(axis=1, keepdims=True) * forest.estimators_[0].max_features_ / features
    return np.asarray(np.array(_LEVEL_WEIGHTS) @ (used / np.where(candidacies, candidacies, 1)))


def f1_by_cutoff(scores: Floats, hits: Flags) -> tuple[Floats, Floats]:
    """Each distinct score from the top down, and the F1 of citing all from there on.

    A score of NaN is never cited.
    """
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(~np.isnan(scores))]
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    return scores[order][ends], 2 * np.cumsum(hits[order])[ends] / (ends + 1 + hits.sum())
