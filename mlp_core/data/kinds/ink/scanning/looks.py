"""Whether a picture looks like writing: thin marks on a ground that is otherwise smooth."""

import numpy as np
from PIL import Image

from mlp_core.data.kinds.ink.scanning.brightness import brightness
from mlp_core.data.kinds.ink.scanning.filters import closed

SMALL_SIDE = 64  # pixels; up to here a picture is taken to have been made for a network
LOOKED_AT = 384  # pixels a side, at which a ballpoint still has sharper edges than a shadow
BROADEST_STROKE = 1 / 4  # of the side
EDGES_LEFT = 0.04  # clothes typically keep a quarter of theirs
EDGES_LEFT_ON_PAPER = 0.15  # in a larger picture, which may have a shadow across it
SOLID = 0.7  # of a mark's box; a disc fills 0.79
HALF_TONES = 0.1  # of the picture; writing typically has 0.03, and photos have 0.3


def is_small(picture: Image.Image) -> bool:
    return max(picture.size) <= SMALL_SIDE


def is_writing(picture: Image.Image) -> bool:
    small = picture.copy()
    small.thumbnail((LOOKED_AT, LOOKED_AT))
    grey = brightness(small)
    return bool(np.ptp(grey)) and (_is_dark_writing(grey) or _is_dark_writing(1 - grey))


def _is_dark_writing(grey: np.ndarray) -> bool:
    """Closing wipes out what is dark and thin. Of writing it leaves bare paper, with no edges."""
    paper = closed(grey, max(1, round(BROADEST_STROKE * max(grey.shape)) // 2))
    ink = paper - grey
    half_tones = ((ink > ink.max() / 8) & (ink < ink.max() / 2)).mean()
    left = EDGES_LEFT if max(grey.shape) <= SMALL_SIDE else EDGES_LEFT_ON_PAPER
    is_plain = _edges(paper) < left * _edges(grey) and half_tones < HALF_TONES
    return bool(is_plain) and not _is_solid(ink > ink.max() / 2)


def _is_solid(mark: np.ndarray) -> bool:
    """A thing on a plain ground fills its box. Of writing only a straight stroke does."""
    sides = [int(np.ptp(places)) + 1 for places in np.nonzero(mark)]
    return bool(max(sides) < 2 * min(sides) and mark.sum() > SOLID * sides[0] * sides[1])


def _edges(grey: np.ndarray) -> float:
    return sum(float((np.diff(grey, axis=axis) ** 2).sum()) for axis in (0, 1))
