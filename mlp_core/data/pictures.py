"""From an image file, as people really save one, to a picture of working size."""

import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from mlp_core.data.archives import open_file
from mlp_core.errors import LabError

MAX_FILE_MB = 50
MAX_MEGAPIXELS = 65
MAX_SIDE = 30_000  # pixels; every row costs time and memory, however short it is
# Pillow loads all its other formats on reaching one that is not among the first four.
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "AVIF", "HEIF", "TIFF")
FORMAT_NAMES = "PNG, JPEG, WebP, GIF, BMP, TIFF, HEIC and AVIF"
SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".gif", ".bmp"),
    *(".heic", ".heif", ".avif", ".tif", ".tiff"),
)
WORKING_SIDE = 768  # enough to keep a ballpoint line in a phone photo
BAND_PIXELS = 2**20  # how much of a large picture is converted at a time
TIFF_STARTS = (b"II*\0", b"MM\0*")
WHITES = (1, 2**8 - 1, 2**12 - 1, 2**16 - 1)  # of the scales that grey pictures are saved on
LEAST_USED = 1 / 8  # of such a scale, or the picture would be all but black
OVERSHOOT = 0.25  # a filter may carry floats so far past black or white

register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # decode() has its own, lower limit

# A large photo takes a quarter of a gigabyte, and the allocator keeps what a thread has freed for
# that thread. Taking turns is therefore not enough: one thread does the work of all visitors.
picture_thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="pictures")


def read_image_file(path: Path) -> bytes:
    if path.is_dir():
        raise LabError("It is a folder with no pictures that can be read.")
    with open_file(path) as file:
        return file.read(MAX_FILE_MB * 2**20 + 1)


def decode(content: bytes) -> Image.Image:
    """An upright RGBA picture, shrunk to at most WORKING_SIDE pixels a side."""
    if not content:
        raise LabError("The file is empty.")
    check_file_size(len(content))
    try:
        return picture_thread.submit(_decode, content).result()
    except LabError:
        raise
    except UnidentifiedImageError as error:
        if content.startswith(TIFF_STARTS):
            raise LabError(
                "This TIFF is damaged, or has floating-point colours or 64-bit pixels. "
                "Save it with 8 or 16 bits a channel."
            ) from error
        raise LabError(
            f"The file is not a picture, or its start is damaged. {FORMAT_NAMES} work."
        ) from error
    except Exception as error:  # each format's decoder fails in its own way
        raise LabError("The picture is truncated or damaged. Save it again.") from error


def working_copy(picture: Image.Image) -> Image.Image:
    """What `decode` would give for a file of this picture."""
    if picture.mode.startswith(("I", "F")):  # converting would clip these, not scale them
        picture = _in_8_bits(picture)
    if max(picture.size) > WORKING_SIDE:
        return _shrunk(picture)
    copy = picture.convert("RGBA")
    copy.info = {}  # or what was done to the picture could be done again
    return copy


def _decode(content: bytes) -> Image.Image:
    with closing(Image.open(io.BytesIO(content), formats=FORMATS)) as file:
        check_size(*file.size)
        file.draft(None, (WORKING_SIDE, WORKING_SIDE))
        file.load()
        picture = working_copy(file)
        orientation = ExifTags.Base.Orientation
        picture.getexif()[orientation] = file.getexif().get(orientation, 1)
    ImageOps.exif_transpose(picture, in_place=True)
    return picture


def check_file_size(size: int) -> None:
    if size > MAX_FILE_MB * 2**20:
        raise LabError(f"The file is larger than the limit of {MAX_FILE_MB} MB.")


def check_size(width: int, height: int) -> None:
    too_many = f"The picture has {width:,} × {height:,} pixels, more than the limit of"
    if width * height > MAX_MEGAPIXELS * 1e6:
        raise LabError(f"{too_many} {MAX_MEGAPIXELS} megapixels.")
    if max(width, height) > MAX_SIDE:
        raise LabError(f"{too_many} {MAX_SIDE:,} a side.")


def _shrunk(picture: Image.Image) -> Image.Image:
    """Narrowed band by band and then shortened, so that there is never a second full-size copy."""
    scale = WORKING_SIDE / max(picture.size)
    width, height = (max(1, round(side * scale)) for side in picture.size)
    narrow = Image.new("RGBA", (width, picture.height))
    for top, band in _bands(picture):
        band = band.convert("RGBA")
        narrow.paste(band.resize((width, band.height), Image.Resampling.BILINEAR), (0, top))
    return narrow.resize((width, height), Image.Resampling.BILINEAR)


def _in_8_bits(picture: Image.Image) -> Image.Image:
    """Deep grey does not say what white is, so take the smallest usual scale that holds it."""
    low, high = np.inf, -np.inf
    for _, band in _bands(picture):
        values = np.asarray(band, float)
        known = np.isfinite(values)
        low, high = values.min(where=known, initial=low), values.max(where=known, initial=high)
    if not low < high:
        return Image.new("L", picture.size)
    spare = OVERSHOOT if picture.mode == "F" else 0
    whites = [white for white in WHITES if LEAST_USED <= high / white <= 1 + spare]
    if whites and low >= -spare * high:
        black, white = 0.0, float(whites[0])
    else:  # standardised, or on a scale of its own
        black, white = low, high
    grey = Image.new("L", picture.size)
    for top, band in _bands(picture):
        levels = np.nan_to_num((np.asarray(band, float) - black) / (white - black)).clip(0, 1)
        grey.paste(Image.fromarray((255 * levels).round().astype(np.uint8)), (0, top))
    return grey


def _bands(picture: Image.Image) -> Iterator[tuple[int, Image.Image]]:
    rows = BAND_PIXELS // picture.width
    for top in range(0, picture.height, rows):
        yield top, picture.crop((0, top, picture.width, min(top + rows, picture.height)))
