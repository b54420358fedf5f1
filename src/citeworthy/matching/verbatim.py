"""The commonest match, settled for many places at once: a name as given, standing free."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from citeworthy.matching.names import Name
from citeworthy.matching.spelling import FREE, is_plain
from citeworthy.text.hashing import Positions, code_points

# The last entry stands for every character beyond ASCII.
_IS_FREE = np.array([chr(code) in FREE for code in range(129)])


class Verbatim:
    """Says only what `spells` would, and leaves the rest to it."""

    def __init__(self, names: Sequence[Name | None]) -> None:
        texts = [name.text if name and is_plain(name) else "" for name in names]
        self._lengths = np.fromiter(map(len, texts), np.intp)
        self._starts = np.cumsum(self._lengths) - self._lengths
        self._codes = _without_case(code_points("".join(texts))).astype(np.int32)

    def stands(
        self, which: Positions, codes: Positions, starts: Positions, ends: Positions
    ) -> NDArray[np.bool_]:
        """Whether each span of a text surely is the name with that index."""
        stands: NDArray[np.bool_] = ends - starts == self._lengths[which]
        stands &= _IS_FREE.take(codes[starts - 1], mode="clip")
        stands &= _IS_FREE.take(codes[ends], mode="clip")
        tried = stands.nonzero()[0]
        starts, lengths = starts[tried], (ends - starts)[tried]

        # The letters of all the spans in one row, against those of their names.
        offsets = np.cumsum(lengths) - lengths
        row = np.arange(lengths.sum())
        written = codes.take(row + (starts - offsets).repeat(lengths))
        given = self._codes.take(row + (self._starts[which[tried]] - offsets).repeat(lengths))
        differences = (_without_case(written) != given).nonzero()[0]
        stands[tried[offsets.searchsorted(differences, side="right") - 1]] = False
        return stands


def _without_case(codes: Positions) -> Positions:
    """Only A to Z: other capitals take the long way."""
    return np.where((codes >= ord("A")) & (codes <= ord("Z")), codes + 32, codes)
