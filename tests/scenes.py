"""What a camera sees: a sheet or a thing that is held up in a room. The benchmark uses it too."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from mlp_core.data.kinds.ink.scanning.held import held_sheet
from mlp_core.data.kinds.ink.symbols import symbols_in_picture, text_of
from mlp_core.data.pictures import decode
from mlp_core.data.sources.shipped import MNIST
from mlp_core.errors import LabError
from mlp_core.models.shipped import shipped_model
from mlp_core.ui.inputs.camera import WRITING_SIDE
from tests.pictures import ink, saved

SIZE = (640, 480)
SKIN = (190, 135, 110)
THINGS = ("ball", "book", "star")


def room(seed=0):
    """A light wall, and furniture of all colours."""
    rng, picture = np.random.default_rng(seed), Image.new("RGB", SIZE, (214, 208, 196))
    draw = ImageDraw.Draw(picture)
    for _ in range(14):
        corner = rng.uniform(-40, SIZE)
        colour = tuple((rng.integers(30, 200) + rng.integers(-25, 25, 3)).tolist())
        draw.rectangle([*corner, *corner + rng.uniform(15, 170, 2)], fill=colour)
    return picture


def sheet(strokes, width, rng):
    """Ballpoint or marker, on paper that may be ruled, in uneven light and with a thumb on it."""
    size = width, round(0.8 * width)
    scale = size[1] * rng.uniform(0.35, 0.6) / 200
    at = np.divide(size, 2) - 140 * scale + rng.uniform(-0.06, 0.06, 2) * size
    paper = Image.new("RGB", size, (240, 238, 232))
    draw = ImageDraw.Draw(paper)
    for y in range(0, size[1], width // 14) if rng.random() < 0.3 else ():
        draw.line([0, y, width, y], fill=(200, 208, 228))
    paper.paste((45, 50, 90), mask=ink(strokes, size, int(rng.choice([2, 3, 5, 9])), scale, at))
    draw.ellipse([-30, 0.6 * size[1], 0.1 * width, 0.72 * size[1]], fill=SKIN)
    light = np.linspace(*rng.uniform(0.65, 1, 2), width)[:, None]
    return Image.fromarray((np.asarray(paper) * light).astype(np.uint8)).convert("RGBA")


def thing(name, side):
    picture = Image.new("RGBA", (side, side))
    draw = ImageDraw.Draw(picture)
    if name == "ball":
        draw.circle((side / 2, side / 2), 0.48 * side, fill=(215, 45, 40))
        draw.circle((0.36 * side, 0.34 * side), 0.09 * side, fill=(250, 170, 160))
    elif name == "book":
        draw.rectangle([0.12 * side, 0, 0.88 * side, side], fill=(30, 70, 175))
        draw.rectangle([0.26 * side, 0.18 * side, 0.74 * side, 0.32 * side], fill="white")
    else:
        angles, radii = np.arange(10) * np.pi / 5, np.tile([0.5, 0.27], 5)
        corners = side * (0.5 + radii * [np.sin(angles), -np.cos(angles)]).T
        draw.polygon(corners.ravel().tolist(), fill=(245, 200, 30))
    return picture


def held_up(held, behind, rng):
    """Near the middle and a little askew, slightly blurred and with a sensor's noise."""
    picture = ImageOps.fit(behind.convert("RGB"), SIZE)
    held = held.rotate(rng.uniform(-10, 10), Image.Resampling.BICUBIC, expand=True)
    corner = np.subtract(SIZE, held.size) / 2 + rng.uniform(-28, 28, 2)
    picture.paste(held, corner.astype(int).tolist(), held)
    pixels = picture.filter(ImageFilter.GaussianBlur(0.8)) + rng.normal(0, 3, (*SIZE[::-1], 1))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def as_frame(picture):
    """As the browser sends it."""
    return saved(ImageOps.contain(picture.convert("RGB"), (WRITING_SIDE,) * 2), "JPEG", quality=85)


def reading(picture, first=held_sheet):
    """What bn-5 reads. None if it is refused, or marked as no number."""
    try:
        found = symbols_in_picture(MNIST, first(decode(as_frame(picture))))
    except LabError:
        return None
    labels = shipped_model("mnist/bn-5").predict(np.stack([symbol.image for symbol in found]))
    return None if found[0].no_number else text_of(found, labels)
