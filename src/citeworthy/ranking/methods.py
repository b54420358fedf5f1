"""A method: features, and a ranker that learns from them."""

from collections.abc import Callable
from typing import Protocol

from msgspec import Struct

from citeworthy.model.records import Grade, Settings
from citeworthy.model.storage import KeyValueStore
from citeworthy.ranking.examples import Examples, Floats
from citeworthy.ranking.features import Matrix
from citeworthy.ranking.features.extractor import FeatureExtractor
from citeworthy.ranking.learner import LearnedRanker
from citeworthy.ranking.rule import RuleRanker
from citeworthy.ranking.statistics import Statistics


class Ranker(Protocol):
    """Grades rows of features. A row's answer must not depend on the other rows."""

    def grade(self, rows: Matrix) -> tuple[list[float], list[Grade]]: ...

    def contributions(self, rows: Matrix) -> Floats: ...

    def dump(self) -> bytes: ...


class Method(Struct, frozen=True):
    """Features, and a way to learn from them.

    Given nothing saved, `load` makes the ranker that serves before any label. It is trained anew
    whenever the labels have grown by the share `growth`, so that all trainings together cost a
    fixed multiple of the last.
    """

    load: Callable[[bytes | None, Settings], Ranker]
    train: Callable[[Examples, Settings], Ranker]
    extractor: Callable[[KeyValueStore, Statistics], FeatureExtractor] = (
        lambda storage, statistics: FeatureExtractor()
    )
    growth: float = 0.2


DEFAULT = Method(LearnedRanker.load, LearnedRanker.train)
RULE = Method(RuleRanker.load, RuleRanker.train)
