"""Rows that are nearly the same, as when each thing was measured several times.

A row's near copies are its nearest rows, if they are close and the next one is much further away.
Rows that merely lie densely have no such step, so they are never chained into one large group.
"""

import numpy as np

MOST_COPIES = 24  # of one row
CLOSE = 0.25  # standard deviations a column
STEP = 3  # times as far
MOST = 0.5  # of the rows have near copies, or else:
SOME = 0.25  # have one that differs a little in most columns, as another measurement does
ROWS_A_GROUP = 20  # a group holds at most one in so many rows: a larger one may be a whole class
AXES = 6  # neighbours are looked for along so many random axes, where a tree is fast
SLACK = 0.5  # it may give a row that is so much further than the nearest, which STEP allows for
SAMPLE = 1000  # rows


def first_of_group(rows: np.ndarray) -> np.ndarray:
    """For each of these different rows, in a shuffled order, the first of its group."""
    everyone, most = np.arange(len(rows)), min(MOST_COPIES, len(rows) // ROWS_A_GROUP - 1)
    if most < 1 or not (known := ~np.isnan(rows).all(axis=0)).any():
        return everyone
    from scipy.spatial import KDTree  # slow to import

    centred = np.nan_to_num(rows[:, known] - np.nanmean(rows[:, known], axis=0))
    points = (centred / centred.std(axis=0).clip(1e-30)).astype(np.float32)
    axes = np.random.RandomState(0).normal(size=(points.shape[1], AXES))  # a stream that is fixed
    tree = KDTree(points if points.shape[1] <= AXES else points @ axes)

    def copies(asked: np.ndarray, most: int) -> np.ndarray:
        """Of each row, nearest first, and filled up with the row itself."""
        near = tree.query(tree.data[asked], most + 2, eps=SLACK)[1]
        away = np.sqrt([((points[n] - points[asked]) ** 2).mean(axis=1) for n in near.T]).T
        order = away.argsort(axis=1, kind="stable")  # the row itself comes first
        near, away = np.take_along_axis(near, order, 1), np.take_along_axis(away, order, 1)
        ends = (away[:, :-1] < CLOSE) & (away[:, 1:] >= STEP * away[:, :-1])
        last = (ends * np.arange(most + 1)).max(axis=1)
        return np.where(np.arange(most + 2) <= last[:, None], near, asked[:, None])

    # Real tables have rows that agree in all but a column or two, and are no copies.
    sample = everyone[:SAMPLE]
    found = copies(sample, most)
    differ = (points[found[:, 1]] != points[sample]).mean(axis=1)
    if (differ > 0).mean() < MOST and (differ > 0.5).mean() < SOME:
        return everyone
    return copies(everyone, (found != sample[:, None]).sum(axis=1).max()).min(axis=1)
