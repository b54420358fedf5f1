"""The ways of grading that `--method` can choose."""

from typing import Protocol

from citeworthy.errors import NotFoundError
from citeworthy.features import Matrix
from citeworthy.grading.examples import Examples, Floats
from citeworthy.grading.learner import LearnedRanker
from citeworthy.grading.rule import RuleRanker
from citeworthy.records import Grade, Settings


class Ranker(Protocol):
    """Grades rows of features. A row's answer must not depend on the other rows."""

    def grade(self, rows: Matrix) -> tuple[list[float], list[Grade]]: ...

    def contributions(self, rows: Matrix) -> Floats: ...

    def dump(self) -> bytes: ...


class Method(Protocol):
    """Makes rankers. Given nothing saved, `load` makes the one that serves before any outcome."""

    def load(self, saved: bytes | None, settings: Settings) -> Ranker: ...

    def train(self, examples: Examples, settings: Settings) -> Ranker: ...


METHODS: dict[str, Method] = {"default": LearnedRanker, "rule": RuleRanker}


def method_named(name: str) -> Method:
    """The method, or NotFoundError."""
    if name not in METHODS:
        raise NotFoundError(f"there is no method {name!r}; choose from {', '.join(METHODS)}")
    return METHODS[name]
