"""For models of grey pictures that are not centred writing, such as Fashion-MNIST's."""

import numpy as np
from PIL import Image, ImageOps


def prepare(file: str) -> np.ndarray:
    """The upright middle of a picture, as 28 x 28 grey pixels. It is not inverted."""
    picture = ImageOps.exif_transpose(Image.open(file)).convert("RGBA")
    on_black = Image.alpha_composite(Image.new("RGBA", picture.size, "black"), picture)
    return np.array(ImageOps.fit(on_black.convert("L"), (28, 28), Image.Resampling.BOX))
