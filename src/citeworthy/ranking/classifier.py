"""A binary classifier that starts from a prior and departs from it as examples come.

With no examples its logit is the prior's, plus some features that are logits themselves. A few
examples reweigh those. Once there are enough of both classes, boosted trees and a regression on
all the features correct the sum, and the prior's part in it falls.
"""

from math import exp

import numpy as np
from msgspec import Struct

from citeworthy.ranking.calibration import fit_logistic, fit_shift
from citeworthy.ranking.examples import Flags, Floats
from citeworthy.ranking.features import COLUMN, Matrix
from citeworthy.ranking.linear import Linear, fit_linear
from citeworthy.ranking.trees import Trees, grow_trees

_FEWEST_FOR_TREES = 10
_FEWEST_ROWS = 60
_FOLDS = 5
_PRIOR_DECAY = 100


class Classifier(Struct):
    """The logit is intercept + weighted prior + weighted features + scale * mean correction."""

    feature_weights: dict[str, float]
    intercept: float = 0.0
    prior_weight: float = 1.0
    forest: list[Trees] = []
    scale: float = 1.0
    regressions: list[Linear] = []

    def margins(self, rows: Matrix, prior: Floats) -> Floats:
        """Each row's log-odds."""
        margins = self.intercept + self.prior_weight * prior
        for name, factor in self.feature_weights.items():
            margins += factor * _feature(rows, name)
        for correction in self._corrections:
            margins += self.scale / len(self._corrections) * correction.margins(rows)
        return margins

    def contributions(self, rows: Matrix, prior_shares: Floats) -> Floats:
        """Each feature's share of each row's log-odds."""
        shares = self.prior_weight * prior_shares
        for name, factor in self.feature_weights.items():
            if name in COLUMN:
                shares[:, COLUMN[name]] += factor * _feature(rows, name)
        for correction in self._corrections:
            shares += self.scale / len(self._corrections) * correction.contributions(rows)
        return shares

    def rescaled(self, factor: float, shift: float) -> "Classifier":
        """The classifier whose log-odds are `factor` times these, plus `shift`."""
        feature_weights = {name: factor * weight for name, weight in self.feature_weights.items()}
        intercept = factor * self.intercept + shift
        return Classifier(
            feature_weights,
            intercept,
            factor * self.prior_weight,
            self.forest,
            factor * self.scale,
            self.regressions,
        )

    @property
    def _corrections(self) -> list[Trees | Linear]:
        return [*self.forest, *self.regressions]


def fit_classifier(
    default: Classifier, rows: Matrix, prior: Floats, hits: Flags, weights: Floats
) -> tuple[Classifier, Floats]:
    """A calibrated classifier, and each example's log-odds by models that did not see it."""
    minority = int(min(hits.sum(), (~hits).sum()))
    if not minority:
        # An editor who records only what they cite is not saying that everything is citable.
        weights = weights / np.sqrt(weights.sum())
    terms = [prior, *(_feature(rows, name) for name in default.feature_weights)]
    defaults = [default.prior_weight, *default.feature_weights.values()]
    intercept, (prior_weight, *factors) = fit_logistic(terms, hits, weights, defaults)
    linear = Classifier(
        dict(zip(default.feature_weights, factors, strict=True)), intercept, prior_weight
    )
    if minority < _FEWEST_FOR_TREES or len(hits) < _FEWEST_ROWS:
        return linear, linear.margins(rows, prior)

    # Trees do better when the linear part leaves them half of the work.
    kept = 0.5 + 0.5 * exp(-minority / _PRIOR_DECAY)
    rate = np.average(hits, weights=weights)
    model = linear.rescaled(kept, (1 - kept) * float(np.log(rate / (1 - rate))))
    start = model.margins(rows, prior)
    # Folds are runs of time, since neighbours in a stream are near copies of each other.
    folds = np.arange(len(hits)) * _FOLDS // len(hits)
    forest, regressions, held_out = [], [], start.copy()
    for fold in range(_FOLDS):
        seen = folds != fold
        examples = (rows[seen], hits[seen], weights[seen], start[seen])
        forest.append(grow_trees(*examples, seed=fold))
        regressions.append(fit_linear(*examples))
        held_out[~seen] += (
            forest[-1].margins(rows[~seen]) + regressions[-1].margins(rows[~seen])
        ) / 2
    model.forest, model.regressions = forest, regressions
    weights = weights * np.geomspace(0.5, 2.0, len(hits))
    shift, (factor,) = fit_logistic([held_out], hits, weights, [1.0])
    # The mean of the folds' models is steadier than each, and with their shift would expect too
    # few hits. Unlike the factor, its own shift can be fitted on examples that it has seen.
    own_shift = fit_shift(factor * model.margins(rows, prior), hits, weights)
    return model.rescaled(factor, own_shift), factor * held_out + shift


def _feature(rows: Matrix, name: str) -> Floats:
    if name not in COLUMN:
        return np.zeros(len(rows))
    return np.nan_to_num(rows[:, COLUMN[name]]).astype(np.float64)
