"""Ranking a post's candidate tags, and the probability that each is right."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from citeworthy.store.tags import Example
from citeworthy.tags.index import Floats

if TYPE_CHECKING:
    import lightgbm

Rows = NDArray[np.float16]

_PARAMETERS = {
    "objective": "lambdarank",
    "lambdarank_truncation_level": 10,
    "learning_rate": 0.11,
    "num_leaves": 14,
    "min_data_in_leaf": 50,
    "lambda_l2": 5,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
_MOST_ROUNDS = 150
_HELD_OUT = 8
_FEWEST_HITS = 30
_LARGEST = float(np.finfo(np.float16).max)


def as_rows(features: Mapping[str, Floats]) -> Rows:
    """A row for each candidate, as coarse as it is stored.

    Stored examples and rankers know features only by position: a release that changes them must
    drop both in its migration.
    """
    return np.array(np.minimum(np.array(list(features.values())).T, _LARGEST), "<f2", order="C")


class TagRanker(Struct, dict=True):
    """Trees from the examples up to number `trained_on`; none if those were too few."""

    trained_on: int = 0
    trees: str = ""
    calibration: tuple[float, ...] = ()

    @cached_property
    def _booster(self) -> "lightgbm.Booster":
        import lightgbm

        return lightgbm.Booster(model_str=self.trees)

    def probabilities(self, rows: Rows) -> Floats:
        """For each candidate of one post, the chance that its author would have written it."""
        odds = _standing(self._margins(rows)) @ self.calibration[1:] + self.calibration[0]
        return np.asarray(1 / (1 + np.exp(-odds)))

    def _margins(self, rows: Rows) -> Floats:
        return np.asarray(self._booster.predict(rows.astype(np.float32), num_threads=1))


def train(examples: Sequence[Example], trained_on: int) -> TagRanker:
    """A ranker whose probabilities are fitted on examples that its trees have not seen."""
    # Imported late: they take a while to load, and most streams never have enough tags.
    import lightgbm
    from sklearn.linear_model import LogisticRegression

    hits = [np.frombuffer(each, bool) for _, each in examples]
    rows = [
        np.frombuffer(each, "<f2").reshape(len(h), -1)
        for (each, _), h in zip(examples, hits, strict=True)
    ]
    held = range(0, len(examples), _HELD_OUT)
    # A post with no right candidate teaches no order, but it counts for the probabilities.
    taught = [n for n, each in enumerate(hits) if n % _HELD_OUT and each.any()]
    truth = np.concatenate([hits[n] for n in held])
    if len(taught) < _FEWEST_HITS or truth.all() or not truth.any():
        return TagRanker(trained_on)
    data = lightgbm.Dataset(
        np.concatenate([rows[n] for n in taught], dtype=np.float32),
        np.concatenate([hits[n] for n in taught], dtype=np.float32),
        group=[len(hits[n]) for n in taught],
    )
    booster = lightgbm.train(_PARAMETERS, data, min(_MOST_ROUNDS, 30 + len(taught) // 20))
    ranker = TagRanker(trained_on, booster.model_to_string())
    margins = ranker._margins(np.concatenate([rows[n] for n in held]))
    by_post = np.split(margins, np.cumsum([len(hits[n]) for n in held])[:-1])
    fit = LogisticRegression(max_iter=500).fit(np.concatenate(list(map(_standing, by_post))), truth)
    if fit.coef_[0].sum() <= 0:
        return TagRanker(trained_on)
    ranker.calibration = (float(fit.intercept_[0]), *fit.coef_[0].tolist())
    return ranker


def _standing(margins: Floats) -> Floats:
    """Each candidate's margin, and how far it is ahead of all its rivals together."""
    top = margins.max()
    weights = np.exp(margins - top)
    rivals = weights.sum() - weights + 1e-3
    return np.column_stack([margins, margins - top - np.log(rivals)])
