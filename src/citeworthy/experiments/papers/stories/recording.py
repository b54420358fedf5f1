"""One pass of the engine that keeps every model's features, and when each training fell."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct

from citeworthy.candidates.pairs import Pair
from citeworthy.experiments.papers.stories.collaborative_filtering import (
    CollaborativeFiltering,
    Grid,
)
from citeworthy.experiments.papers.stories.methods import GROWTH
from citeworthy.experiments.papers.stories.model_a import NAMES, Likes
from citeworthy.experiments.papers.stories.user_story_matrix import Indexes
from citeworthy.experiments.replay import replay
from citeworthy.formats.datasets import Dataset
from citeworthy.model.errors import OnProblem
from citeworthy.model.records import Assessment, Grade, Settings
from citeworthy.model.storage import KeyValueStore
from citeworthy.pipeline.intake import OnProgress
from citeworthy.ranking.examples import Examples, Flags, Floats, level
from citeworthy.ranking.features import Matrix
from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.features.extractor import FeatureExtractor
from citeworthy.ranking.methods import Method
from citeworthy.ranking.statistics import Statistics


class Training(Struct, frozen=True):
    """The outcomes that were known when pair number `start` arrived."""

    start: int
    examples: Indexes
    hits: Flags


class RecordedFeatures:
    """Stands in for a method's ranker: it learns nothing, and scores a pair with its number."""

    def __init__(self, grid: Grid) -> None:
        self.names = (*Likes.names, *NAMES, *grid.names)
        self.pairs: list[tuple[str, str]] = []
        self.authors: list[str] = []
        self.tested: list[Assessment] = []
        self._cells = array("f")
        self._trainings = [Training(0, np.zeros(0, np.int64), np.zeros(0, bool))]

    def columns(self, names: Sequence[str]) -> Matrix:
        """Some features of every pair, in order of arrival."""
        rows = np.frombuffer(self._cells, np.float32).reshape(-1, len(self.names))
        return rows[:, [self.names.index(name) for name in names]]

    def periods(self, first: int) -> Iterator[tuple[Training, slice]]:
        """Each training that served pair number `first` or a later one, with those that it did."""
        starts = [training.start for training in self._trainings] + [len(self.pairs)]
        for training, (start, end) in zip(self._trainings, pairwise(starts), strict=True):
            if end > max(start, first):
                yield training, slice(max(start, first), end)

    def keep(self, pair: Pair, row: Matrix) -> int:
        """Keep a pair's features, and tell its number."""
        self._cells.frombytes(row.tobytes())
        self.pairs.append((pair.target, pair.document.id))
        self.authors.append(pair.document.author)
        return len(self.pairs) - 1

    def train(self, examples: Examples, settings: Settings) -> "RecordedFeatures":
        """Note what a ranker would be trained on now."""
        hits = examples.levels >= level(settings.positive)
        numbers = examples.rows[:, 0].astype(np.int64)
        self._trainings.append(Training(len(self.pairs), numbers, hits))
        return self

    def grade(self, rows: Matrix) -> tuple[list[float], list[Grade]]:
        """The pairs' numbers, as their scores."""
        return rows[:, 0].tolist(), ["neutral"] * len(rows)

    def contributions(self, rows: Matrix) -> Floats:
        """Nothing."""
        return np.zeros(rows.shape)

    def dump(self) -> bytes:
        """There is nothing to save."""
        return b""


class _Recorder(FeatureExtractor):
    """Hands the engine only a pair's number, since the store need not hold 700 features."""

    names = ("number",)

    def __init__(self, recorded: RecordedFeatures, models: CollaborativeFiltering) -> None:
        self._gathered, self._models = recorded, models

    def describe(self, evidence: Evidence) -> Matrix:
        row = np.concatenate([Likes().describe(evidence), self._models.describe(evidence)])
        return np.array([self._gathered.keep(evidence.pair, row)], np.float32)

    def learn(self, pair: Pair, hit: bool, before: bool | None) -> None:
        self._models.learn(pair, hit, before)

    def save(self) -> None:
        self._models.save()


def record_features(
    dataset: Dataset, grid: Grid, trees: int, on_problem: OnProblem, on_progress: OnProgress | None
) -> RecordedFeatures:
    """The features of a dataset's pairs, as each model would have had them in a replay."""
    recorded = RecordedFeatures(grid)

    def extractor(storage: KeyValueStore, statistics: Statistics) -> FeatureExtractor:
        return _Recorder(recorded, CollaborativeFiltering(storage, statistics, grid, trees))

    method = Method(lambda saved, settings: recorded, recorded.train, extractor, GROWTH)
    recorded.tested += replay(
        dataset.folder, method=method, on_problem=on_problem, on_progress=on_progress
    )
    return recorded
