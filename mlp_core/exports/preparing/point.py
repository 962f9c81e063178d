"""For models of points. An export puts its own features into the list."""

import numpy as np


def prepare(x: float, y: float) -> np.ndarray:
    return np.array([x, y], np.float32)
