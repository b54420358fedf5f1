"""Boosted trees, kept as LightGBM's text and tied to features by name."""

from collections.abc import Sequence
from functools import cached_property

import lightgbm
import numpy as np
from msgspec import Struct

from citeworthy.ranking.examples import Flags, Floats
from citeworthy.ranking.features import COLUMN, FEATURES, NAMES, Matrix, columns, present

_ROUNDS = 100
_PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.1,
    "num_leaves": 8,
    "min_data_in_leaf": 20,
    "lambda_l2": 20,
    "feature_fraction": 0.5,
    "max_bin": 63,
    # Random split points overfit less when hits are few.
    "extra_trees": True,
    # One thread, so that the result is the same on any number of cores.
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "feature_pre_filter": False,
    "verbose": -1,
}


class Trees(Struct, dict=True):
    """One LightGBM model. It answers in log-odds."""

    text: str

    @cached_property
    def _booster(self) -> lightgbm.Booster:
        return lightgbm.Booster(model_str=self.text)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The features that it was trained on."""
        return tuple(self._booster.feature_name())

    def margins(self, rows: Matrix) -> Floats:
        """What the trees add to each row's log-odds."""
        margins = self._booster.predict(columns(rows, self.names), raw_score=True, num_threads=1)
        return np.asarray(margins, np.float64)

    def contributions(self, rows: Matrix) -> Floats:
        """Each feature's share of each margin, in the layout of `rows`."""
        shares = self._booster.predict(columns(rows, self.names), pred_contrib=True, num_threads=1)
        return np.nan_to_num(columns(np.asarray(shares)[:, :-1], NAMES, self.names)).astype(float)


def grow_trees(
    rows: Matrix,
    hits: Flags,
    weights: Floats,
    start: Floats,
    *,
    names: Sequence[str] = NAMES,
    seed: int = 0,
) -> Trees:
    """Trees that correct the log-odds in `start`."""
    # Features that no example has would only cost time.
    names = present(rows, names)
    trends = [FEATURES[COLUMN[name]].trend for name in names]
    data = lightgbm.Dataset(
        columns(rows, tuple(names)),
        hits.astype(np.float32),
        weight=weights,
        init_score=start,
        feature_name=list(names),
    )
    parameters = _PARAMETERS | {"monotone_constraints": trends, "seed": seed}
    booster = lightgbm.train(parameters, data, _ROUNDS, keep_training_booster=True)
    return Trees(booster.model_to_string())
