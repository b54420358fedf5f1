"""What a ranker learns from."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Protocol

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from citeworthy.model.records import GRADES, Grade
from citeworthy.ranking.features import NAMES, Matrix, columns

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

MOST_EXAMPLES = 100_000
SILENCE = -1


class StoredRow(Protocol):
    """Features as the store keeps them."""

    @property
    def layout(self) -> int: ...

    @property
    def features(self) -> bytes: ...


class Examples(Struct, frozen=True):
    """Features as at arrival, oldest first. A level is a grade's index, or SILENCE."""

    rows: Matrix
    levels: NDArray[np.int8]


def level(grade: Grade | None) -> int:
    """A grade's place in the order of grades."""
    return SILENCE if grade is None else GRADES.index(grade)


def pack(row: Matrix) -> bytes:
    """A row as the store keeps it."""
    return row.astype("<f4", copy=False).tobytes()


def unpack(
    stored: Sequence[StoredRow],
    layouts: Mapping[int, tuple[str, ...]],
    names: tuple[str, ...] = NAMES,
) -> Matrix:
    """Stored rows as the features called `names`."""
    blocks = [np.empty((0, len(names)), np.float32)]
    for layout, run in groupby(stored, key=lambda row: row.layout):
        values = np.frombuffer(b"".join(row.features for row in run), "<f4")
        blocks.append(columns(values.reshape(-1, len(layouts[layout])), names, layouts[layout]))
    return np.concatenate(blocks)
