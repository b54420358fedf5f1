"""A linear model of how much a sentence is worth citing. scripts/train_shipped.py fits it."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import TypeAlias

import msgspec
import numpy as np

Weights: TypeAlias = Mapping[str, float]
Columns: TypeAlias = Mapping[str, np.ndarray]

_L2 = 2.0


@cache
def shipped_weights() -> Weights:
    """The weights in the package."""
    data = (files(__package__) / "weights.json").read_bytes()
    return msgspec.json.decode(data, type=dict[str, float])


def worth(features: Columns, weights: Weights) -> np.ndarray:
    """A score for each sentence. It only orders the sentences of one document."""
    return np.asarray(sum(weights[name] * column for name, column in features.items()))


def fit_weights(documents: Sequence[tuple[Columns, np.ndarray]]) -> dict[str, float]:
    """Maximise the likelihood that a softmax over each document picks a cited sentence."""
    # Imported late: only training needs it.
    from scipy.optimize import minimize

    documents = [(features, cited) for features, cited in documents if cited.any()]
    names = list(documents[0][0])
    rows = np.concatenate([np.column_stack([f[name] for name in names]) for f, _ in documents])
    is_cited = np.concatenate([cited for _, cited in documents])
    owners = np.repeat(np.arange(len(documents)), [len(cited) for _, cited in documents])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(rows @ weights)
        of_all, of_cited = np.bincount(owners, odds), np.bincount(owners, odds * is_cited)
        excess = odds / of_all[owners] - odds * is_cited / of_cited[owners]
        value = np.log(of_all / of_cited).sum() + _L2 * weights @ weights / 2
        return float(value), rows.T @ excess + _L2 * weights

    fitted = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, fitted.round(2).tolist(), strict=True))
