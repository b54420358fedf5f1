import numpy as np
import pytest

from citeworthy.ranking.examples import pack, unpack
from citeworthy.store.assessments import Example


@pytest.mark.parametrize("width", [1, 3, 4, 16, 99])
def test_stored_rows_come_back_exactly(width):
    rng, names = np.random.default_rng(width), tuple(map(str, range(width)))
    rows = rng.choice([np.nan, 0, 1], (200, width)).astype(np.float32)
    # From rows with no other value to rows with nothing else.
    is_other = rng.random(rows.shape) < np.linspace(0, 1, len(rows))[:, np.newaxis]
    rows[is_other] = rng.normal(0, 1e6, is_other.sum())
    packed = pack(rows)
    stored = [Example(1, each, None) for each in packed]
    np.testing.assert_array_equal(unpack(stored, {1: names}, names), rows)
    assert (len(packed[0]), len(packed[-1])) == ((width + 3) // 4, 4 * width)
