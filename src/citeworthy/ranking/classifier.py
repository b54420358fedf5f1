"""A yes-or-no classifier that starts from a prior and departs from it as examples come.

With no examples it is the prior plus the history's leanings. A few examples reweigh those.
Once there are enough of both answers, trees and a regression on all the features correct the sum,
and the prior's part in it falls.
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
_HANDOVER = 100


class Classifier(Struct):
    """Log-odds as intercept + trust * prior + weighted leanings + scale * the corrections' mean."""

    leanings: dict[str, float]
    intercept: float = 0.0
    trust: float = 1.0
    forest: list[Trees] = []
    scale: float = 1.0
    lines: list[Linear] = []

    def margins(self, rows: Matrix, prior: Floats) -> Floats:
        """Each row's log-odds."""
        margins = self.intercept + self.trust * prior
        for name, factor in self.leanings.items():
            margins += factor * _leaning(rows, name)
        for correction in self._corrections:
            margins += self.scale / len(self._corrections) * correction.margins(rows)
        return margins

    def contributions(self, rows: Matrix, prior_shares: Floats) -> Floats:
        """Each feature's share of each row's log-odds."""
        shares = self.trust * prior_shares
        for name, factor in self.leanings.items():
            if name in COLUMN:
                shares[:, COLUMN[name]] += factor * _leaning(rows, name)
        for correction in self._corrections:
            shares += self.scale / len(self._corrections) * correction.contributions(rows)
        return shares

    def stretched(self, factor: float, shift: float) -> "Classifier":
        """The classifier whose log-odds are `factor` times these, plus `shift`."""
        leanings = {name: factor * weight for name, weight in self.leanings.items()}
        intercept = factor * self.intercept + shift
        return Classifier(
            leanings, intercept, factor * self.trust, self.forest, factor * self.scale, self.lines
        )

    @property
    def _corrections(self) -> list[Trees | Linear]:
        return [*self.forest, *self.lines]


def fit_classifier(
    default: Classifier, rows: Matrix, prior: Floats, hits: Flags, weights: Floats
) -> tuple[Classifier, Floats]:
    """A calibrated classifier, and each example's log-odds by models that did not see it."""
    scarcer = int(min(hits.sum(), (~hits).sum()))
    if not scarcer:
        # An editor who records only what they cite is not saying that everything is citable.
        weights = weights / np.sqrt(weights.sum())
    terms = [prior, *(_leaning(rows, name) for name in default.leanings)]
    defaults = [default.trust, *default.leanings.values()]
    intercept, (trust, *factors) = fit_logistic(terms, hits, weights, defaults)
    linear = Classifier(dict(zip(default.leanings, factors, strict=True)), intercept, trust)
    if scarcer < _FEWEST_FOR_TREES or len(hits) < _FEWEST_ROWS:
        return linear, linear.margins(rows, prior)

    # Trees do better when the linear part leaves them half of the work.
    kept = 0.5 + 0.5 * exp(-scarcer / _HANDOVER)
    rate = np.average(hits, weights=weights)
    model = linear.stretched(kept, (1 - kept) * float(np.log(rate / (1 - rate))))
    start = model.margins(rows, prior)
    # Folds are runs of time, since neighbours in a stream are near copies of each other.
    folds = np.arange(len(hits)) * _FOLDS // len(hits)
    forest, lines, held_out = [], [], start.copy()
    for fold in range(_FOLDS):
        seen = folds != fold
        examples = (rows[seen], hits[seen], weights[seen], start[seen])
        forest.append(grow_trees(*examples, seed=fold))
        lines.append(fit_linear(*examples))
        held_out[~seen] += (forest[-1].margins(rows[~seen]) + lines[-1].margins(rows[~seen])) / 2
    model.forest, model.lines = forest, lines
    weights = weights * np.geomspace(0.5, 2.0, len(hits))
    shift, (factor,) = fit_logistic([held_out], hits, weights, [1.0])
    # The mean of the folds' models is steadier than each, and with their shift would expect too
    # few hits. Unlike the factor, its own shift can be fitted on examples that it has seen.
    own_shift = fit_shift(factor * model.margins(rows, prior), hits, weights)
    return model.stretched(factor, own_shift), factor * held_out + shift


def _leaning(rows: Matrix, name: str) -> Floats:
    if name not in COLUMN:
        return np.zeros(len(rows))
    return np.nan_to_num(rows[:, COLUMN[name]]).astype(np.float64)
