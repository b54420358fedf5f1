"""The one LightGBM wrapper: boosted trees, stored as text and tied to their features by name."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct

from citeworthy.ranking.examples import Flags, Floats
from citeworthy.ranking.features import COLUMN, FEATURES, NAMES, Matrix, columns, present

if TYPE_CHECKING:
    import lightgbm

_FOR_EVERY_MODEL = {
    "max_bin": 63,
    # One thread, so that the result is the same on any number of cores.
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
_CLASSIFIER_ROUNDS = 100
_CLASSIFIER = {
    "objective": "binary",
    "learning_rate": 0.1,
    "num_leaves": 8,
    "min_data_in_leaf": 20,
    "lambda_l2": 20,
    "feature_fraction": 0.5,
    # Random split points overfit less when hits are few.
    "extra_trees": True,
    "feature_pre_filter": False,
}


class Trees(Struct, dict=True):
    """One LightGBM model. Rows may have any `layout` of names; an absent feature is missing."""

    text: str

    @classmethod
    def train(
        cls,
        rows: Matrix,
        names: Sequence[str],
        hits: Flags,
        parameters: Mapping[str, object],
        rounds: int,
        **dataset: Any,
    ) -> "Trees":
        """Train on rows laid out as `names`. `dataset` has more arguments of LightGBM's Dataset."""
        # Imported late: it takes a while to load.
        import lightgbm

        data = lightgbm.Dataset(rows, hits.astype(np.float32), feature_name=list(names), **dataset)
        settings = {**_FOR_EVERY_MODEL, **parameters}
        booster = lightgbm.train(settings, data, rounds, keep_training_booster=True)
        return cls(booster.model_to_string())

    @cached_property
    def _booster(self) -> "lightgbm.Booster":
        import lightgbm

        return lightgbm.Booster(model_str=self.text)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The features that it was trained on."""
        return tuple(self._booster.feature_name())

    def margins(self, rows: Matrix, layout: tuple[str, ...] = NAMES) -> Floats:
        """Each row's raw score, which for a classifier is in log-odds."""
        own = columns(rows, self.names, layout)
        return np.asarray(self._booster.predict(own, raw_score=True, num_threads=1), np.float64)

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
    """A classifier of pairs that corrects the log-odds in `start`, and keeps to each trend."""
    # Features that no example has would only cost time.
    names = present(rows, names)
    trends = [FEATURES[COLUMN[name]].trend for name in names]
    parameters = _CLASSIFIER | {"monotone_constraints": trends, "seed": seed}
    own = columns(rows, names)
    return Trees.train(
        own, names, hits, parameters, _CLASSIFIER_ROUNDS, weight=weights, init_score=start
    )
