"""The features that a method grades on."""

from citeworthy.features import NAMES, Matrix, describe
from citeworthy.features.evidence import Evidence
from citeworthy.history.observer import Observer


class Describer(Observer):
    """The default features. A paper's method has a subclass, with its own names and history."""

    names: tuple[str, ...] = NAMES

    def describe(self, evidence: Evidence) -> Matrix:
        """A pair's row of features."""
        return describe(evidence)
