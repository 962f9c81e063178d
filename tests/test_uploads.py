"""Pictures as people really bring them."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mlp_core import LabError, load_model
from mlp_core.data import cifar
from mlp_core.data.datasets import load_split
from mlp_core.data.photos import MAX_FILE_MB, decode, picture_to_input
from tests.pictures import DIGITS, VARIANTS, dark, phone_photo, saved, turned


def read(content, dataset="mnist"):
    return picture_to_input(decode(content), dataset)


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_way_of_saving_a_digit_gives_the_same_answer(variant):
    labels = [1, 4, 6, 7] if variant.startswith("photo") else list(range(10))
    images = np.stack([read(VARIANTS[variant](DIGITS[label])) for label in labels])
    assert load_model("mnist/bn-5").logits(images).argmax(axis=1).tolist() == labels


@pytest.mark.parametrize("invert", [False, True])
def test_mnist_images_saved_as_files_are_still_read(invert):
    images, labels = load_split("mnist", "validation").take(slice(150))
    files = (saved(Image.fromarray(255 - image if invert else image)) for image in images)
    assert load_model("mnist/bn-5").accuracy(np.stack([read(f) for f in files]), labels) > 0.97


def test_a_photo_for_cifar_is_turned_upright_centre_cropped_and_scaled():
    sample = cifar.samples().images[0]
    np.testing.assert_array_equal(read(saved(Image.fromarray(sample)), "cifar10"), sample)
    wide = Image.new("RGB", (1500, 960), "red")
    wide.paste(Image.fromarray(sample).resize((960, 960), Image.Resampling.LANCZOS), (270, 0))
    for content in (turned(wide, "JPEG"), saved(wide.convert("CMYK"), "JPEG")):
        assert np.abs(read(content, "cifar10").astype(int) - sample).mean() < 5


def test_a_50_megapixel_photo_is_within_the_limit():
    photo = dark(DIGITS[5]).resize((8192, 6144), Image.Resampling.NEAREST)
    assert load_model("mnist/bn-5").logits(read(saved(photo, "JPEG"))[None]).argmax() == 5


@pytest.mark.parametrize("dataset", ["mnist", "cifar10"])
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"7,2,1\r\n", "not a picture"),
        (lambda: saved(dark(DIGITS[3]))[:900], "truncated"),
        (lambda: saved(dark(DIGITS[3]), "JPEG")[:1500], "truncated"),
        (lambda: saved(Image.new("L", (300, 200), "white")), "blank"),
        (lambda: saved(Image.new("RGBA", (300, 200))), "blank"),
        (lambda: saved(Image.new("L", (1, 1))), "blank"),
        (lambda: saved(Image.new("1", (9000, 9000))), "65 megapixels"),
        (lambda: bytes(MAX_FILE_MB * 2**20 + 1), "50 MB"),
    ],
)
def test_a_useless_file_gets_a_message_that_names_the_cause(make, cause, dataset):
    with pytest.raises(LabError, match=cause):
        read(make(), dataset)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "paper", [{"shadow": True}, {"ruled": True}, {"squared": True}, {"table": 500}], ids=str
)
def test_a_photo_of_empty_paper_gets_no_answer(paper, seed):
    with pytest.raises(LabError, match=r"blank|No digit"):
        read(phone_photo(seed=seed, **paper))


SMALL = dark(DIGITS[2]).reduce(7).convert("RGB")


@given(
    st.sampled_from(["PNG", "JPEG", "GIF", "BMP", "WEBP"]), st.integers(0), st.binary(max_size=4)
)
def test_a_file_damaged_anywhere_gives_an_input_or_a_message(kind, place, junk):
    content = saved(SMALL, kind)
    place %= len(content)
    with suppress(LabError):
        assert read(content[:place] + junk + content[place + len(junk) :]).shape == (28, 28)


@settings(max_examples=150)
@given(st.integers(1, 260), st.integers(1, 260), st.integers(1, 12), st.integers(0, 99))
def test_any_pattern_of_any_shape_gives_an_input_or_a_message(width, height, cells, seed):
    pattern = np.random.default_rng(seed).integers(256, size=(cells, cells, 2), dtype=np.uint8)
    picture = Image.fromarray(pattern[..., 0] if seed % 3 else pattern)
    with suppress(LabError):
        image = read(saved(picture.resize((width, height), Image.Resampling.NEAREST)))
        assert (image.shape, image.dtype) == ((28, 28), np.uint8)
        assert image.any()
