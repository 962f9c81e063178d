"""The grid of benchmarks/search.py in scikit-learn, in float32, which is its quicker way."""

import json
import sys
import warnings
from itertools import product

import numpy as np
from joblib import Parallel, delayed
from sklearn.neural_network import MLPClassifier

TRAIN, SEEDS = 48_000, 3


def fit(x: np.ndarray, y: np.ndarray, rate: str, width: str, activation: str, seed: int) -> float:
    warnings.simplefilter("ignore")  # that two epochs have not converged
    settings = {"batch_size": 256, "max_iter": 2, "alpha": 0, "random_state": seed}
    network = MLPClassifier(int(width), activation, learning_rate_init=float(rate), **settings)
    return float(network.fit(x[:TRAIN], y[:TRAIN]).score(x[TRAIN:], y[TRAIN:]))


if __name__ == "__main__":
    path, *lists, jobs = sys.argv[1:]
    with np.load(path) as file:
        x, y = file["x_train"].reshape(-1, 784) / np.float32(255), file["y_train"]
    cells = list(product(*(text.split(",") for text in lists)))
    fits = (delayed(fit)(x, y, *cell, seed) for cell in cells for seed in range(SEEDS))
    scores = np.reshape(Parallel(int(jobs))(fits), (len(cells), SEEDS))
    print(json.dumps({"val_accuracy": scores.mean(axis=1).max()}))
