"""The warps and the synthetic digits that training adds to MNIST."""

import numpy as np
import pytest
import torch
from scipy import ndimage

from mlp_core import load_model
from mlp_core.data.datasets import load_split
from mlp_core.data.kinds.ink.scanning.mnist_form import OFF_CENTRE
from mlp_core.data.kinds.ink.strokes import fit_strokes
from mlp_core.data.kinds.ink.styles import STYLES
from mlp_core.data.kinds.ink.synthetic import draw, synthetic_block, write
from mlp_core.data.kinds.ink.warp import resample, warp_digits
from mlp_core.data.sources.shipped import MNIST

EVERY_STYLE = [style for styles in STYLES.values() for style in styles]


def test_resampling_is_bilinear_at_the_nearest_half_pixel_and_blank_outside():
    rng = np.random.default_rng(0)
    images = rng.integers(256, size=(2, 3, 28, 28), dtype=np.uint8)
    places = rng.uniform(-3, 30, (3, 2, 784))  # x and y, in pixels
    made = resample(torch.tensor(images).flatten(1), torch.tensor((places + 0.5) / 14 - 1))
    for sharer, warp in np.ndindex(2, 3):
        at = (2 * places[warp, ::-1]).round() / 2
        expected = ndimage.map_coordinates(images[sharer, warp].astype(float), at, order=1)
        np.testing.assert_allclose(made.view(2, 3, -1)[sharer, warp], expected, atol=2)


@pytest.mark.parametrize("count", [1, 31, 33, 700])
def test_any_number_of_images_keeps_its_order_and_depends_on_the_seed_alone(count):
    images = torch.tensor(load_split(MNIST, "train").inputs[:count])
    same, one, again, other = (
        warp_digits(images, strength, torch.Generator().manual_seed(seed))
        for strength, seed in ((0, 0), (1, 0), (1, 0), (1, 1))
    )
    assert torch.equal(same, images.float())
    assert torch.equal(one, again)
    assert not torch.equal(one, other)


def test_neighbours_in_a_batch_take_different_warps():
    dot = torch.zeros(1024, 28, 28, dtype=torch.uint8)
    dot[:, 8:12, 8:12] = 255
    warped = warp_digits(dot, 1, torch.Generator().manual_seed(0))[:32]
    assert len({(image > 200).numpy().tobytes() for image in warped}) > 28


def test_a_block_is_drawn_as_the_canvas_would_draw_it():
    dots, down = write(EVERY_STYLE, np.random.default_rng(0))
    quick = draw(dots, down, np.full(len(dots), 2.3))
    for image, path, steps in zip(quick, dots, down, strict=True):
        strokes = [part for part in np.split(path, np.flatnonzero(~steps) + 1) if len(part) > 1]
        assert np.corrcoef(image.ravel(), fit_strokes(strokes).ravel())[0, 1] > 0.8
        assert ndimage.center_of_mass(image) == pytest.approx((14, 14), abs=OFF_CENTRE)


def test_synthetic_digits_are_repeatable_and_read_as_their_labels():
    block = synthetic_block(10**6)  # which no run reaches
    np.testing.assert_array_equal(block.inputs, synthetic_block.__wrapped__(10**6).inputs)
    assert load_model("mnist/bn-5").accuracy(*block) > 0.9
