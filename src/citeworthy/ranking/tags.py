"""Ranking a post's candidate tags, and the probability that each is right."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from citeworthy.candidates.tags.index import Floats
from citeworthy.model.tags import Example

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

    def _margins(self, rows: NDArray[np.floating]) -> Floats:
        return np.asarray(self._booster.predict(rows.astype(np.float32), num_threads=1))


class _Posts(NamedTuple):
    """The candidates of some examples, one after another, and how many each example has."""

    rows: NDArray[np.float32]
    hits: NDArray[np.bool_]
    sizes: list[int]

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "_Posts":
        hits = np.frombuffer(b"".join(each for _, each in examples), bool)
        rows = np.concatenate([np.frombuffer(each, "<f2") for each, _ in examples], dtype="f4")
        return cls(rows.reshape(len(hits), -1), hits, [len(each) for _, each in examples])


def _divided(stored: Iterable[Example]) -> tuple[_Posts, _Posts] | None:
    """Those to teach and those to hold out, if they are enough. The stored form is let go."""
    examples = list(stored)
    # A post with no right candidate teaches no order, but it counts for the probabilities.
    taught = [each for n, each in enumerate(examples) if n % _HELD_OUT and any(each[1])]
    if len(taught) < _FEWEST_HITS:
        return None
    held = _Posts.of(examples[::_HELD_OUT])
    return (_Posts.of(taught), held) if held.hits.any() and not held.hits.all() else None


def train(examples: Iterable[Example], trained_on: int) -> TagRanker:
    """A ranker whose probabilities are fitted on examples that its trees have not seen."""
    # Imported late: they take a while to load, and most streams never have enough tags.
    import lightgbm
    from sklearn.linear_model import LogisticRegression

    if not (divided := _divided(examples)):
        return TagRanker(trained_on)
    taught, held = divided
    data = lightgbm.Dataset(taught.rows, taught.hits.astype(np.float32), group=taught.sizes)
    booster = lightgbm.train(_PARAMETERS, data, min(_MOST_ROUNDS, 30 + len(taught.sizes) // 20))
    ranker = TagRanker(trained_on, booster.model_to_string())
    by_post = np.split(ranker._margins(held.rows), np.cumsum(held.sizes)[:-1])
    standings = np.concatenate(list(map(_standing, by_post)))
    fit = LogisticRegression(max_iter=500).fit(standings, held.hits)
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
