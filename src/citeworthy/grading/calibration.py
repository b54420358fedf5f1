"""Small logistic fits, and the choice of a cutoff."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from citeworthy.grading.examples import Flags, Floats

_PULL = 4.0
_PULL_ON_INTERCEPT = 0.5
_HITS_TO_TRUST_CUTOFF = 10


def fit_logistic(
    terms: Sequence[Floats], hits: Flags, weights: Floats, defaults: Sequence[float]
) -> tuple[float, list[float]]:
    """An intercept, and a factor for each term that is never negative.

    Each is pulled towards its default, so that a handful of examples moves it only a little.
    """
    table = np.array([np.ones(len(hits)), *terms])
    start = np.array([0.0, *defaults])
    pull = np.array([_PULL_ON_INTERCEPT] + [_PULL] * len(terms))

    # Plain sums, because those of a threaded matrix product vary with the number of cores.
    def loss(factors: Floats) -> tuple[float, Floats]:
        margins, drift = (table * factors[:, None]).sum(axis=0), factors - start
        misfit = (weights * (np.logaddexp(0, margins) - hits * margins)).sum()
        slope = (table * (weights * (expit(margins) - hits))).sum(axis=1)
        return misfit + (pull * drift * drift).sum() / 2, slope + pull * drift

    bounds = [(None, None)] + [(0, None)] * len(terms)
    intercept, *factors = minimize(
        loss, start, jac=True, method="L-BFGS-B", bounds=bounds
    ).x.tolist()
    return intercept, factors


def best_cutoff(scores: Floats, hits: Flags, weights: Floats) -> float:
    """Half the best F1 within reach.

    For calibrated scores that is where F1 peaks, and it is far steadier than the peak itself.
    """
    order = np.argsort(-scores, kind="stable")
    found = np.cumsum((weights * hits)[order])
    return float((found / (np.cumsum(weights[order]) + found[-1])).max())


def learned_cutoff(scores: Floats, hits: Flags, weights: Floats, default: float) -> float:
    """The best cutoff for past scores, drawn towards `default` while hits or misses are few."""
    evidence = min(hits.sum(), (~hits).sum())
    trust = float(evidence / (evidence + _HITS_TO_TRUST_CUTOFF))
    return trust * best_cutoff(scores, hits, weights) + (1 - trust) * default
