"""What a ranker learns from."""

from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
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

# Most features of a pair are missing, 0 or 1. A stored row begins with a two-bit code for each,
# and then has the values of only those with the code _OTHER.
_MISSING, _ZERO, _ONE, _OTHER = np.arange(4, dtype=np.uint8)
_VALUE_OF_CODE = np.array([np.nan, 0, 1, np.nan], np.float32)
_SHIFTS = np.array([0, 2, 4, 6], np.uint8)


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


def pack(rows: Matrix) -> list[bytes]:
    """Rows as the store keeps them. One that codes would not shorten stays as plain values."""
    rows = rows.astype("<f4", copy=False)
    count, width = rows.shape
    codes = np.zeros((count, _code_bytes(width) * 4), np.uint8)
    codes[:, :width] = _OTHER
    for code, applies in ((_MISSING, np.isnan(rows)), (_ZERO, rows == 0), (_ONE, rows == 1)):
        codes[:, :width] -= (_OTHER - code) * applies
    heads = codes[:, ::4] | codes[:, 1::4] << 2 | codes[:, 2::4] << 4 | codes[:, 3::4] << 6
    is_other = codes[:, :width] == _OTHER
    values, ends = rows[is_other].tobytes(), (4 * is_other.sum(axis=1).cumsum()).tolist()
    packed = (
        head + values[start:end]
        for head, (start, end) in zip(
            heads.view(f"V{heads.shape[1]}").ravel().tolist(), pairwise([0, *ends]), strict=True
        )
    )
    return [row if len(row) < 4 * width else rows[n].tobytes() for n, row in enumerate(packed)]


def unpack(
    stored: Sequence[StoredRow],
    layouts: Mapping[int, tuple[str, ...]],
    names: tuple[str, ...] = NAMES,
) -> Matrix:
    """Stored rows as the features called `names`."""
    blocks = [np.empty((0, len(names)), np.float32)]
    for layout, run in groupby(stored, key=lambda row: row.layout):
        values = _decoded([row.features for row in run], len(layouts[layout]))
        blocks.append(columns(values, names, layouts[layout]))
    return np.concatenate(blocks)


def _decoded(packed: Sequence[bytes], width: int) -> Matrix:
    size = _code_bytes(width)
    packed = [b"\xff" * size + row if len(row) == 4 * width else row for row in packed]
    heads = np.frombuffer(b"".join([row[:size] for row in packed]), np.uint8)
    codes = (heads[:, np.newaxis] >> _SHIFTS & 3).reshape(len(packed), -1)[:, :width]
    rows: Matrix = _VALUE_OF_CODE[codes]
    rows[codes == _OTHER] = np.frombuffer(b"".join([row[size:] for row in packed]), "<f4")
    return rows


def _code_bytes(width: int) -> int:
    return (width + 3) // 4
