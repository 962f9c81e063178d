"""Find the ink of a digit in a picture, whatever the paper, the light and the pen."""

import numpy as np
from PIL import Image
from scipy import ndimage

from mlp_core.data.kinds.ink.mnist_form import as_mnist_image
from mlp_core.data.kinds.ink.strokes import BOX, FINE, PEN, SIDE, centre_by_mass
from mlp_core.errors import LabError

FAINTEST_INK = 0.07  # how much darker than its paper
PHOTO_SIDE = 200  # pixels; a smaller picture is taken for a drawing or a scan
PLAIN_EDGE, PLAIN_GROUND = 0.9, 0.5  # the shares of edge and picture that are of one grey
SOFT_PEN_SIDE = 2 * BOX  # pixels; a small digit's strokes are measured at this size
BLANK = "The picture is blank: no ink stands out from the paper."


def photo_to_digit(
    picture: Image.Image, centre: bool = True, loose_marks: bool = False
) -> np.ndarray:
    """What the models receive for an RGBA picture of one digit or symbol: (28, 28), uint8.

    With `loose_marks`, a dot or a bar further off belongs to it, as in i, ÷ and =.
    """
    grey = brightness(picture)
    if (ready := as_mnist_image(grey)) is not None:
        return ready
    ink = find_ink(grey, loose_marks)
    if not centre:
        return np.array(_resized(ink, SIDE, SIDE) * 255).round().astype(np.uint8)
    fine = _with_standard_pen(ink) if max(grey.shape) >= PHOTO_SIDE else _with_soft_pen(ink)
    return centre_by_mass(Image.fromarray((fine * 255).round().astype(np.uint8)))


def find_ink(grey: np.ndarray, loose_marks: bool = False) -> np.ndarray:
    """How much ink each pixel holds, from 0 to 1, given its brightness."""
    if np.ptp(grey) < FAINTEST_INK / 2 or min(grey.shape) < 2:
        raise LabError(BLANK)
    is_small = max(grey.shape) < PHOTO_SIDE
    broad = None if is_small else _broad_area(_ink_of_tight_crop(grey))
    if broad is not None and broad.sum() == broad[1:-1, 1:-1].sum():  # table all round it
        return find_ink(_inside_of(broad, grey), loose_marks)
    if min(grey.shape) >= PHOTO_SIDE:
        grey = ndimage.gaussian_filter(grey, 0.8)  # against sensor noise
    ink = _ink_on_plain_ground(grey) if is_small else None
    if ink is None:
        ink = _ink_on_any_ground(grey, has_broad_area=broad is not None)
    if ink.max() < FAINTEST_INK:
        raise LabError(BLANK)
    ink = np.where(_digit_marks(ink, loose_marks), ink, 0)
    if min(grey.shape) >= PHOTO_SIDE and _is_edge_of_sheet(ink, grey):
        raise LabError(BLANK)
    return _saturated(ink)


def _ink_on_plain_ground(grey: np.ndarray) -> np.ndarray | None:
    """A short cut, since a data set has thousands: an even edge shows that the paper is even."""
    edge = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    ground, span = _quantile(edge, 0.5), np.ptp(grey)
    is_ground = np.abs(grey - ground) < span / 10
    if (np.abs(edge - ground) < span / 10).mean() < PLAIN_EDGE or is_ground.mean() < PLAIN_GROUND:
        return None
    if grey.mean() > ground:
        grey, ground = 1 - grey, 1 - ground
    return np.where(is_ground, 0, _darkness(grey, ground))


def _ink_on_any_ground(grey: np.ndarray, has_broad_area: bool) -> np.ndarray:
    height, width = grey.shape
    cells, reach = (40, 21) if max(height, width) >= PHOTO_SIDE else (20, 11)
    coarse = _resized(grey, min(width, cells), min(height, cells), Image.Resampling.NEAREST)
    surroundings = _resized(ndimage.median_filter(coarse, size=reach), width, height)
    crowded = (np.abs(grey - surroundings) > np.ptp(grey) / 2).mean() > 0.12
    narrow = max(height, width) > 3 * min(height, width)
    if narrow or _is_bold_bar(grey) or (crowded and not has_broad_area):
        return _ink_of_tight_crop(grey)
    return _ink_on_page(grey, surroundings)


def brightness(picture: Image.Image) -> np.ndarray:
    """Grey levels from 0 to 1. On a transparent ground, whatever is opaque is the ink."""
    grey, alpha = (np.asarray(band, np.float32) / 255 for band in picture.convert("LA").split())
    if np.ptp(alpha) < 0.1:
        return grey * alpha
    solid = alpha > alpha.max() / 2
    is_sheet_of_paper = _cropped(solid).mean() > 0.7 and np.ptp(grey[solid]) > 0.3
    return np.where(solid, grey, np.median(grey[solid])) if is_sheet_of_paper else 1 - alpha


def _broad_area(ink: np.ndarray) -> np.ndarray | None:
    """Where something far broader than any stroke stands out: a sheet on a table, or a shadow."""
    solid = ndimage.median_filter(_fitted(ink, 100), size=7) > ink.max() / 2
    depth = ndimage.distance_transform_edt(np.pad(solid, 1))[1:-1, 1:-1]
    areas, _ = ndimage.label(solid)
    return areas == areas.flat[depth.argmax()] if depth.max() > 20 else None


def _inside_of(area: np.ndarray, grey: np.ndarray) -> np.ndarray:
    """The part of the picture within a sheet's box, less a margin for its slanting edges."""
    scale = max(grey.shape) / max(area.shape)

    def inner(axis: slice) -> slice:
        margin = 0.07 * (axis.stop - axis.start)
        return slice(round(scale * (axis.start + margin)), round(scale * (axis.stop - margin)))

    rows, columns = ndimage.find_objects(area.astype(np.uint8))[0]
    return grey[inner(rows), inner(columns)]


def _is_bold_bar(grey: np.ndarray) -> bool:
    """A bold, tightly cropped 1: an upright picture that is nearly all ink but for its corners."""
    contrast = abs(np.median(grey[[0, 0, -1, -1], [0, -1, 0, -1]]) - np.median(grey))
    return bool(grey.shape[0] > 1.8 * grey.shape[1] and contrast > 0.9 * np.ptp(grey))


def _ink_of_tight_crop(grey: np.ndarray) -> np.ndarray:
    """A tight crop may hold more ink than paper, but not in its corners and along its edge."""
    edge = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    corners = grey[[0, 0, -1, -1], [0, -1, 0, -1]]
    ground = 0.7 * corners.mean() + 0.3 * edge.mean()
    grey = 1 - grey if ground < (grey.min() + grey.max()) / 2 else grey
    return _darkness(grey, np.percentile(grey, 98))


def _ink_on_page(grey: np.ndarray, surroundings: np.ndarray) -> np.ndarray:
    """Ink is what is thin and stands out from its surroundings; shadows and tables are broad."""
    side = max(grey.shape)
    is_photo = side >= PHOTO_SIDE and np.ptp(surroundings) > 0.02  # a drawn picture is evenly lit
    # Beside a ballpoint's line, even the shadow of a finger is broad.
    reach = side // 16 if is_photo and _has_fine_line(grey) else max(5, side // 4)
    darker = np.minimum(surroundings - grey, _paper(grey, reach, is_photo) - grey).clip(0)
    lighter = np.minimum(grey - surroundings, _paper(-grey, reach, is_photo) + grey).clip(0)
    if (lighter**4).sum() > (darker**4).sum():
        grey = 1 - grey
    ink = _darkness(grey, _paper(grey, reach, is_photo))
    grain = np.median(ink)
    ruling = _ruling(ink - grain)
    ink = np.clip(ink - 2 * grain - ruling, 0, None)
    if ink.max() < ruling.max() / 2:
        raise LabError(BLANK)
    return ink


def _paper(grey: np.ndarray, reach: int, is_photo: bool) -> np.ndarray:
    """The brightness of the bare paper: closing wipes out whatever is dark and thinner than reach.

    What is dark along a photo's edge is taken to go on beyond it.
    """
    padded = np.pad(grey, reach, mode="edge" if is_photo else "reflect")
    return ndimage.grey_closing(padded, size=reach)[reach:-reach, reach:-reach]


def _has_fine_line(grey: np.ndarray) -> bool:
    """Whether a photo holds a long, thin, dark line, as a ballpoint leaves."""
    reach = max(grey.shape) // 40
    marks, _ = ndimage.label(_paper(grey, reach, True) - grey > max(np.ptp(grey) / 4, FAINTEST_INK))
    spans = (axis.stop - axis.start for box in ndimage.find_objects(marks) for axis in box)
    return max(spans, default=0) > 3 * reach


def _darkness(grey: np.ndarray, paper: np.ndarray | np.floating) -> np.ndarray:
    """Relative to the paper, since a shadow darkens paper and ink alike."""
    return np.clip(paper - grey, 0, None) / np.maximum(paper, 0.5)


def _ruling(ink: np.ndarray) -> np.ndarray:
    """The ink that belongs to the lines of ruled or squared paper, with a margin of safety."""
    level, upright = _lines_across(ink), _lines_across(ink.T)
    count = max(ndimage.label(lines[:, lines.shape[1] // 2])[1] for lines in (level, upright))
    ruling = np.maximum(level, upright.T)
    # The bars of a tightly cropped digit run right across too, but they are few, and darkest.
    if count < 3 and ruling.max() > 0.75 * ink.max():
        return np.zeros_like(ink)
    return 1.2 * ndimage.maximum_filter(ruling, 3)


def _lines_across(ink: np.ndarray) -> np.ndarray:
    """The ink that belongs to lines running right across the picture, up to 12° off level."""
    height, width = ink.shape
    ruling = np.zeros_like(ink)
    if min(height, width) < 64:
        return ruling
    thick = ndimage.maximum_filter1d(ink, 3, axis=0)
    rows, columns = np.arange(height)[:, None], np.arange(width)
    sample = columns[:: width // 48]
    for slope in np.arange(-0.21, 0.21, 3 / width):
        rise = np.rint(slope * (columns - width / 2)).astype(int)
        margin = abs(rise).max()
        starts = np.arange(-margin, height + margin)[:, None]
        along = thick[(starts + rise[sample]).clip(0, height - 1), sample]
        along[(starts + rise[sample] < 0) | (starts + rise[sample] >= height)] = np.inf
        along.sort(axis=1)
        seen = np.isfinite(along).sum(axis=1)
        low, usual = (along[np.arange(len(along)), (seen * q).astype(int)] for q in (0.12, 0.6))
        line = np.where((seen > len(sample) / 4) & (low > np.maximum(usual / 2, 0.02)), usual, 0)
        if line.any():
            ruling = np.maximum(ruling, line[rows - rise + margin])
    return ruling


def _digit_marks(ink: np.ndarray, loose_marks: bool) -> np.ndarray:
    """Where the digit is: the heaviest mark and those near it, without specks and page edges."""
    side = max(ink.shape)
    strong = ink > 0.25 * ink.max()
    marks, count = ndimage.label(ndimage.maximum_filter(strong, size=max(2, side // 40)))
    boxes = ndimage.find_objects(marks)
    if count == 1 and max(marks[boxes[0]].shape) >= side / 20:
        return (marks > 0) & (ink > 0.15 * ink.max())
    mass = np.bincount(marks[strong], ink[strong] ** 2, count + 1)[1:]
    low = np.array([[axis.start for axis in box] for box in boxes])
    high = np.array([[axis.stop for axis in box] for box in boxes])
    extent = (high - low).max(axis=1)
    inside = ((low > 0) & (high < ink.shape)).all(axis=1)
    if (inside & (extent > side / 8) & (mass > mass.max() / 50)).any():
        rim = ~inside & ((high - low).max(axis=1) > 0.9 * min(ink.shape))
        mass[rim] = 0  # the table beside the page
    main = mass.argmax()
    if extent[main] < side / 20 or (strong.mean() > 0.1 and count > 50):
        raise LabError("No digit found: the picture holds only specks. Crop it to the digit.")
    gap = np.maximum(low - high[main], low[main] - high).max(axis=1)
    kept = (mass > mass[main] / 20) & (gap < extent[main] / (1 if loose_marks else 3))
    return np.r_[False, kept][marks] & (ink > 0.15 * ink.max())


def _is_edge_of_sheet(ink: np.ndarray, grey: np.ndarray) -> bool:
    """A stroke stands out on both its sides; the slanting edge of a sheet, on one only."""
    distance, nearest = ndimage.distance_transform_edt(ink < ink.max() / 2, return_indices=True)
    contrast = np.abs(grey - grey[tuple(nearest)])[(distance > 3) & (distance < 7)]
    return bool(contrast.size and (contrast < contrast.max() / 8).mean() > 0.3)


def _with_standard_pen(ink: np.ndarray) -> np.ndarray:
    """The digit on the fine grid, with its strokes grown or thinned to about MNIST's width."""
    work = 2 * BOX * FINE
    shape = _padded(_fitted(_padded(_cropped(ink), 1), work) > 0.4, work // 8)
    if not shape.any():
        raise LabError(BLANK)
    depth = ndimage.distance_transform_edt(shape)
    width = 4 * (depth[shape].mean() - 0.5)  # across a stroke, the mean depth is a quarter of it
    if (growth := _growth(width, max(_cropped(shape).shape))) < 0:
        shape = depth > min(-growth, depth.max() / 2)
    else:
        shape = ndimage.distance_transform_edt(~shape) <= growth
    return _fitted(_cropped(shape).astype(np.float32), BOX * FINE)


def _with_soft_pen(ink: np.ndarray) -> np.ndarray:
    """The same for a small picture, on a coarse grid: a soft edge stands in for finer pixels."""
    ink = _padded(_saturated(_fitted(_cropped(ink), SOFT_PEN_SIDE)), SOFT_PEN_SIDE // 10)
    outline = np.hypot(np.diff(ink[1:], axis=1), np.diff(ink[:, 1:], axis=0)).sum()
    growth = _growth(2 * ink.sum() / outline, SOFT_PEN_SIDE)  # area = width × outline / 2
    if growth < 0:
        depth = ndimage.distance_transform_edt(ink > 0.4)
        ink = (depth - min(-growth, depth.max() / 2)).clip(0, 1)
    elif growth > 0.1:
        ink = (1 + growth - ndimage.distance_transform_edt(ink <= 0.4)).clip(0, 1)
    fine = _fitted(_cropped(ink), BOX * FINE)
    return fine / fine.max()


def _growth(width: float, span: int) -> float:
    """How far the edges of strokes this wide should move out, in a digit that spans so much."""
    length = span - width
    if width > (wide := length * (PEN + 1) / (BOX - PEN - 1)):
        return (wide - width) / 2
    return max(0, length * PEN / (BOX - PEN) - width) / 2


def _saturated(ink: np.ndarray) -> np.ndarray:
    """Scaled so that a usual stroke is 1, however faint the pen."""
    return np.minimum(ink / _quantile(ink[ink > 0], 0.75), 1)


def _padded(array: np.ndarray, margin: int) -> np.ndarray:
    """On a small picture np.pad takes ten times as long."""
    padded = np.zeros([side + 2 * margin for side in array.shape], array.dtype)
    padded[margin:-margin, margin:-margin] = array
    return padded


def _quantile(values: np.ndarray, share: float) -> np.floating:
    """On a small picture np.quantile takes ten times as long."""
    return np.sort(values)[int(share * len(values))]


def _cropped(ink: np.ndarray) -> np.ndarray:
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    return ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def _fitted(ink: np.ndarray, side: int) -> np.ndarray:
    height, width = (max(1, round(n * side / max(ink.shape))) for n in ink.shape)
    return _resized(ink, width, height)


def _resized(
    array: np.ndarray, width: int, height: int, how: Image.Resampling = Image.Resampling.BILINEAR
) -> np.ndarray:
    return np.asarray(Image.fromarray(array.astype(np.float32)).resize((width, height), how))
