"""From an image file, as people really save one, to a picture of working size."""

import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from mlp_core.errors import LabError

MAX_FILE_MB = 50
MAX_MEGAPIXELS = 65
MAX_SIDE = 30_000  # pixels; every row costs time and memory, however short it is
FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "HEIF", "TIFF")
SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".gif", ".bmp"),
    *(".heic", ".heif", ".tif", ".tiff"),
)
WORKING_SIDE = 768  # enough to keep a ballpoint line in a phone photo
BAND_PIXELS = 2**20  # how much of a large picture is converted at a time

register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # decode() has its own, lower limit

# A large photo takes a quarter of a gigabyte, and the allocator keeps what a thread has freed for
# that thread. Taking turns is therefore not enough: one thread does the work of all visitors.
darkroom = ThreadPoolExecutor(max_workers=1, thread_name_prefix="pictures")


def read_image_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_MB * 2**20 + 1)
    except OSError as error:
        raise LabError(f"The file cannot be read: {error.strerror}.") from error


def decode(content: bytes) -> Image.Image:
    """An upright RGBA picture, shrunk to at most WORKING_SIDE pixels a side."""
    if not content:
        raise LabError("The file is empty.")
    if len(content) > MAX_FILE_MB * 2**20:
        raise LabError(f"The file is larger than the limit of {MAX_FILE_MB} MB.")
    try:
        return darkroom.submit(_decode, content).result()
    except LabError:
        raise
    except UnidentifiedImageError as error:
        raise LabError(
            "The file is not a picture, or its start is damaged. "
            "PNG, JPEG, WebP, GIF, BMP, TIFF and HEIC work."
        ) from error
    except Exception as error:  # each format's decoder fails in its own way
        raise LabError("The picture is truncated or damaged. Save it again.") from error


def working_copy(picture: Image.Image) -> Image.Image:
    """What `decode` would give for a file of this picture."""
    if max(picture.size) > WORKING_SIDE:
        return _shrunk(picture)
    copy = _as_rgba(picture)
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
    rows = BAND_PIXELS // picture.width
    for top in range(0, picture.height, rows):
        band = _as_rgba(picture.crop((0, top, picture.width, min(top + rows, picture.height))))
        narrow.paste(band.resize((width, band.height), Image.Resampling.BILINEAR), (0, top))
    return narrow.resize((width, height), Image.Resampling.BILINEAR)


def _as_rgba(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I;16"):  # converting 16-bit grey would clip it, not scale it
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    return picture.convert("RGBA")
