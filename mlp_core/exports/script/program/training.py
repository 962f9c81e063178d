"""The loop, and the scores."""

from copy import deepcopy

import numpy as np

from mlp_core.exports.script.program.checking import check
from mlp_core.exports.script.program.data import (
    Data,
    batches,
    load_data,
    standardise,
    steps_in_epoch,
)
from mlp_core.exports.script.program.members import Ensemble, Experts
from mlp_core.exports.script.program.model_file import save
from mlp_core.exports.script.program.settings import (
    CLASSES,
    EPOCHS,
    EXERCISE,
    GATE,
    KEEPS_BEST,
    LAST_STEP,
    LEARNING_RATE,
    MEMBERS,
    METRIC,
    RATE_CHANGES,
    SCHEDULE,
    SCORE,
    SEED,
    START_FROM,
)
from mlp_core.exports.script.program.weights import initialise
from mlp_core.exports.script.program.with_torch import Model, make_network


def train(data: Data) -> Model:
    if GATE:
        model: Model = Experts(np.random.default_rng(SEED))
    elif MEMBERS > 1:
        model = Ensemble(np.random.default_rng(SEED))
    else:
        model = Model(make_network())
        initialise(model.weights, np.random.default_rng(SEED))
    if START_FROM:
        for name, w in model.weights.items():  # it goes on from a model that is trained already
            if name in data and data[name].shape == w.shape:
                w[:] = data[name]
    step, steps = 0, EPOCHS * steps_in_epoch(data)
    if KEEPS_BEST:
        best, best_score = model, -np.inf
    for epoch in range(EPOCHS):
        for x, targets in batches(data, epoch):
            model.learn(x, targets, learning_rate(step, steps))
            step += 1
            if LAST_STEP and step == LAST_STEP:
                break
        now = score(predict(model, data["x_val"], data), data["y_val"])
        show(f"epoch {epoch + 1}: validation", now)
        if KEEPS_BEST:
            # Validation chooses the epoch. The test set chooses nothing.
            if now >= best_score:
                best, best_score = deepcopy(model), now
        if LAST_STEP and step == LAST_STEP:
            break
    if KEEPS_BEST:
        return best
    else:
        return model


def learning_rate(step: int, steps: int) -> float:
    if RATE_CHANGES:
        rate = [LEARNING_RATE, *(r for since, r in RATE_CHANGES.items() if since <= step)][-1]
    else:
        rate = LEARNING_RATE
    if SCHEDULE != "constant":
        done = (step + 0.5) / steps
    if SCHEDULE == "drop":
        return rate if done < 0.75 else rate / 10
    elif SCHEDULE == "cosine":
        return rate * float(1 + np.cos(np.pi * done)) / 2
    elif SCHEDULE == "one-cycle":
        return rate * min(done / 0.1, (1 - done) / 0.9)  # up for a tenth, then down to 0
    else:
        return rate


def predict(model: Model, inputs: np.ndarray, data: Data) -> np.ndarray:
    outputs = model.outputs(standardise(inputs, data))
    if CLASSES:
        return outputs.argmax(axis=1)
    else:
        return outputs[:, 0] * data["y_std"] + data["y_mean"]  # in the label's own unit


def score(answers: np.ndarray, labels: np.ndarray) -> float:
    if METRIC == "accuracy":
        return float(np.mean(answers == labels))
    elif METRIC == "balanced_accuracy":
        # The mean of the classes' own accuracies, so that a rare class counts as much as any.
        return float(np.mean([np.mean(answers[labels == c] == c) for c in np.unique(labels)]))
    else:
        return float(1 - np.mean((answers - labels) ** 2) / labels.var()) if labels.var() else 0.0


def show(what: str, value: float) -> None:
    if CLASSES:
        print(f"{what} {SCORE} {value:.2%}", flush=True)
    else:
        print(f"{what} {SCORE} {value:.3f}", flush=True)


def main() -> None:
    if EXERCISE:
        check()
    data = load_data()
    model = train(data)
    answers, labels = predict(model, data["x_test"], data), data["y_test"]
    val, test = score(predict(model, data["x_val"], data), data["y_val"]), score(answers, labels)
    if MEMBERS > 1:
        first, *_ = members = model.members  # type: ignore[attr-defined]
        weights = {name: np.stack([m.weights[name] for m in members]) for name in first.weights}
        if GATE:
            gate = model.gate.weights  # type: ignore[attr-defined]
            weights |= {name.replace("linear1", "gate"): w for name, w in gate.items()}
        save(first.net, weights, data, val, test)
    else:
        save(model.net, model.weights, data, val, test)
    if CLASSES:
        guess = np.full(len(labels), np.bincount(data["y_train"]).argmax())
        show("always the commonest class: test", score(guess, labels))
    else:
        guess = np.full(len(labels), data["y_mean"])
        show("always the mean: test", score(guess, labels))
        ours, guessed = (np.sqrt(np.mean((each - labels) ** 2)) for each in (answers, guess))
        print(f"test RMSE {ours:.4g}, and {guessed:.4g} for the mean")
    show("validation", val)
    show("test", test)
