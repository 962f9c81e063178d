"""Our operations on grey pictures, against SciPy's."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from mlp_core.data.kinds.ink import filters

greys = st.builds(
    lambda height, width, seed: np.random.default_rng(seed).random((height, width), np.float32),
    st.integers(1, 40),
    st.integers(1, 40),
    st.integers(0, 999),
)


@given(greys, st.floats(0, 1))
def test_patches(grey, share):
    found = filters.patches(grey < share)
    numbers, _ = ndimage.label(grey < share, np.ones((3, 3)))
    np.testing.assert_array_equal(found.numbers, numbers)
    boxes = [tuple(map(slice, *box)) for box in zip(found.low, found.high, strict=True)]
    assert boxes == ndimage.find_objects(numbers)


@given(greys, st.integers(0, 25))
def test_growing_shrinking_and_closing(grey, radius):
    pairs = {
        filters.grown: ndimage.maximum_filter,
        filters.shrunk: ndimage.minimum_filter,
        filters.closed: ndimage.grey_closing,
    }
    for ours, theirs in pairs.items():
        for array in (grey, grey > 0.9):
            expected = theirs(array, size=2 * radius + 1, mode="nearest")
            np.testing.assert_array_equal(ours(array, radius), expected)


@given(greys)
def test_blurring_and_medians(grey):
    kernel = np.outer([1, 2, 1], [1, 2, 1]) / 16
    expected = ndimage.convolve(grey, kernel, mode="nearest")
    np.testing.assert_allclose(filters.blurred(grey), expected, atol=1e-6)
    np.testing.assert_array_equal(filters.medians(grey, 2), ndimage.median_filter(grey, 5))


@given(greys, st.floats(0, 0.5))
def test_distances(grey, share):
    mask = grey <= max(share, grey.min())
    expected = ndimage.distance_transform_edt(~mask)
    np.testing.assert_allclose(filters.distances(mask), expected, atol=1e-4)
