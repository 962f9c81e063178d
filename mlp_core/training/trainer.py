"""The training loop. `step.py` has the step itself: this feeds it, watches it and saves it."""

import time
from collections.abc import Iterator

import numpy as np

from mlp_core.data.datasets import label_statistics
from mlp_core.errors import LabError
from mlp_core.models.arrays import Array, Weights, library, to_numpy
from mlp_core.models.layers.rescale import Rescale
from mlp_core.models.model import ROWS_AT_ONCE, Card, Metrics, Model
from mlp_core.models.network import initial_weights
from mlp_core.models.shipped import shipped_model
from mlp_core.models.tasks import Score, improves
from mlp_core.training.batches import Batches
from mlp_core.training.devices import keep_freed_memory, preferred_device, use_threads
from mlp_core.training.examples import Examples, learned_labels
from mlp_core.training.recipe import Device, Recipe
from mlp_core.training.reports import SHOWN_IMAGES, Point, Report, probe_step, watched_count
from mlp_core.training.step import Step
from mlp_core.training.whitening import Whitening

MOST_OUTPUTS = 2**26  # numbers that are kept for one report


class Trainer:
    """Trains a little at a time, so that its caller can watch, steer and save.

    Recipes of one `shape` train side by side, as one batched product. Each then has its `place`,
    and none depends on another's numbers.
    """

    def __init__(self, *recipes: Recipe, device: Device | None = None) -> None:
        if problems := [problem for recipe in recipes for problem in recipe.problems()]:
            raise LabError(" ".join(dict.fromkeys(problems)))
        self.recipes, self.recipe = recipes, (recipe := recipes[0])
        self.device = device = device or preferred_device(recipe)
        use_threads(recipe.threads)
        keep_freed_memory()
        self.step = 0
        self.seconds = [0.0 for _ in recipes]
        self.rate_changes: list[list[tuple[int, float]]] = [[] for _ in recipes]  # (step, rate)
        self.best: Model | None = None

        self.examples, self.learn = Examples(recipe, device), Step(recipes, device)
        by_seed = {each.seed: each for each in recipes}
        self.batches = [Batches(each, device, self.examples) for each in by_seed.values()]
        self._sees = self.learn.convert(np.array([list(by_seed).index(r.seed) for r in recipes]))
        self.whitening = Whitening(recipe, self.learn.convert)
        labels = learned_labels(recipe.dataset, recipe.split("validation").labels)
        self._val_labels, self._watched = self.learn.convert(labels), None
        self._start()

    def take_step(self) -> tuple[Array, Array]:
        """Returns the outputs for the batch, and its labels."""
        step, (drawn, *others) = self.step, (each.draw(self.step) for each in self.batches)
        if others:  # each run takes what was drawn for its own seed
            xp = library(self.learn.flat)
            drawn = [xp.stack(parts)[self._sees] for parts in zip(drawn, *others, strict=True)]
        x, labels, targets, *masks = drawn
        rates = self.learn.column([self.learning_rate(step, n) for n in range(len(self.recipes))])
        self.step += 1
        return self.learn(self.whitening.apply(x), targets, masks, rates, self.step), labels

    @property
    def finished(self) -> bool:
        return self.step >= self.recipe.total_steps

    def learning_rate(self, step: int, place: int = 0) -> float:
        recipe = self.recipes[place]
        changes = [rate for since, rate in self.rate_changes[place] if since <= step]
        return (changes[-1] if changes else recipe.learning_rate) * recipe.schedule_factor(step)

    @np.errstate(all="ignore")  # overflow shows in the report, as divergence
    def advance(self, seconds: float, until_step: int | None = None) -> list[Report]:
        """Train for about `seconds`, at least one step and never past the end of an epoch."""
        started, recipe, runs = time.perf_counter(), self.recipe, len(self.recipes)
        use_threads(recipe.threads)
        epoch_end = (self.step // recipe.steps_per_epoch + 1) * recipe.steps_per_epoch
        room = MOST_OUTPUTS // (runs * recipe.batch_size * recipe.dataset.out_size)
        # The first steps change the most, so reports start close together: 1, 4, 13, 40, ...
        last = min(epoch_end, 3 * self.step + 1, until_step or epoch_end, self.step + room)
        seen = []
        while self.step < last - 1 and time.perf_counter() - started < seconds:
            seen.append(self.take_step())
        xp, task = library(self.learn.flat), recipe.task
        before = {name: 1 * weights for name, weights in self.learn.weights.items()}
        seen.append(self.take_step())
        probes = probe_step(self.learn.network, runs, self.step, before, self.learn.weights)

        # With few classes, sums over them are far quicker if each class's outputs lie together.
        outputs = xp.concatenate([each.mT for each, _ in seen], -1).mT
        labels = xp.concatenate([each for _, each in seen], -1)
        losses = task.losses(outputs, labels)
        train = task.scores(outputs, labels, losses)
        losses = to_numpy(losses.reshape(runs, len(seen), -1).mean(axis=-1)).astype(np.float32)
        if self._watched is None:
            count = watched_count(self.learn.architecture)
            self._watched = self._prepare(self.examples.validation[:count])
        outputs = self.learn.evaluate(self._watched)
        watched = task.scores(outputs, self._val_labels[: outputs.shape[-2]])
        guesses = self._answers(outputs[..., :SHOWN_IMAGES, :])
        validation: list[Score] | list[None] = [None] * runs
        if self.step == epoch_end:
            validation = watched if outputs.shape[-2] == len(self._val_labels) else self.validate()
        share = (time.perf_counter() - started) / runs
        self.seconds = [seconds + share for seconds in self.seconds]
        rates = (self.learning_rate(self.step - 1, place) for place in range(runs))
        facts = zip(self.seconds, rates, train, watched, validation, guesses, strict=True)
        return list(map(Report, (Point(self.step, *each) for each in facts), losses, probes))

    def run(self) -> Iterator[Report]:
        """Train one recipe to its end, keeping the best validation epoch in `best`."""
        while not self.finished:
            (report,) = self.advance(seconds=1)
            report.check()
            best = self.best.card.metrics.val_score if self.best else None
            if (validation := report.point.validation) and improves(validation.value, best):
                self.best = self.model(validation=validation)
            yield report

    def validate(self) -> list[Score]:
        pieces = self.examples.validation.split(ROWS_AT_ONCE)
        outputs = [self.learn.evaluate(self._prepare(piece)).mT for piece in pieces]
        joined = library(outputs[0]).concatenate(outputs, -1).mT
        return self.recipe.task.scores(joined, self._val_labels)

    def model(self, place: int = 0, validation: Score | None = None) -> Model:
        """A snapshot of a run's network as it is now."""
        recipe, mean, std = self.recipes[place], self.examples.mean, self.examples.std
        metrics = Metrics(self.step, self.seconds[place], metric=recipe.metric)
        settings = recipe.settings | {"rate_changes": list(self.rate_changes[place])}
        card = Card(metrics.validated(validation) if validation else metrics, settings)
        weights = self.whitening.fold(self.own(self.learn.weights, place))
        if recipe.architecture.is_regression:
            statistics = np.array(label_statistics(recipe.dataset))[:, None]
            weights |= dict(zip(Rescale().names, statistics, strict=True))
        return Model(recipe.dataset, recipe.architecture, weights, mean, std, card)

    def optimiser_state(self, place: int = 0) -> Weights:
        """With `model`, all that `load` needs to go on exactly."""
        return self.own(
            self.learn.optimiser.state | self.whitening.state(self.learn.weights), place
        )

    def load(self, model: Model, state: Weights, place: int = 0) -> None:
        """Go on from a checkpoint. Runs side by side need checkpoints of one step."""
        self.step, self.seconds[place] = model.card.metrics.step, model.card.metrics.train_seconds
        values = self.whitening.unfold(model.weights, state) | state
        self._watched = None
        for name, array in (self.learn.weights | self.learn.optimiser.state).items():
            if name in values:
                array[place if self.learn.runs else ...] = self.learn.convert(values[name])

    def own(self, arrays: Weights, place: int) -> Weights:
        """A copy of one run's part of each array."""
        return {name: to_numpy(a[place] if self.learn.runs else a) for name, a in arrays.items()}

    def _start(self) -> None:
        starts = [(each.seed, each.init_scale, each.init_beta) for each in self.recipes]
        made = {
            start: shipped_model(self.recipe.start_from).weights
            if self.recipe.start_from
            else initial_weights(self.learn.architecture, *start)
            for start in set(starts)
        }
        for name, array in self.learn.weights.items():
            values = np.stack([made[start][name] for start in starts]).reshape(array.shape)
            array[...] = self.learn.convert(
                values.astype(self.learn.architecture.dtype, copy=False)
            )

    def _prepare(self, inputs: Array) -> Array:
        return self.whitening.apply(self.batches[0].convert(self.examples.standardise(inputs)))

    def _answers(self, outputs: Array) -> list[list[float]]:
        answers = to_numpy(self.recipe.task.answers(outputs)).reshape(len(self.recipes), -1)
        if self.recipe.architecture.is_regression:
            mean, deviation = label_statistics(self.recipe.dataset)
            answers = answers.astype(float) * deviation + mean
        return list(answers.tolist())
