"""The numbers that describe a pair. Each module declares the features of one subject."""

from importlib import import_module
from pkgutil import iter_modules

import numpy as np
from numpy.typing import NDArray

from citeworthy.features.evidence import Evidence
from citeworthy.features.registry import DECLARED, Feature

Matrix = NDArray[np.float32]

for _module in iter_modules(__path__):
    if _module.name != "describer":
        import_module(f"{__name__}.{_module.name}")

# Sorted, so that the order of the columns does not hang on that of the imports.
FEATURES = tuple(sorted(DECLARED, key=lambda feature: feature.name))
NAMES = tuple(feature.name for feature in FEATURES)
COLUMN = {name: column for column, name in enumerate(NAMES)}
# These are the same for all of a document's targets, and cost as much as its text is long.
_OF_DOCUMENT = frozenset(feature.name for feature in FEATURES if feature.subject == "document")


def describe(evidence: Evidence) -> Matrix:
    """A pair's row of features."""
    return np.array([_value(feature, evidence) for feature in FEATURES], np.float32)


def refresh(row: Matrix, evidence: Evidence) -> None:
    """Bring the features that rest on judgments up to date. The rest stay as at arrival."""
    for column, feature in enumerate(FEATURES):
        if feature.learned:
            row[column] = _value(feature, evidence)


def _value(feature: Feature, evidence: Evidence) -> float:
    if feature.name not in _OF_DOCUMENT:
        return feature.compute(evidence)
    known = evidence.pair.arrival.own_features
    if feature.name not in known:
        known[feature.name] = feature.compute(evidence)
    return known[feature.name]


def columns(rows: Matrix, names: tuple[str, ...], known: tuple[str, ...] = NAMES) -> Matrix:
    """The columns called `names` from rows laid out as `known`; NaN for any that is not there.

    Rows and models go by name, so that those stored by an earlier release stay usable.
    """
    if names == known:
        return rows
    padded = np.column_stack([rows, np.full(len(rows), np.nan, np.float32)])
    return padded[:, [known.index(name) if name in known else -1 for name in names]]
