"""The numbers that describe a pair. Each module declares the features of one subject."""

from collections.abc import Sequence
from functools import cache
from math import nan
from struct import Struct

import numpy as np
from numpy.typing import NDArray

from citeworthy.ranking.features import (  # noqa: F401
    author,
    document,
    mentions,
    similarity,
    story_authors,
    story_posts,
    target,
    thread,
    timing,
)
from citeworthy.ranking.features.evidence import Evidence
from citeworthy.ranking.features.registry import DECLARED, Compute

Matrix = NDArray[np.float32]

# Sorted, so that the order of the columns does not hang on that of the imports.
FEATURES = tuple(sorted(DECLARED, key=lambda feature: feature.name))
NAMES = tuple(feature.name for feature in FEATURES)
COLUMN = {name: column for column, name in enumerate(NAMES)}
_Plan = tuple[tuple[int, Compute], ...]
_OF_DOCUMENT = tuple((COLUMN[f.name], f.compute) for f in FEATURES if f.subject == "document")
_pack = Struct(f"={len(FEATURES)}f").pack


def describe(evidence: Evidence) -> Matrix:
    """A pair's row of features."""
    arrival = evidence.pair.arrival
    # These are the same for all of a document's targets, and cost as much as its text is long.
    if arrival.own_features is None:
        arrival.own_features = [nan] * len(FEATURES)
        for column, compute in _OF_DOCUMENT:
            arrival.own_features[column] = compute(evidence)
    row = arrival.own_features.copy()
    for column, compute in _plan(*_shape(evidence)):
        row[column] = compute(evidence)
    return np.frombuffer(_pack(*row), np.float32)


def refresh(row: Matrix, evidence: Evidence) -> None:
    """Bring the features that rest on judgments up to date. The rest stay as at arrival."""
    for column, compute in _learned_plan(*_shape(evidence)):
        row[column] = compute(evidence)


def _shape(e: Evidence) -> tuple[bool, bool, bool]:
    return bool(e.mentions), e.target.kind == "entity", e.pair.is_member


@cache
def _plan(named: bool, entity: bool, member: bool) -> _Plan:
    """The features that apply to such a pair, less those of its document."""
    applies = {
        "document": False,
        "mentions": named,
        "similarity": entity,
        "story_posts": member,
        "story_authors": member,
    }
    return tuple((COLUMN[f.name], f.compute) for f in FEATURES if applies.get(f.subject, True))


@cache
def _learned_plan(*shape: bool) -> _Plan:
    return tuple(step for step in (*_OF_DOCUMENT, *_plan(*shape)) if FEATURES[step[0]].learned)


def present(rows: Matrix, among: Sequence[str] = NAMES) -> tuple[str, ...]:
    """The features that at least one of the rows has."""
    is_missing = np.ravel(np.isnan(rows).all(axis=0))
    return tuple(name for name in among if not is_missing[COLUMN[name]])


def columns(rows: Matrix, names: tuple[str, ...], known: tuple[str, ...] = NAMES) -> Matrix:
    """The columns called `names` from rows laid out as `known`; NaN for any that is not there.

    Rows and models go by name, so that those stored by an earlier release stay usable.
    """
    if names == known:
        return rows
    padded = np.column_stack([rows, np.full(len(rows), np.nan, np.float32)])
    return padded[:, [known.index(name) if name in known else -1 for name in names]]
