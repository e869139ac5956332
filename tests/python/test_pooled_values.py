import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import texelscope as ts
from support import BOXES, HEIGHT, MASKS, WIDTH, noise, planar


@pytest.mark.parametrize("dtype", ["u1", "u2", "i1", "i2", "f2"])
@pytest.mark.parametrize("side", [2, 60])
def test_percentiles_and_counts_are_numpys(dtype, side):
    frames = noise((5, side, side, 3), dtype)
    pooled = ts.summary(planar(frames[:2]), histogram=True)
    rest = ts.summary(frames[2:], histogram=True)
    pooled += pickle.loads(pickle.dumps(rest))
    for percent in (0, 0.1, 50, 99.5, 100):
        expected = np.percentile(frames.astype("f8"), percent, (0, 1, 2))
        assert_allclose(pooled.percentile(percent), expected, 1e-12)
    table = pooled.histogram()
    values, counts = np.unique(frames[..., 1], return_counts=True)
    assert_array_equal(table["value"][table["channel"] == 1], values)
    assert_array_equal(table["count"][table["channel"] == 1], counts)


def test_files_pool_by_region(photos):
    pooled = ts.summary("photos", BOXES, histogram=True)
    expected = [np.median(photos[:, mask], (0, 1)) for mask in MASKS]
    assert_array_equal(pooled.median, expected)
    assert pooled == ts.summary(photos, BOXES, histogram=True)


def test_percentiles_that_cannot_be_known_are_refused():
    frames = noise((2, HEIGHT, WIDTH))
    with pytest.raises(ValueError, match="histogram"):
        ts.summary(frames).percentile(50)
    with pytest.raises(ValueError, match="float32"):
        ts.summary(frames.astype("f4"), histogram=True).percentile(50)
    with pytest.raises(ValueError, match="0 to 100"):
        ts.summary(frames, histogram=True).percentile(101)
