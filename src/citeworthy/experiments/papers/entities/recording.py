"""All twenty runs from one pass of the engine. Each equals `replay --method` with its name."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from citeworthy.experiments.papers.entities.classifiers import PaperRanker, Scheme
from citeworthy.experiments.papers.entities.features import PairText
from citeworthy.experiments.papers.entities.language_models import DynamicModel, Policy, day_of
from citeworthy.experiments.papers.entities.methods import GROWTH, PaperExtractor
from citeworthy.model.records import Assessment, Grade, Settings
from citeworthy.model.storage import KeyValueStore
from citeworthy.ranking.examples import Examples, Floats
from citeworthy.ranking.features import Matrix
from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.methods import Method
from citeworthy.ranking.statistics import Statistics
from citeworthy.text.vectors import SparseVector


class Match(NamedTuple):
    """A pair as it arrived, after so many trainings."""

    target: str
    document: str
    time: float
    trainings: int
    static: list[float]
    whole: SparseVector
    snippet: SparseVector


class Recording:
    """A method that grades nothing, but notes each pair and what each training was shown."""

    def __init__(self) -> None:
        self.matches: list[Match] = []
        self.trainings: list[tuple[NDArray[np.intp], NDArray[np.int8]]] = []
        self.method = Method(
            lambda saved, settings: self,
            self._note_training,
            lambda storage, statistics: _Recorder(self, storage, statistics),
            GROWTH,
        )

    def grade(self, rows: Matrix) -> tuple[list[float], list[Grade]]:
        """No answer."""
        return [0.0] * len(rows), ["neutral"] * len(rows)

    def contributions(self, rows: Matrix) -> Floats:
        """No reasons."""
        return np.zeros(rows.shape)

    def dump(self) -> bytes:
        """Nothing to save."""
        return b""

    def run(self, scheme: Scheme, policy: Policy, settings: Settings) -> Iterator[Assessment]:
        """What one configuration answers for every pair."""
        rows = np.array([[*match.static, np.nan] for match in self.matches], np.float32)
        models: dict[str, DynamicModel] = defaultdict(DynamicModel)
        ranker, trainings, start = PaperRanker.load(scheme, None, settings), 0, 0

        def period(match: Match) -> tuple[int, int]:
            return match.trainings, day_of(match.time) if policy.grades else 0

        for (due, _), group in groupby(self.matches, period):
            matches = list(group)
            if due > trainings:
                trainings, (shown, levels) = due, self.trainings[due - 1]
                ranker = PaperRanker.train(scheme, Examples(rows[shown], levels), settings)
            block = rows[start : start + len(matches)]
            block[:, -1] = [models[m.target].similarity(m.whole, m.time) for m in matches]
            start += len(matches)
            for match, score, grade in zip(matches, *ranker.grade(block), strict=True):
                if grade in policy.grades:
                    bag = match.snippet if policy.by_snippet else match.whole
                    models[match.target].add(bag, match.time)
                yield Assessment(match.target, match.document, score, grade)

    def _note_training(self, examples: Examples, settings: Settings) -> "Recording":
        self.trainings.append((examples.rows[:, 0].astype(np.intp), examples.levels))
        return self


class _Recorder(PaperExtractor):
    names = ("match_number",)

    def __init__(
        self, recording: Recording, storage: KeyValueStore, statistics: Statistics
    ) -> None:
        super().__init__(Policy(), storage, statistics)
        self._recording = recording

    def describe(self, evidence: Evidence) -> Matrix:
        pair_text, recording = PairText(evidence.pair), self._recording
        recording.matches.append(
            Match(
                evidence.target.id,
                evidence.document.id,
                evidence.pair.arrival.time,
                len(recording.trainings),
                self.static(pair_text, evidence),
                pair_text.whole_bag,
                pair_text.snippet_bag,
            )
        )
        return np.array([len(recording.matches) - 1], np.float32)
