"""The features that a method grades on."""

from citeworthy.features import NAMES, Matrix, describe
from citeworthy.features.evidence import Evidence
from citeworthy.history.observer import Observer
from citeworthy.history.pairs import Pair
from citeworthy.records import Grade


class Describer(Observer):
    """The default features. A paper's method has a subclass, with its own names and history."""

    names: tuple[str, ...] = NAMES
    # If set, `graded` is told each day's grades before the next day's pairs are described.
    hears_grades = False

    def accepts(self, pair: Pair) -> bool:
        """Whether the method takes a pair as a candidate."""
        return True

    def describe(self, evidence: Evidence) -> Matrix:
        """A pair's row of features."""
        return describe(evidence)

    def graded(self, pair: Pair, grade: Grade) -> None:
        """Hear the method's own grade for a pair."""
