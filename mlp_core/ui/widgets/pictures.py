"""Small images on the page, pixel for pixel."""

import base64
import io
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from mlp_core.data.description import PHOTO_SIDE
from mlp_core.plots.base import NEGATIVE, POSITIVE
from mlp_core.ui.widgets.markup import Html, tag

_FOR, _AGAINST = np.array(ImageColor.getrgb(POSITIVE)), np.array(ImageColor.getrgb(NEGATIVE))


def picture(pixels: np.ndarray, alt: str, size: int | None = None) -> Html:
    source = _png_source(pixels.astype(np.uint8).tobytes(), pixels.shape)
    return tag("img.lab-pixels", src=source, alt=alt, width=size)


def stored_picture(pixels: np.ndarray, alt: str, size: int | None = None) -> Html:
    """A photo of working size goes as a JPEG, which is a tenth as large."""
    if len(pixels) < PHOTO_SIDE:
        return picture(pixels, alt, size)
    source = data_url(Image.fromarray(pixels.astype(np.uint8)), "jpeg", quality=85)
    return tag("img.lab-pixels", src=source, alt=alt, width=size, style="image-rendering:auto")


def data_url(image: Image.Image, kind: str, **options: Any) -> str:
    image.save(content := io.BytesIO(), kind, **options)
    return f"data:image/{kind};base64,{base64.b64encode(content.getvalue()).decode()}"


def svg_url(svg: Html) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


@lru_cache(maxsize=64)  # an answer shows its input several times
def _png_source(pixels: bytes, shape: tuple[int, ...]) -> str:
    image = Image.fromarray(np.frombuffer(pixels, np.uint8).reshape(shape))
    return data_url(image, "png", compress_level=1)


def signed_pixels(values: np.ndarray, over: np.ndarray | None = None) -> np.ndarray:
    """Orange where a value is positive and blue where it is negative, over a dimmed image."""
    size = np.abs(values)
    reach = np.sort(size, axis=None)[-size.size // 100] + 1e-30
    strength = np.minimum(size / reach, 1)[..., None]
    ground = 14.0 if over is None else 14 + 0.3 * np.atleast_3d(over).mean(axis=2, keepdims=True)
    return ground * (1 - strength) + np.where(values[..., None] > 0, _FOR, _AGAINST) * strength


def tinted(photo: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Like `signed_pixels`, but the photo stays plain to see."""
    strength = 0.75 * np.abs(values[..., None] / (np.abs(values).max() + 1e-30)) ** 0.7
    grey = 0.65 * photo.mean(axis=2, keepdims=True)
    return grey * (1 - strength) + np.where(values[..., None] > 0, _FOR, _AGAINST) * strength


def thumbnail(face: Html, *captions: object, pick: int | None = None, chosen: bool = False) -> Html:
    """A gallery cell. With `pick`, it is a button."""
    inner = face, *(tag("span", caption) for caption in captions)
    if pick is None:
        return tag("div", *inner)
    return tag("button", *inner, data_pick=pick, aria_pressed=str(chosen).lower())


def gallery(cells: Iterable[Html], cell_rem: float = 3.4) -> Html:
    return tag("div.lab-gallery", *cells, style=f"--cell:{cell_rem}rem")


def verdict(name: str, right: bool) -> Html:
    return tag("span", f"✓ {name}") if right else tag("span.lab-wrong", f"✗ {name}")


def signed_bars(values: dict[str, float], count: int, alt: str) -> Html:
    """The largest few, each a name over a bar: orange if positive, blue if negative."""
    largest = sorted(values.items(), key=lambda item: -abs(item[1]))[:count]
    reach = abs(largest[0][1]) or 1
    bars = (
        tag(
            "span",
            name,
            title=f"{name}: {value:+.3g}",
            style=f"--colour:{POSITIVE if value > 0 else NEGATIVE};--p:{abs(value) / reach:.0%}",
        )
        for name, value in largest
    )
    return tag("div.lab-signed", *bars, role="img", aria_label=alt)
