"""Scores from counts, their intervals, and tests."""

import math
from typing import NamedTuple

import msgspec
import numpy as np

Z_95 = 1.959964
BINS = 10  # of confidence
RESAMPLES = 1000
COIN_TOSSES, LARGEST_TOSSED = 9999, 200


class Bin(msgspec.Struct, frozen=True):
    confidence: float
    accuracy: float
    count: int


class PairedTest(msgspec.Struct, frozen=True):
    only_first: int  # images that only the first model gets right
    only_second: int
    p_value: float


class ClassScores(NamedTuple):
    """One number a class. It is NaN where it would be 0 / 0."""

    precision: np.ndarray  # of the times that it was answered, how many were right
    recall: np.ndarray  # of its examples, how many were found
    f1: np.ndarray  # the harmonic mean of the two


def confusion_matrix(labels: np.ndarray, answers: np.ndarray, classes: int) -> np.ndarray:
    counts = np.bincount(labels * classes + answers, minlength=classes**2)
    return counts.reshape(classes, classes)


def class_scores(confusion: np.ndarray) -> ClassScores:
    """From counts by [label][answer]. Any axes before those two are kept."""
    right = confusion.diagonal(axis1=-2, axis2=-1)
    answered, labelled = confusion.sum(axis=-2), confusion.sum(axis=-1)
    with np.errstate(invalid="ignore"):
        return ClassScores(right / answered, right / labelled, 2 * right / (answered + labelled))


def balanced_accuracy(confusion: np.ndarray) -> float:
    """The mean recall of the classes that have examples."""
    return float(np.nanmean(class_scores(confusion).recall))


def reliability(confidence: np.ndarray, correct: np.ndarray) -> list[Bin]:
    """Answers grouped by confidence, and how often each group is right. No group is empty."""
    index = np.clip(np.ceil(confidence * BINS).astype(int) - 1, 0, BINS - 1)
    groups = [index == i for i in np.unique(index)]
    return [
        Bin(float(confidence[g].mean()), float(correct[g].mean()), int(g.sum())) for g in groups
    ]


def calibration_error(bins: list[Bin]) -> float:
    """How far confidence is from accuracy, on average over the examples."""
    gaps = [abs(b.confidence - b.accuracy) for b in bins]
    return float(np.average(gaps, weights=[b.count for b in bins]))


def wilson_interval(right: int, n: int) -> tuple[float, float]:
    """The 95% interval for an accuracy. Unlike ± 2 standard errors, it holds near 100% too."""
    p = right / n
    middle = p + Z_95**2 / (2 * n)
    spread = Z_95 * math.sqrt(p * (1 - p) / n + Z_95**2 / (4 * n**2))
    low, high = ((middle + side * spread) / (1 + Z_95**2 / n) for side in (-1, 1))
    return round(low, 12), round(high, 12)  # with no mistake, it ends at exactly 1


def balanced_interval(confusion: np.ndarray) -> tuple[float, float]:
    """For the mean of the classes' recalls. Their distances to Wilson's limits add as errors do."""
    present = confusion.sum(axis=1) > 0
    right, counts = confusion.diagonal()[present], confusion.sum(axis=1)[present]
    limits, recalls = np.array(list(map(wilson_interval, right, counts))), right / counts
    below, above = np.linalg.norm(limits - recalls[:, None], axis=0) / len(counts)
    return float(recalls.mean() - below), float(recalls.mean() + above)


def r2_interval(answers: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The bootstrap: the middle 95% of R² on test sets that are drawn from this one."""
    rng, errors, scores = np.random.default_rng(0), (answers - labels) ** 2, []
    for _ in range(RESAMPLES):
        rows = rng.integers(len(labels), size=len(labels))
        varies = np.ptp(labels[rows]) > 0
        scores.append(1 - errors[rows].mean() / labels[rows].var() if varies else 0.0)
    low, high = np.quantile(scores, [0.025, 0.975]).tolist()
    return low, high


def mcnemar(first: np.ndarray, second: np.ndarray) -> PairedTest:
    """McNemar's exact test: could a fair coin have split the disagreements this unevenly?"""
    only_first, only_second = int((first & ~second).sum()), int((second & ~first).sum())
    n, tail, ways = only_first + only_second, 0, 1
    for k in range(min(only_first, only_second) + 1):
        tail += ways
        ways = ways * (n - k) // (k + 1)
    return PairedTest(only_first, only_second, min(1.0, 2 * tail / 2**n))


def permutation_test(leads: np.ndarray) -> float:
    """McNemar's question for any score. `leads` has what each example adds to one model's lead.

    The p-value is how often the sum is as far from 0 when a coin gives each its sign. The many
    small ones add up to a normal variable, so only the largest need a coin each.
    """
    rng, sizes = np.random.default_rng(0), -np.sort(-np.abs(leads))
    large, small = sizes[:LARGEST_TOSSED], sizes[LARGEST_TOSSED:]
    sums = rng.choice([-1.0, 1.0], (COIN_TOSSES, len(large))) @ large
    sums += rng.normal(0, np.linalg.norm(small), COIN_TOSSES)
    as_far = np.abs(sums) >= abs(leads.sum()) - 1e-9 * sizes.sum()  # a tie counts, however rounded
    return float((as_far.sum() + 1) / (COIN_TOSSES + 1))
