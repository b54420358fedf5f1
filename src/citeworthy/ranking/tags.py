"""Ranking a post's candidate tags, and the probability that each is right."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from citeworthy.model.tags import Example
from citeworthy.ranking.examples import Flags, Floats
from citeworthy.ranking.features import Matrix, columns
from citeworthy.ranking.trees import Trees

_PARAMETERS = {
    "objective": "lambdarank",
    "lambdarank_truncation_level": 10,
    "learning_rate": 0.11,
    "num_leaves": 14,
    "min_data_in_leaf": 50,
    "lambda_l2": 5,
    "feature_fraction": 0.3,
}
_MOST_ROUNDS = 150
_HELD_OUT = 8
_FEWEST_HITS = 30
_LARGEST = float(np.finfo(np.float16).max)


class TagFeatures(Struct, array_like=True):
    """The features of one post's candidates by name, in half precision as they are stored."""

    names: tuple[str, ...]
    values: bytes

    @classmethod
    def of(cls, features: Mapping[str, Floats]) -> "TagFeatures":
        """From each feature's value for each candidate."""
        rows = np.minimum(np.array(list(features.values())).T, _LARGEST)
        return cls(tuple(features), rows.astype("<f2").tobytes())

    def rows(self) -> Matrix:
        """A row for each candidate."""
        return np.frombuffer(self.values, "<f2").astype(np.float32).reshape(-1, len(self.names))

    def example(self, hits: bytes) -> Example:
        """A training example, given a byte for each candidate that says whether it is right."""
        return msgspec.msgpack.encode(self), hits


class TagRanker(Struct):
    """Trees from the examples up to number `trained_on`; none if those were too few."""

    trained_on: int = 0
    trees: Trees | None = None
    calibration: tuple[float, ...] = ()

    def probabilities(self, features: TagFeatures) -> Floats:
        """For each candidate of one post, the chance that its author would have written it."""
        assert self.trees is not None
        inputs = _calibration_inputs(self.trees.margins(features.rows(), features.names))
        logits = inputs @ self.calibration[1:] + self.calibration[0]
        return np.asarray(1 / (1 + np.exp(-logits)))


class _Posts(NamedTuple):
    """The candidates of some examples, one after another, and how many each example has."""

    rows: Matrix
    names: tuple[str, ...]
    hits: Flags
    sizes: list[int]

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "_Posts":
        decode = msgspec.msgpack.Decoder(TagFeatures).decode
        names, sizes = decode(examples[-1][0]).names, [len(hits) for _, hits in examples]
        rows = np.empty((sum(sizes), len(names)), np.float32)
        for (stored, _), part in zip(examples, np.split(rows, np.cumsum(sizes)[:-1]), strict=True):
            features = decode(stored)
            part[:] = columns(features.rows(), names, features.names)
        return cls(rows, names, np.frombuffer(b"".join(hits for _, hits in examples), bool), sizes)


def _split(stored: Iterable[Example]) -> tuple[_Posts, _Posts] | None:
    """A training set and a held-out one, if there are enough examples."""
    examples = list(stored)
    # A post with no right candidate teaches no order, but it counts for the probabilities.
    training = [each for n, each in enumerate(examples) if n % _HELD_OUT and any(each[1])]
    if len(training) < _FEWEST_HITS:
        return None
    held = _Posts.of(examples[::_HELD_OUT])
    return (_Posts.of(training), held) if held.hits.any() and not held.hits.all() else None


def train(examples: Iterable[Example], trained_on: int) -> TagRanker:
    """A ranker whose probabilities are fitted on examples that its trees have not seen."""
    # Imported late: it takes a while to load, and most streams never have enough tags.
    from sklearn.linear_model import LogisticRegression

    if not (sets := _split(examples)):
        return TagRanker(trained_on)
    (rows, names, hits, sizes), held = sets
    rounds = min(_MOST_ROUNDS, 30 + len(sizes) // 20)
    trees = Trees.train(rows, names, hits, _PARAMETERS, rounds, group=sizes)
    by_post = np.split(trees.margins(held.rows, held.names), np.cumsum(held.sizes)[:-1])
    inputs = np.concatenate(list(map(_calibration_inputs, by_post)))
    fit = LogisticRegression(max_iter=500).fit(inputs, held.hits)
    if fit.coef_[0].sum() <= 0:
        return TagRanker(trained_on)
    return TagRanker(trained_on, trees, (float(fit.intercept_[0]), *fit.coef_[0].tolist()))


def _calibration_inputs(margins: Floats) -> Floats:
    """Each candidate's margin, and how far it is ahead of all its rivals together."""
    top = margins.max()
    weights = np.exp(margins - top)
    rivals = weights.sum() - weights + 1e-3
    return np.column_stack([margins, margins - top - np.log(rivals)])
