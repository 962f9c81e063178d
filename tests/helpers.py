"""Small recipes, and short ways to train them."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from mlp_core.data.collection import Collection
from mlp_core.data.description import Dataset
from mlp_core.data.sources.shipped import MNIST, SHIPPED
from mlp_core.runs import queue
from mlp_core.runs.job import Job
from mlp_core.runs.run import RESUMABLE
from mlp_core.runs.worker import Worker
from mlp_core.training.presets import make_recipe
from mlp_core.training.recipe import parse_recipe
from mlp_core.training.trainer import Trainer

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "mlp_core"]


def tiny(model="bn-5", dataset=MNIST, **changes):
    small = {"train_size": 320, "epochs": 2, "width": 16, "device": "cpu"}
    return make_recipe(dataset, model, "original", **small | changes)


def trained(recipe):
    trainer = Trainer(recipe)
    while not trainer.finished:
        trainer.take_step()
    return trainer.model()


def start(workspace, recipe=None, name="a run"):
    return workspace.start([(name, recipe or tiny())])[0]


def take(workspace, run):
    return Job(workspace.store, run.id, ("queued", *RESUMABLE))


def finish(workspace, run):
    """Train a stored run in this process, until it ends or pauses."""
    job = take(workspace, run)
    while job.advance():
        pass
    return workspace.get(run.id)


def drain(store):
    """Be a worker, until nothing is queued."""
    worker = Worker(store)
    while worker.work() or queue.active(store):
        pass


def assert_same_weights(first, second):
    assert first.weights.keys() == second.weights.keys()
    for name, value in first.weights.items():
        np.testing.assert_array_equal(value, second.weights[name], err_msg=name)


def spawn(*words, **options):
    """The command line, in a process of its own."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([*COMMAND, *map(str, words)], cwd=ROOT, **pipes | options)


def wait_until(condition, patience=90):
    """The patience only keeps a broken test from hanging; it measures nothing."""
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def recipe_of(settings):
    """From the flat settings in a model file or a stored result."""
    rest = {
        name: value for name, value in settings.items() if name not in ("dataset", "rate_changes")
    }
    return parse_recipe(SHIPPED[settings["dataset"]], rest)


def symbols(classes=("a", "b", "c"), each=10, seed=0, kind="ink"):
    """A collection in which each class is a noisy pattern of its own."""
    shape, rng = (28, 28) if kind == "ink" else (32, 32, 3), np.random.default_rng(seed)
    collection = Collection.empty(Dataset(name="", title="", kind=kind, shape=shape, classes=()))
    for name in classes:
        pattern = 200 * (rng.random(shape) < 0.2)
        collection = collection.with_examples(
            name, (pattern + rng.integers(50, size=(each, *shape))).astype(np.uint8)
        )
    return collection


def brief(dataset, model="bn-5", **changes):
    """A few steps on a small data set."""
    short = {"epochs": 2, "repeats": 8, "batch_size": 8, "width": 16, "augmentation": "none"}
    return make_recipe(dataset, model, device="cpu", inputs=dataset.inputs, **short | changes)
