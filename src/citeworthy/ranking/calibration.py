"""Calibration: small logistic fits, and the choice of a cutoff."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit

from citeworthy.ranking.examples import Flags, Floats

# The first term is the whole of the earlier log-odds: a few surprises must not flatten it.
_L2_FIRST, _L2_OTHERS, _L2_INTERCEPT = 40.0, 4.0, 3.0
_PLATEAU = 0.95
_ENOUGH_FOR_CUTOFF = 30
_RECENT_HITS = 400
_SHARE_SUGGESTED = 0.75
_OPTIMISM = 0.25
_FEWEST_LATEST = 200


def fit_logistic(
    terms: Sequence[Floats], hits: Flags, weights: Floats, defaults: Sequence[float]
) -> tuple[float, list[float]]:
    """An intercept, and a factor for each term that is never negative.

    Each is regularised towards its default, so that a handful of examples moves it only a little.
    """
    table = np.array([np.ones(len(hits)), *terms])
    start = np.array([0.0, *defaults])
    penalty = np.array([_L2_INTERCEPT, _L2_FIRST] + [_L2_OTHERS] * (len(terms) - 1))

    # Plain sums, because those of a threaded matrix product vary with the number of cores.
    def loss(factors: Floats) -> tuple[float, Floats]:
        margins, drift = (table * factors[:, None]).sum(axis=0), factors - start
        log_loss = (weights * (np.logaddexp(0, margins) - hits * margins)).sum()
        gradient = (table * (weights * (expit(margins) - hits))).sum(axis=1)
        return log_loss + (penalty * drift * drift).sum() / 2, gradient + penalty * drift

    bounds = [(None, None)] + [(0, None)] * len(terms)
    intercept, *factors = minimize(
        loss, start, jac=True, method="L-BFGS-B", bounds=bounds
    ).x.tolist()
    return intercept, factors


def fit_shift(margins: Floats, hits: Flags, weights: Floats) -> float:
    """What to add to some log-odds, so that they expect as many hits as there were."""
    return float(brentq(lambda s: (weights * (expit(margins + s) - hits)).sum(), -100, 100))


def fit_intercept(margins: Floats, hits: Flags, weights: Floats) -> float:
    """The same, but regularised towards 0, so that the examples may be few or all of one class."""

    def gradient(shift: float) -> float:
        return float((weights * (expit(margins + shift) - hits)).sum()) + _L2_INTERCEPT * shift

    return float(brentq(gradient, -100, 100))


def best_f1(scores: Floats, hits: Flags, weights: Floats) -> tuple[float, float]:
    """The best F1 within reach, and how many candidates to suggest for each hit to get it."""
    order = np.argsort(-scores, kind="stable")
    found, suggested = np.cumsum((weights * hits)[order]), np.cumsum(weights[order])
    f1 = 2 * found / (suggested + found[-1])
    # The middle of the plateau, because the peak itself jumps about.
    plateau = np.flatnonzero(f1 >= _PLATEAU * f1.max())
    return float(f1.max()), float(suggested[plateau[len(plateau) // 2]] / found[-1])


def learned_cutoff(
    held_out: Floats, scores: Floats, hits: Flags, weights: Floats, default: float
) -> float:
    """The cutoff for a new model, drawn towards `default` while hits or misses are few.

    For calibrated scores, F1 peaks at a cutoff of half the best F1. But if the editor comes to
    cite less, scores sink below that and nothing is suggested. So the cutoff is lowered until the
    model's `scores` of the latest examples suggest most of as many for each hit as was best.
    """
    confidence = min(1.0, int(min(hits.sum(), (~hits).sum())) / _ENOUGH_FOR_CUTOFF)
    if not confidence:
        return default
    recent = int(np.flatnonzero(hits)[-_RECENT_HITS:][0])
    f1, for_each_hit = best_f1(held_out[recent:], hits[recent:], weights[recent:])
    latest = max(recent, min(len(hits) * 4 // 5, len(hits) - _FEWEST_LATEST))
    share = _SHARE_SUGGESTED * for_each_hit * np.average(hits[latest:], weights=weights[latest:])
    ceiling = np.quantile(
        scores[latest:], max(0, 1 - share), weights=weights[latest:], method="inverted_cdf"
    )
    # The best F1 in hindsight overstates what is to come, and more so the lower it is.
    expected = f1 * (1 - _OPTIMISM * (1 - f1))
    return confidence * min(expected / 2, float(ceiling)) + (1 - confidence) * default
