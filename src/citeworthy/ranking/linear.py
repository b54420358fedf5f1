"""A logistic regression on all the features, whose errors offset those of the trees."""

import numpy as np
from msgspec import Struct
from scipy.optimize import minimize
from scipy.special import expit

from citeworthy.ranking.examples import Flags, Floats
from citeworthy.ranking.features import COLUMN, FEATURES, NAMES, Matrix, columns, present

_PENALTY = 15.0
_ITERATIONS = 60
_CLIP = 5.0


class Linear(Struct):
    """For each feature, a factor on its standardised logarithm and a term for its absence."""

    names: tuple[str, ...]
    means: list[float]
    deviations: list[float]
    slopes: list[float]
    missing_terms: list[float]
    intercept: float = 0.0

    def margins(self, rows: Matrix) -> Floats:
        """What it adds to each row's log-odds."""
        margins: Floats = self._shares(rows).sum(axis=1) + self.intercept
        return margins

    def contributions(self, rows: Matrix) -> Floats:
        """Each feature's share of each margin, in the layout of `rows`."""
        shares = columns(self._shares(rows).astype(np.float32), NAMES, self.names)
        return np.nan_to_num(shares).astype(float)

    def standardised(self, rows: Matrix) -> Floats:
        """The features that it uses, in standard deviations from their means."""
        values = _signed_log(columns(rows, self.names))
        scaled: Floats = ((values - self.means) / self.deviations).clip(-_CLIP, _CLIP)
        return scaled

    def _shares(self, rows: Matrix) -> Floats:
        values = self.standardised(rows)
        return np.ascontiguousarray(
            np.where(np.isnan(values), self.missing_terms, values * self.slopes)
        )


def fit_linear(rows: Matrix, hits: Flags, weights: Floats, start: Floats) -> Linear:
    """A regression that corrects the log-odds in `start`, and keeps to each feature's trend."""
    names = present(rows)
    values = _signed_log(columns(rows, names))
    deviations = np.nanstd(values, axis=0) + 0.02
    model = Linear(names, np.nanmean(values, axis=0).tolist(), deviations.tolist(), [], [])
    values = model.standardised(rows)
    missing = np.isnan(values)
    share_missing = missing.mean(axis=0)
    sometimes = share_missing > 0
    indicators = 2 * (missing - share_missing)[:, sometimes]
    table = np.column_stack([np.nan_to_num(values), indicators, np.full(len(rows), 10.0)])

    # einsum, because the sums of a threaded matrix product vary with the number of cores.
    def loss(factors: Floats) -> tuple[float, Floats]:
        margins = start + np.einsum("ij,j->i", table, factors)
        log_loss = (weights * (np.logaddexp(0, margins) - hits * margins)).sum()
        gradient = np.einsum("ij,i->j", table, weights * (expit(margins) - hits))
        return log_loss + _PENALTY * (factors * factors).sum() / 2, gradient + _PENALTY * factors

    by_trend = {1: (0, None), 0: (None, None), -1: (None, 0)}
    bounds = [by_trend[FEATURES[COLUMN[name]].trend] for name in names]
    bounds += [(None, None)] * (table.shape[1] - len(names))
    options = {"maxiter": _ITERATIONS}
    factors = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, options=options).x
    for_missing = np.zeros(len(names))
    for_missing[sometimes] = 2 * factors[len(names) : -1]
    model.slopes, model.missing_terms = factors[: len(names)].tolist(), for_missing.tolist()
    model.intercept = float(10 * factors[-1] - (for_missing * share_missing).sum())
    return model


def _signed_log(rows: Matrix) -> Floats:
    values = rows.astype(np.float64)
    logs: Floats = np.sign(values) * np.log1p(np.abs(values))
    return logs
