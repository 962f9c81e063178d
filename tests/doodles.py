"""Smileys, as people draw them on the canvas when they are asked for a digit."""

import numpy as np


def arc(x, y, width, height, start=0.0, end=2 * np.pi):
    turn = np.linspace(start, end, 30)
    return np.c_[x + width * np.cos(turn), y + height * np.sin(turn)]


def smiley(seed):
    """Its eyes are taps, dashes or rings, and three in four have a head."""
    rng = np.random.default_rng(seed)
    apart, high = rng.uniform(26, 42), rng.uniform(102, 122)
    eyes = [
        [
            np.array([[x, high], [x, high + 0.04]]),
            np.array([[x, high - 12], [x + rng.normal(0, 2), high + 12]]),
            arc(x, high, 7, 8),
        ][seed % 3]
        for x in (140 - apart, 140 + apart)
    ]
    corner = rng.uniform(0.15, 0.6)
    mouth = arc(
        140, rng.uniform(145, 160), *rng.uniform([45, 30], [62, 45]), corner, np.pi - corner
    )
    head = [arc(140, 140, *rng.uniform(90, 112, 2), -1.5, rng.uniform(4.7, 5))] * bool(seed % 4)
    return [stroke + rng.normal(0, 3, 2) for stroke in (*head, *eyes, mouth)]
