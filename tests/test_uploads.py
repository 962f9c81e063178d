"""Pictures as people really bring them."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps
from scipy import ndimage

from mlp_core import LabError, load_model
from mlp_core.data.datasets import load_split
from mlp_core.data.kinds import kind_of
from mlp_core.data.kinds.ink.scanning.mnist_form import as_mnist_image
from mlp_core.data.kinds.ink.scanning.sheet import on_sheet
from mlp_core.data.pictures import MAX_FILE_MB, WORKING_SIDE, decode
from mlp_core.data.sources import cifar
from mlp_core.data.sources.shipped import CIFAR10, MNIST
from tests.pictures import DIGITS, VARIANTS, dark, ink, on_transparent, phone_photo, saved, turned


def read(content, dataset=MNIST):
    return kind_of(dataset).prepare(dataset, decode(content))


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_way_of_saving_a_digit_gives_the_same_answer(variant):
    labels = [1, 4, 6, 7] if variant.startswith("photo") else list(range(10))
    images = np.stack([read(VARIANTS[variant](DIGITS[label])) for label in labels])
    assert load_model("mnist/bn-5").logits(images).argmax(axis=1).tolist() == labels


def enlarged(side):
    return lambda picture: saved(picture.resize((side, side), Image.Resampling.NEAREST))


def as_numbers(kind, white):
    def save(picture):
        return saved(
            Image.fromarray((np.asarray(picture, float) * white / 255).astype(kind)), "TIFF"
        )

    return save


LOSSLESS = {
    "grey": saved,
    "rgb": lambda picture: saved(picture.convert("RGB")),
    "rgba": lambda picture: saved(picture.convert("RGBA")),
    "palette": lambda picture: saved(picture.convert("RGB").quantize()),
    "16 bits": lambda picture: saved(Image.fromarray(np.asarray(picture, np.uint16) * 257)),
    **{
        f"{kind.__name__} up to {white}": as_numbers(kind, white)
        for kind, whites in {np.float32: (1, 255, 65535), np.int32: (255, 65535)}.items()
        for white in whites
    },
    "8 bits in 16": as_numbers(np.uint16, 255),
    "12 bits in 16": as_numbers(np.uint16, 4095),
    "inverted": lambda picture: saved(ImageOps.invert(picture)),
    "black on transparent": lambda picture: saved(on_transparent(picture, "black")),
    "exif": lambda picture: turned(picture, "PNG"),
    "gif": lambda picture: saved(picture, "GIF"),
    **{f"enlarged to {side}": enlarged(side) for side in (56, 84, 280, 500, 1120)},
}


@pytest.mark.parametrize("way", LOSSLESS)
def test_a_saved_mnist_image_goes_in_unchanged(way):
    for image in load_split(MNIST, "validation").inputs[:12]:
        np.testing.assert_array_equal(read(LOSSLESS[way](Image.fromarray(image))), image)


@pytest.mark.parametrize(("black", "white"), [(-1, 1), (-0.42, 2.82), (0, 4e9)])
def test_floats_on_a_scale_of_their_own_are_stretched_and_gaps_are_black(black, white):
    image = np.array(ink(DIGITS[2]).resize((1100, 1100)))
    numbers = (black + image / 255 * (white - black)).astype(np.float32)
    numbers[0, :2] = np.nan, -np.inf
    made = decode(saved(Image.fromarray(numbers), "TIFF"))
    np.testing.assert_allclose(made, decode(saved(Image.fromarray(image))), atol=9)


@pytest.mark.parametrize("label", [0, 6, 8, 9])
@pytest.mark.parametrize("pen", [40, 52])
def test_a_bold_digit_is_not_taken_for_a_sheet_with_its_hole_as_the_writing(label, pen):
    for picture in (ink(DIGITS[label], pen=pen), ImageOps.invert(ink(DIGITS[label], pen=pen))):
        assert on_sheet(np.asarray(picture, np.float32) / 255) is None


def test_a_bar_right_across_a_crop_of_ruled_paper_is_kept():
    image, clean = read(VARIANTS["photo, cropped"](DIGITS[4])), read(saved(dark(DIGITS[4])))
    assert np.corrcoef(image.ravel(), clean.ravel())[0, 1] > 0.9


def test_every_validation_image_is_taken_for_one_of_mnist():
    images = load_split(MNIST, "validation").inputs
    assert all(np.array_equal(as_mnist_image(image / 255), image) for image in images)


def test_an_mnist_image_saved_as_jpeg_goes_in_as_the_file_has_it():
    for image in load_split(MNIST, "validation").inputs[:30]:
        content = saved(Image.fromarray(image), "JPEG")
        np.testing.assert_array_equal(read(content), decode(content).convert("L"))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda image: np.roll(image, (2, -3), axis=(0, 1)),
        lambda image: np.pad(Image.fromarray(image).reduce(2), 7),
        lambda image: np.pad(Image.fromarray(image).reduce(2), ((0, 14), (14, 0))),
        lambda image: np.array(Image.fromarray(image[3:26, 3:26]).resize((28, 28))),
        lambda image: image // 3,
        lambda image: np.maximum(image, 50),
    ],
    ids=["moved", "small", "small in a corner", "large", "faint", "on grey"],
)
def test_28_pixels_in_another_form_are_still_fitted_and_centred(spoil):
    for original in load_split(MNIST, "validation").inputs[:20]:
        image = read(saved(Image.fromarray(spoil(original))))
        assert ndimage.center_of_mass(image) == pytest.approx((14, 14), abs=0.2)
        assert max(image[ndimage.find_objects(1 * (image > 0))[0]].shape) in (20, 21)
        assert image.max() > 200
        assert np.median(image) == 0


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "CMYK"])
def test_shrinking_band_by_band_equals_shrinking_at_once(mode):
    noise = np.random.default_rng(0).integers(256, size=(1024, 1536, 3), dtype=np.uint8)
    picture = Image.fromarray(noise).convert(mode)
    whole = picture.convert("RGBA")
    whole.thumbnail((WORKING_SIDE, WORKING_SIDE), Image.Resampling.BILINEAR)
    np.testing.assert_array_equal(decode(saved(picture, "TIFF")), whole)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_turned_upright_once(orientation, kind):
    picture = ink(DIGITS[2], (280, 260)).reduce(10)
    picture.getexif()[0x0112] = orientation
    content = saved(picture, kind, exif=picture.getexif().tobytes(), lossless=True)
    np.testing.assert_array_equal(decode(content).convert("L"), ImageOps.exif_transpose(picture))


def test_one_thread_decodes_for_all_visitors(monkeypatch):
    content, threads, original = saved(dark(DIGITS[1])), [], Image.open
    together = threading.Barrier(4)

    def watched(*args, **options):
        threads.append(threading.get_ident())
        return original(*args, **options)

    def visit(_):
        together.wait(30)
        return decode(content).size

    monkeypatch.setattr(Image, "open", watched)
    with ThreadPoolExecutor(4) as visitors:
        assert list(visitors.map(visit, range(4))) == [(280, 280)] * 4
    assert threads == threads[:1] * 4


def test_a_photo_for_cifar_is_turned_upright_centre_cropped_and_scaled():
    sample = cifar.samples().inputs[0]
    np.testing.assert_array_equal(read(saved(Image.fromarray(sample)), CIFAR10), sample)
    wide = Image.new("RGB", (1500, 960), "red")
    wide.paste(Image.fromarray(sample).resize((960, 960), Image.Resampling.LANCZOS), (270, 0))
    for content in (turned(wide, "JPEG"), saved(wide.convert("CMYK"), "JPEG")):
        assert np.abs(read(content, CIFAR10).astype(int) - sample).mean() < 5


def test_a_50_megapixel_photo_is_within_the_limit():
    photo = dark(DIGITS[5]).resize((8192, 6144), Image.Resampling.NEAREST)
    assert load_model("mnist/bn-5").logits(read(saved(photo, "JPEG"))[None]).argmax() == 5


@pytest.mark.parametrize("dataset", [MNIST, CIFAR10], ids=lambda d: d.name)
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"7,2,1\r\n", "not a picture"),
        (lambda: saved(dark(DIGITS[3]))[:900], "truncated"),
        (lambda: saved(dark(DIGITS[3]), "JPEG")[:1500], "truncated"),
        (lambda: saved(Image.new("L", (300, 200), "white")), "blank"),
        (lambda: saved(Image.new("RGBA", (300, 200))), "blank"),
        (lambda: saved(Image.new("F", (30, 20), float("nan")), "TIFF"), "blank"),
        (lambda: saved(dark(DIGITS[3]), "TIFF")[:20], "TIFF is damaged"),
        (lambda: saved(Image.new("L", (1, 1))), "blank"),
        (lambda: saved(Image.new("1", (9000, 9000))), "65 megapixels"),
        (lambda: saved(Image.new("1", (1, 30_001))), "30,000 a side"),
        (lambda: saved(Image.new("1", (60_000_000, 1))), "30,000 a side"),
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
