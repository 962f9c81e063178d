"""Intervals and tests."""

import math

import msgspec
import numpy as np

Z_95 = 1.959964


class Bin(msgspec.Struct, frozen=True):
    confidence: float
    accuracy: float
    count: int


class PairedTest(msgspec.Struct, frozen=True):
    only_first: int  # images that only the first model gets right
    only_second: int
    p_value: float


def confusion_matrix(labels: np.ndarray, answers: np.ndarray, classes: int) -> np.ndarray:
    counts = np.bincount(labels * classes + answers, minlength=classes**2)
    return counts.reshape(classes, classes)


def reliability(confidence: np.ndarray, correct: np.ndarray, bins: int = 10) -> list[Bin]:
    """Answers grouped by confidence, and how often each group is right. No group is empty."""
    index = np.clip(np.ceil(confidence * bins).astype(int) - 1, 0, bins - 1)
    groups = [index == i for i in np.unique(index)]
    return [
        Bin(float(confidence[g].mean()), float(correct[g].mean()), int(g.sum())) for g in groups
    ]


def wilson_interval(correct: np.ndarray) -> tuple[float, float]:
    """The 95% interval for an accuracy. Unlike ± 2 standard errors, it holds near 100% too."""
    n, p = len(correct), float(correct.mean())
    middle = p + Z_95**2 / (2 * n)
    spread = Z_95 * math.sqrt(p * (1 - p) / n + Z_95**2 / (4 * n**2))
    low, high = ((middle + side * spread) / (1 + Z_95**2 / n) for side in (-1, 1))
    return round(low, 12), round(high, 12)  # with no mistake, it ends at exactly 1


def mcnemar(first: np.ndarray, second: np.ndarray) -> PairedTest:
    """McNemar's exact test: could a fair coin have split the disagreements this unevenly?"""
    only_first, only_second = int((first & ~second).sum()), int((second & ~first).sum())
    n, tail, ways = only_first + only_second, 0, 1
    for k in range(min(only_first, only_second) + 1):
        tail += ways
        ways = ways * (n - k) // (k + 1)
    return PairedTest(only_first, only_second, min(1.0, 2 * tail / 2**n))
