"""For models of photos."""

import numpy as np
from PIL import Image, ImageOps


def prepare(file: str) -> np.ndarray:
    """The upright middle of a photo, as 32 x 32 x 3 pixels."""
    picture = ImageOps.exif_transpose(Image.open(file)).convert("RGBA")
    on_white = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    return np.array(ImageOps.fit(on_white.convert("RGB"), (32, 32)))
