"""The features that a method grades on."""

from citeworthy.candidates.observer import Observer
from citeworthy.candidates.pairs import Pair
from citeworthy.model.records import Grade
from citeworthy.ranking.features import NAMES, Matrix, describe
from citeworthy.ranking.features.evidence import Evidence


class FeatureExtractor(Observer):
    """The default features. A paper's method has a subclass, with its own names and history."""

    names: tuple[str, ...] = NAMES
    # If set, `graded` is told each day's grades before the next day's pairs are described.
    hears_grades = False

    def describe(self, evidence: Evidence) -> Matrix:
        """A pair's row of features."""
        return describe(evidence)

    def graded(self, pair: Pair, grade: Grade) -> None:
        """Hear the method's own grade for a pair."""
