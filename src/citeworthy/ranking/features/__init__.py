"""The numbers that describe a pair. Each module declares the features of one subject."""

from array import array
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from citeworthy.candidates.pairs import Arrival, Pair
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
    topics,
    vocabulary,
)
from citeworthy.ranking.features.evidence import Evidence, TextEvidence
from citeworthy.ranking.features.registry import DECLARED, Compute

Matrix = NDArray[np.float32]

# Sorted, so that the order of the columns does not hang on that of the imports.
FEATURES = tuple(sorted(DECLARED, key=lambda feature: feature.name))
NAMES = tuple(feature.name for feature in FEATURES)
COLUMN = {name: column for column, name in enumerate(NAMES)}
_Plan = tuple[tuple[int, Compute], ...]
_APART = ("document", "mentions", "vocabulary")
_LEARNED = np.array([feature.learned for feature in FEATURES])
_NO_TARGET = ""


class Conditions(NamedTuple):
    """What a feature may be declared to apply `when`."""

    is_entity: bool
    is_topic: bool
    is_story: bool
    is_member: bool
    is_tied: bool
    in_thread: bool
    has_author: bool
    has_cited: bool
    has_wrong: bool
    has_marks: bool


def _conditions(e: Evidence) -> tuple[bool, ...]:
    """The fields of `Conditions`. A plain tuple is quicker to make."""
    is_entity = e.target.kind == "entity"
    return (
        is_entity,
        e.target.kind == "topic",
        e.target.kind == "story",
        e.pair.is_member,
        bool(e.pair.ties),
        e.place.position >= 0,
        bool(e.document.author),
        is_entity and bool(e.cited.kept),
        is_entity and bool(e.wrong.kept),
        e.centroids.marks > 0,
    )


def text_features(arrivals: Sequence[Arrival]) -> list[dict[str, bytes]]:
    """For each document, rows with the features that rest on its text alone, a column at a time.

    There is a row for each target that it mentions, and one that serves any other.
    """
    of_documents = np.full((len(arrivals), len(FEATURES)), np.nan, np.float32)
    for column, compute in _of_subject("document"):
        of_documents[:, column] = list(map(compute, arrivals))
    owners, pairs = [], []
    for index, arrival in enumerate(arrivals):
        for target_id, found in arrival.candidates.items():
            if found:
                owners.append(index)
                pairs.append(TextEvidence(Pair(arrival, target_id, found)))
    of_pairs = of_documents[owners]
    for column, compute in _of_subject("mentions"):
        of_pairs[:, column] = list(map(compute, pairs))
    rows = [{_NO_TARGET: row.tobytes()} for row in of_documents]
    for index, evidence, row in zip(owners, pairs, of_pairs, strict=True):
        rows[index][evidence.pair.target] = row.tobytes()
    return rows


def describe(evidence: Evidence) -> Matrix:
    """A pair's row of features."""
    arrival = evidence.pair.arrival
    if not arrival.text_features:
        [arrival.text_features] = text_features([arrival])
    if not arrival.shared_features:
        arrival.shared_features = [
            (c, compute(evidence)) for c, compute in _of_subject("vocabulary")
        ]
    row = array(
        "f", arrival.text_features[evidence.pair.target if evidence.mentions else _NO_TARGET]
    )
    for column, value in arrival.shared_features:
        row[column] = value
    for column, compute in _plan(_conditions(evidence)):
        row[column] = compute(evidence)
    return np.frombuffer(row, np.float32)


def refresh(row: Matrix, evidence: Evidence) -> None:
    """Bring the features that rest on judgments up to date. The rest stay as at arrival."""
    row[_LEARNED] = np.nan
    for column, compute in (*_of_subject("vocabulary"), *_plan(_conditions(evidence))):
        if FEATURES[column].learned:
            row[column] = compute(evidence)


@cache
def _of_subject(subject: str) -> _Plan:
    return tuple((COLUMN[f.name], f.compute) for f in FEATURES if f.subject == subject)


@cache
def _plan(conditions: tuple[bool, ...]) -> _Plan:
    """The features that are worked out for each pair that meets such conditions."""
    met = Conditions(*conditions)
    return tuple(
        (COLUMN[f.name], f.compute)
        for f in FEATURES
        if f.subject not in _APART and (not f.when or getattr(met, f.when))
    )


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
