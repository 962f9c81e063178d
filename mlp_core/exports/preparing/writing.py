"""For models of writing: the short way to what `data/kinds/ink` does with more care."""

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage


def prepare(file: str) -> np.ndarray:
    """A photo, scan or drawing of one symbol as 28 x 28 pixels, like MNIST's."""
    picture = ImageOps.exif_transpose(Image.open(file)).convert("RGBA")
    picture = ImageOps.contain(picture, (400, 400), Image.Resampling.BILINEAR)
    grey, alpha = (np.asarray(band) / 255 for band in picture.convert("LA").split())
    if not (solid := alpha >= alpha.max() / 2).all():  # a card or ink on a transparent ground
        is_card = np.ptp(grey[solid]) > 0.3
        grey = np.where(solid, grey, np.median(grey[solid])) if is_card else 1 - alpha
    grey = ndimage.gaussian_filter(grey, 1)

    # Ink is thin, unlike a shadow, and stands out from what is around it. It may be dark or light.
    def thin_and_dark(grey: np.ndarray) -> np.ndarray:
        paper = ndimage.grey_closing(np.pad(grey, 50, "edge"), 100)[50:-50, 50:-50]
        return (paper - grey) / paper.clip(0.3)  # a shadow darkens paper and ink alike

    around = ndimage.zoom(ndimage.median_filter(grey[::10, ::10], 25), 10, order=0)
    darker = around[: len(grey), : grey.shape[1]] - grey
    dark, light = thin_and_dark(grey), thin_and_dark(1 - grey)
    is_dark = (darker.clip(0, dark) ** 4).sum() > ((-darker).clip(0, light) ** 4).sum()
    ink = dark - np.median(dark) if is_dark else light - np.median(light)
    if ink.max() < 0.05:
        raise ValueError("The picture is blank.")
    ink = ink > 0.45 * ink.max()

    # Keep the largest mark and those near it, and drop the specks.
    marks, _ = ndimage.label(ndimage.maximum_filter(ink, 10))
    sizes = np.bincount(marks[ink])
    main = marks == sizes.argmax()
    near = ndimage.maximum_filter(main, np.ptp(np.argwhere(main), axis=0).max() * 3 // 2)
    ink &= np.isin(marks, marks[near]) & (sizes[marks] > sizes.max() / 20)

    # Ten times finer than the result: fit it into 20 x 20, with strokes at least 2.3 wide.
    def fitted(shape: np.ndarray) -> Image.Image:
        image = Image.fromarray(shape).convert("L")
        return ImageOps.contain(image.crop(image.getbbox()), (200, 200), Image.Resampling.BOX)

    shape = np.pad(np.asarray(fitted(ink)) > 0, 20)
    width = 4 * ndimage.distance_transform_edt(shape)[shape].mean()
    fine = fitted(ndimage.distance_transform_edt(~shape) <= max(0, 27 - width) / 2)

    y, x = ndimage.center_of_mass(np.asarray(fine))
    page = Image.new("L", (280, 280))
    page.paste(fine, (round(145 - x), round(145 - y)))  # the centre of mass at pixel (14, 14)
    return np.array(page.reduce(10))
