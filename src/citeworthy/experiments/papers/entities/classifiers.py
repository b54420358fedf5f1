"""The paper's four ways to put random forests together."""

from typing import Literal, get_args

import msgspec
import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from citeworthy.experiments.papers.forest import Forest
from citeworthy.model.records import GRADES, Grade, Settings
from citeworthy.ranking.examples import SILENCE, Examples, Floats, level
from citeworthy.ranking.features import Matrix

Scheme = Literal["single", "two-step", "vital-vs-others", "combine-scores"]
SCHEMES: tuple[Scheme, ...] = get_args(Scheme)

_GARBAGE, _NEUTRAL, _USEFUL, _VITAL = _LEVELS = range(len(GRADES))
_PARTS = {
    "single": ("all",),
    "two-step": ("citable", "vital if citable"),
    "vital-vs-others": ("vital", "all"),
    "combine-scores": ("all", "citable", "vital if citable", "vital"),
}
_FEWEST_EXAMPLES = 12
_TREES = 50


class PaperRanker(msgspec.Struct):
    """Grades by the likeliest class. Until it has examples, every match is a hit at even odds."""

    scheme: Scheme
    bar: Grade
    forests: dict[str, Forest] = {}

    @classmethod
    def load(cls, scheme: Scheme, saved: bytes | None, settings: Settings) -> "PaperRanker":
        """The ranker that `dump` saved, or else the untrained one."""
        return msgspec.msgpack.decode(saved, type=cls) if saved else cls(scheme, settings.positive)

    @classmethod
    def train(cls, scheme: Scheme, examples: Examples, settings: Settings) -> "PaperRanker":
        """A ranker that depends on these examples alone. Silence counts as neutral."""
        ranker = cls(scheme, settings.positive)
        rows, levels = (
            examples.rows,
            np.where(examples.levels == SILENCE, _NEUTRAL, examples.levels),
        )
        if len(levels) < _FEWEST_EXAMPLES:
            return ranker
        # The combiner must see the scores of documents that the others were not trained on.
        seen = len(levels) * 2 // 3 if scheme == "combine-scores" else len(levels)
        for part in _PARTS[scheme]:
            ranker.forests[part] = _grow(part, rows[:seen], levels[:seen])
        if scheme == "combine-scores":
            ranker.forests["combined"] = _grow("all", ranker._scores(rows[seen:]), levels[seen:])
        return ranker

    def dump(self) -> bytes:
        """The ranker as bytes."""
        return msgspec.msgpack.encode(self)

    def grade(self, rows: Matrix) -> tuple[list[float], list[Grade]]:
        """Each row's probability of a hit, and its grade."""
        if not self.forests:
            return [0.5] * len(rows), [self.bar] * len(rows)
        shares, levels = self._classify(rows)
        scores = shares[:, level(self.bar) :].sum(axis=1).clip(0, 1)
        return scores.tolist(), [GRADES[reached] for reached in levels]

    def contributions(self, rows: Matrix) -> Floats:
        """The paper gives no reasons."""
        return np.zeros(rows.shape)

    def _classify(self, rows: Matrix) -> tuple[Floats, NDArray[np.intp]]:
        if self.scheme == "two-step":
            citable, vital = self._yes("citable", rows), self._yes("vital if citable", rows)
            shares = np.column_stack(
                [0 * vital, 1 - citable, citable * (1 - vital), citable * vital]
            )
            return shares, np.where(citable > 0.5, _USEFUL + (vital > 0.5), _NEUTRAL)
        if self.scheme == "vital-vs-others":
            vital = self._yes("vital", rows)
            others = self.forests["all"].probabilities(rows, _LEVELS[:_VITAL]) + 1e-9
            others *= ((1 - vital) / others.sum(axis=1))[:, None]
            return np.column_stack([others, vital]), np.where(vital > 0.5, _VITAL, others.argmax(1))
        if self.scheme == "combine-scores":
            shares = self.forests["combined"].probabilities(self._scores(rows), _LEVELS)
        else:
            shares = self.forests["all"].probabilities(rows, _LEVELS)
        return shares, shares.argmax(axis=1)

    def _yes(self, part: str, rows: Matrix) -> Floats:
        return self.forests[part].probabilities(rows, [1])[:, 0]

    def _scores(self, rows: Matrix) -> Matrix:
        each = [self._yes(part, rows) for part in _PARTS["combine-scores"][1:]]
        single = self.forests["all"].probabilities(rows, _LEVELS)
        return np.column_stack([single, *each]).astype(np.float32)


def _grow(part: str, rows: Matrix, levels: NDArray[np.int8]) -> Forest:
    citable = levels >= _USEFUL
    if part == "vital if citable" and citable.any():
        rows, levels = rows[citable], levels[citable]
    classes = levels if part == "all" else levels >= (_USEFUL if part == "citable" else _VITAL)
    # One class needs one leaf.
    trees = _TREES if len(set(classes.tolist())) > 1 else 1
    forest = RandomForestClassifier(trees, min_samples_leaf=3, random_state=0)
    return Forest.of(forest.fit(rows, classes.astype(int)))
