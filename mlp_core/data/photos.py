"""From an image file, as people really save one, to a model input."""

import io
import threading
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from mlp_core.data.catalog import DATASETS, DatasetName
from mlp_core.errors import LabError

MAX_FILE_MB = 50
MAX_MEGAPIXELS = 65
FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "HEIF", "TIFF")
WORKING_SIDE = 768  # enough to keep a ballpoint line in a phone photo

register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # decode() has its own, lower limit
_decoding = threading.Lock()  # a large photo takes a quarter of a gigabyte to decode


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
        with _decoding, Image.open(io.BytesIO(content), formats=FORMATS) as file:
            if file.width * file.height > MAX_MEGAPIXELS * 1e6:
                raise LabError(
                    f"The picture has {file.width:,} × {file.height:,} pixels, more than the "
                    f"limit of {MAX_MEGAPIXELS} megapixels."
                )
            file.draft(None, (WORKING_SIDE, WORKING_SIDE))
            ImageOps.exif_transpose(file, in_place=True)
            picture: Image.Image = file
            if file.mode.startswith("I;16"):  # converting 16-bit grey would clip it, not scale it
                picture = Image.fromarray((np.asarray(file) >> 8).astype(np.uint8))
            picture = picture.convert("RGBA")
            picture.thumbnail((WORKING_SIDE, WORKING_SIDE), Image.Resampling.BILINEAR)
            return picture
    except LabError:
        raise
    except UnidentifiedImageError as error:
        raise LabError(
            "The file is not a picture, or its start is damaged. "
            "PNG, JPEG, WebP, GIF, BMP, TIFF and HEIC work."
        ) from error
    except Exception as error:  # each format's decoder fails in its own way
        raise LabError("The picture is truncated or damaged. Save it again.") from error


def picture_to_input(picture: Image.Image, dataset: DatasetName, centre: bool = True) -> np.ndarray:
    """The pixels that the data set's models receive for a decoded picture."""
    if dataset == "mnist":
        from mlp_core.data.ink import photo_to_digit  # SciPy is slow to import

        return photo_to_digit(picture, centre)
    on_white = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    side = DATASETS[dataset].shape[0]
    pixels = np.array(ImageOps.fit(on_white.convert("RGB"), (side, side)))
    if np.ptp(pixels, axis=(0, 1)).max() < 4:
        raise LabError("The picture is blank: its middle is all one colour.")
    return pixels
