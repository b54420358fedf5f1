"""The ways of grading that `--method` can choose."""

from collections.abc import Callable
from importlib import import_module
from typing import Protocol

from msgspec import Struct

from citeworthy.context import Context
from citeworthy.errors import NotFoundError
from citeworthy.features import Matrix
from citeworthy.features.describer import Describer
from citeworthy.grading.examples import Examples, Floats
from citeworthy.grading.learner import LearnedRanker
from citeworthy.grading.rule import RuleRanker
from citeworthy.history.tables import Shelf
from citeworthy.records import Grade, Settings


class Ranker(Protocol):
    """Grades rows of features. A row's answer must not depend on the other rows."""

    def grade(self, rows: Matrix) -> tuple[list[float], list[Grade]]: ...

    def contributions(self, rows: Matrix) -> Floats: ...

    def dump(self) -> bytes: ...


class Method(Struct, frozen=True):
    """Features, and a way to learn from them.

    Given nothing saved, `load` makes the ranker that serves before any outcome. It is trained anew
    whenever the outcomes have grown by the share `growth`, so that all trainings together cost a
    fixed multiple of the last.
    """

    load: Callable[[bytes | None, Settings], Ranker]
    train: Callable[[Examples, Settings], Ranker]
    describer: Callable[[Shelf, Context], Describer] = lambda shelf, context: Describer()
    growth: float = 0.2


METHODS = {
    "default": Method(LearnedRanker.load, LearnedRanker.train),
    "rule": Method(RuleRanker.load, RuleRanker.train),
}
_PAPERS = ("entities", "stories")


def method_named(name: str) -> Method:
    """The method, or NotFoundError."""
    if name in METHODS:
        return METHODS[name]
    # Imported late: the papers' methods need scikit-learn, and are built from the parts here.
    methods = METHODS.copy()
    for paper in _PAPERS:
        methods |= import_module(f"citeworthy.studies.{paper}.methods").METHODS
    if name not in methods:
        raise NotFoundError(f"there is no method {name!r}; choose from {', '.join(methods)}")
    return methods[name]
