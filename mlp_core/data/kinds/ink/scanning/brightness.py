"""From a picture in colour, perhaps on a transparent ground, to one grey level a pixel."""

import numpy as np
from PIL import Image

from mlp_core.data.kinds.ink.scanning.filters import cropped

EVEN_OPACITY = 0.1  # opacity that varies less than this draws nothing
SHEET_FILL, SHEET_CONTRAST = 0.7, 0.3  # an opaque part that is a card, with writing of its own
COLOUR_GAIN = 3  # a colour is used alone if it has so many times the contrast of the grey
GLANCE = 64  # pixels a side that are enough to judge the colours by


def brightness(picture: Image.Image) -> np.ndarray:
    """Grey levels from 0 to 1. On a transparent ground, whatever is opaque is the ink."""
    grey, opacity = _levels(_clearest_band(picture)), picture.getchannel("A")
    if opacity.getextrema() == (255, 255):
        return grey
    alpha = _levels(opacity)
    if np.ptp(alpha) < EVEN_OPACITY:
        return grey * alpha
    solid = alpha > alpha.max() / 2
    if cropped(solid).mean() > SHEET_FILL and np.ptp(grey[solid]) > SHEET_CONTRAST:
        return np.where(solid, grey, np.median(grey[solid]))
    return 1 - alpha


def _clearest_band(picture: Image.Image) -> Image.Image:
    """Red ink on green paper may be no darker than the paper."""
    grey = picture.convert("L")
    if _contrast(grey) * COLOUR_GAIN >= 255:
        return grey
    step = max(1, max(picture.size) // GLANCE)  # averaging takes a sensor's coloured noise away
    glance = picture.reduce(step)
    contrasts = [_contrast(band) for band in glance.split()[:3]]
    if max(contrasts) > COLOUR_GAIN * _contrast(glance.convert("L")):
        return picture.getchannel(contrasts.index(max(contrasts)))
    return grey


def _contrast(band: Image.Image) -> int:
    return int(np.ptp(np.asarray(band)))


def _levels(band: Image.Image) -> np.ndarray:
    return np.asarray(band, np.float32) / 255
