"""Changes to images that a person would see straight through. Pixels stay within 0-255."""

from collections.abc import Callable

import numpy as np


def shift(images: np.ndarray, pixels: float) -> np.ndarray:
    """Move right by whole pixels, repeating the left edge."""
    width = images.shape[2]
    return images[:, :, (np.arange(width) - round(pixels)).clip(0, width - 1)]


def rotate(images: np.ndarray, degrees: float) -> np.ndarray:
    """Turn anticlockwise about the centre, repeating the edges."""
    import torch  # slow to load, and predicting needs none of it
    from torch.nn.functional import affine_grid, grid_sample

    x = torch.tensor(images, dtype=torch.float32).view(*images.shape[:3], -1).permute(0, 3, 1, 2)
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = torch.tensor([[[cos, -sin, 0], [sin, cos, 0]]], dtype=torch.float32)
    grid = affine_grid(turn, [1, *x.shape[1:]], align_corners=False).expand(len(x), -1, -1, -1)
    turned = grid_sample(x, grid, padding_mode="border", align_corners=False)
    return turned.permute(0, 2, 3, 1).reshape(images.shape).numpy()


def add_noise(images: np.ndarray, deviation: float) -> np.ndarray:
    """Add normal noise, the same each time. `deviation` is in pixel values."""
    if not deviation:
        return images
    import torch

    noise = torch.randn(images.shape, generator=torch.Generator().manual_seed(0)).numpy()
    return (images + deviation * noise).clip(0, 255)


def relight(images: np.ndarray, brightness: float, contrast: float, invert: bool) -> np.ndarray:
    """Invert, scale about mid-grey, then add `brightness`."""
    x = images.astype(np.float32)
    x = 255 - x if invert else x
    return ((x - 127.5) * contrast + 127.5 + brightness).clip(0, 255)


Change = Callable[[np.ndarray, float], np.ndarray]

ROBUSTNESS: dict[str, tuple[Change, list[float]]] = {
    "shift": (shift, [0, 1, 2, 3, 4, 6]),
    "rotation": (rotate, [0, 10, 20, 30, 45, 60]),
    "noise": (add_noise, [0, 15, 30, 50, 75, 100]),
}
