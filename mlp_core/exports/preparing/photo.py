"""For models of photos."""

import numpy as np
from PIL import Image, ImageOps


def prepare(file: str) -> np.ndarray:
    """A photo, upright and on white, as the model takes it."""
    picture = ImageOps.exif_transpose(Image.open(file)).convert("RGBA")
    on_white = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    photo = on_white.convert("RGB")
    stored = photo.resize((128, 128))
    return np.array(stored.resize((32, 32)))
