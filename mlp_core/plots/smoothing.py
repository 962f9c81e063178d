"""Long training curves, made short enough to draw."""

import numpy as np

MEANS = 300  # along a smoothed curve


def thin(values: np.ndarray, limit: int = 600) -> np.ndarray:
    """At most about `limit` indices that keep every stretch's lowest and highest value."""
    if len(values) <= limit:
        return np.arange(len(values))
    stretch = -(-2 * len(values) // limit)
    rows = np.pad(values, (0, -len(values) % stretch), mode="edge").reshape(-1, stretch)
    starts = np.arange(len(rows)) * stretch
    extremes = [starts + rows.argmin(axis=1), starts + rows.argmax(axis=1), [0, len(values) - 1]]
    return np.unique(np.concatenate(extremes))


def smooth(values: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
    """Indices, and the mean of up to `window` values that end at each.

    Early on the window is shorter, so that the first large losses do not linger in the curve.
    """
    ends = np.unique(np.linspace(1, len(values), min(MEANS, len(values))).round().astype(int))
    starts = ends - np.clip(ends // 4, 1, max(window, 1))
    totals = np.r_[0, np.cumsum(values, dtype=np.float64)]
    return ends - 1, (totals[ends] - totals[starts]) / (ends - starts)
