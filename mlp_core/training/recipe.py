"""Everything that decides how a training run turns out."""

import difflib
import math
import re
from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from mlp_core.data import splits
from mlp_core.data.collection import MAX_EXAMPLES
from mlp_core.data.description import MAX_PHOTOS, Dataset, Inputs, Part, Split
from mlp_core.data.folds import FOLDS, load_fold, suits_folds
from mlp_core.errors import LabError
from mlp_core.models.architecture import Architecture, parse_widths
from mlp_core.models.shipped import SHIPPED, shipped_model
from mlp_core.models.tasks import LossName, MetricName, Task, make_task
from mlp_core.setting import DATA, EXPERT, LEARNING, NETWORK, setting, settings_of
from mlp_core.training.scoring import metric_for

OptimiserName = Literal["sgd", "momentum", "adamw", "muon"]
Schedule = Literal["constant", "drop", "cosine", "one-cycle"]
Augmentation = Literal["none", "light", "full"]
Device = Literal["auto", "cpu", "cuda", "mps"]

MAX_STEPS, MAX_COMPONENTS = 2_000_000, 1024
MOST_BLOCKS, BLOCKS_AN_EPOCH = 200, 2
MIN_LEARNING_RATE, MAX_LEARNING_RATE = 1e-6, 100.0
# Runs that differ only in these can train side by side.
OWN_TO_A_RUN = (
    "seed",
    "learning_rate",
    "schedule",
    "weight_decay",
    "l1",
    "init_scale",
    "init_beta",
)
# Turning the one on turns the other off, as the two cannot go together.
SWITCHES_OFF: dict[str, tuple[str, object]] = {
    "layernorm": ("batchnorm", False),
    "convex": ("soft_clip", False),
    "whitening": ("soft_clip", False),
    "gate": ("whitening", 0),
}

_for_classes = partial(setting, applies=lambda recipe: recipe.dataset.classes)
_for_pytorch = partial(setting, applies=lambda recipe: not recipe.architecture.uses_numpy)


class Recipe(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A data set, a network and how to train it. On one CPU, a recipe gives the same weights."""

    dataset: Dataset
    architecture: Architecture
    metric: MetricName = "accuracy"  # what it is judged by, which follows from the data set
    inputs: Annotated[
        Inputs,
        setting(
            DATA,
            "Inputs",
            "What the network gets of a photo: 32 × 32 pixels, or the features that a frozen, "
            "pretrained network sees in it. Features need far fewer photos.",
            applies=lambda recipe: recipe.dataset.can_have_features,
        ),
    ] = "pixels"
    start_from: Annotated[
        str, setting("", "Start from", "A shipped model, whose weights replace the random ones.")
    ] = ""
    init_scale: Annotated[
        float,
        setting(
            NETWORK,
            "Initial scale",
            "At 1, a layer's sums start out about as large as its inputs.",
            (0.0, 100.0, 0.1),
            applies=lambda recipe: not recipe.start_from,
        ),
    ] = 1.0
    init_beta: Annotated[
        float,
        setting(
            EXPERT,
            "Initial β",
            "Where BatchNorm's shift starts. tanh is nearly straight at 0, and learns sooner "
            "from a start in its bend.",
            (-2.0, 2.0, 0.1),
            applies=lambda recipe: recipe.architecture.batchnorm or recipe.architecture.layernorm,
        ),
    ] = 0.0
    loss: Annotated[
        LossName,
        _for_classes(
            LEARNING,
            "Loss",
            "What training makes small. Under the squared error, a sure and wrong answer is "
            "corrected slowly.",
        ),
    ] = "cross-entropy"
    optimiser: Annotated[
        OptimiserName,
        setting(
            LEARNING,
            "Optimiser",
            "sgd steps along the gradient. momentum averages recent gradients. adamw also scales "
            "each weight's step. muon evens out the directions in each layer's step.",
        ),
    ] = "adamw"
    learning_rate: Annotated[
        float,
        setting(
            LEARNING,
            "Learning rate",
            "The size of a step. Typical: 0.1 for sgd, 0.003 for adamw, 0.02 for muon.",
            (MIN_LEARNING_RATE, MAX_LEARNING_RATE, 0.001),
        ),
    ] = 0.003
    schedule: Annotated[
        Schedule,
        setting(
            LEARNING,
            "Schedule",
            "How the rate changes. drop: a tenth for the last quarter. cosine: smoothly down to "
            "0. one-cycle: up, then down to 0.",
        ),
    ] = "one-cycle"
    batch_size: Annotated[
        int, setting(LEARNING, "Batch size", "The examples in one step.", (1, 4096, 32))
    ] = 256
    epochs: Annotated[
        int, setting(LEARNING, "Epochs", "Passes through the training set.", (1, 1000, 1))
    ] = 10
    repeats: Annotated[
        int,
        setting(
            EXPERT,
            "Passes an epoch",
            "A small set is shown many times between checks on validation.",
            (1, 1000, 1),
        ),
    ] = 1
    weight_decay: Annotated[
        float,
        setting(
            LEARNING,
            "Weight decay",
            "Shrinks the weights a little at each step, against overfitting.",
            (0.0, 1.0, 0.01),
        ),
    ] = 0.0
    l1: Annotated[
        float,
        setting(
            LEARNING,
            "L1",
            "Adds this times Σ|w| to the loss, which drives weak weights to 0.",
            (0.0, 1.0, 0.0001),
        ),
    ] = 0.0
    dropout: Annotated[
        float,
        setting(
            LEARNING,
            "Dropout",
            "The share of hidden units that are switched off at each step.",
            (0.0, 0.9, 0.1),
            applies=lambda recipe: recipe.architecture.depth,
        ),
    ] = 0.0
    label_smoothing: Annotated[
        float,
        _for_classes(
            EXPERT,
            "Label smoothing",
            "Spreads this share of each label over all classes, against overconfidence.",
            (0.0, 0.5, 0.05),
        ),
    ] = 0.0
    train_size: Annotated[
        int,
        setting(
            DATA, "Training examples", "How many of them it learns from.", (2, MAX_EXAMPLES, 1000)
        ),
    ]
    balance: Annotated[
        bool,
        _for_classes(
            DATA, "Balance the classes", "Shows each class equally often, however rare it is."
        ),
    ] = False
    augmentation: Annotated[
        Augmentation,
        setting(
            DATA,
            "Augmentation",
            "Random changes that keep the class. Writing is warped, and on MNIST full adds "
            "synthetic digits. Photos are shifted and, where that keeps the class, mirrored.",
            applies=lambda recipe: recipe.dataset.is_pictures,
        ),
    ] = "none"
    mixup: Annotated[
        float,
        setting(
            EXPERT,
            "Mixup",
            "Blends each example and its label with another, against overfitting. At 0.2 most "
            "blends are slight; at 1 all are equally likely.",
            (0.0, 2.0, 0.1),
        ),
    ] = 0.0
    whitening: Annotated[
        int,
        setting(
            EXPERT,
            "Whitening",
            "Learns from this many principal components of the inputs, at more even sizes. The "
            "saved network takes the inputs themselves. 0 is off.",
            (0, MAX_COMPONENTS, 16),
        ),
    ] = 0
    label_noise: Annotated[
        float,
        setting(
            DATA,
            "Random labels",
            "The share of training labels that are drawn at random.",
            (0.0, 1.0, 0.1),
        ),
    ] = 0.0
    seed: Annotated[
        int,
        setting(
            DATA,
            "Seed",
            "Fixes the initial weights and the order of the examples.",
            (0, 2**32 - 1, 1),
        ),
    ] = 0
    fold: Annotated[
        int, setting("", "Fold", "The fifth of the examples that validates.", (1, FOLDS, 1))
    ] = 1
    device: Annotated[
        Device,
        _for_pytorch(EXPERT, "Device", "auto takes a GPU if one works and the run is large."),
    ] = "auto"
    threads: Annotated[
        int, setting("", "Threads", "They decide the order of the sums.", (1, 16, 1))
    ] = 1
    fused_batchnorm: Annotated[
        bool, setting("", "Quick kernels", "Off: only the readable layers, in 32 bits.")
    ] = True
    bfloat16: Annotated[
        bool,
        _for_pytorch(
            EXPERT, "16-bit sums", "Quicker on CPUs that have bfloat16. Weights stay in 32 bits."
        ),
    ] = False

    @property
    def settings(self) -> dict[str, Any]:
        """Flat, as links, lessons and the command line name them."""
        fields = msgspec.structs.asdict(self) | msgspec.structs.asdict(self.architecture)
        basis = {"dataset": self.dataset.name, "model": self.architecture.model}
        return basis | {name: fields[name] for name in SETTINGS}

    @property
    def name(self) -> str:
        """Its network's, with what that is given unless it is the usual."""
        return self.architecture.name + " on features" * (self.inputs == "features")

    @property
    def shape(self) -> tuple[object, ...]:
        """What runs must have in common to train side by side."""
        return tuple(value for name, value in self.settings.items() if name not in OWN_TO_A_RUN)

    @property
    def task(self) -> Task:
        return make_task(self.dataset.out_size, self.metric, self.loss)

    def split(self, part: Part) -> Split:
        """The examples that it trains on, is validated on or is tested on."""
        whole = load_fold(self.dataset, part, self.fold)
        return whole.take(slice(self.train_size)) if part == "train" else whole

    def applies(self, name: str) -> bool:
        """Whether a setting has a meaning for this data and this network."""
        struct = self.architecture if name in Architecture.__struct_fields__ else self
        return bool(SETTINGS[name].applies(struct))

    def changed(self, changes: Mapping[str, object]) -> "Recipe":
        settings = {name: value for name, value in self.settings.items() if name != "dataset"}
        return parse_recipe(self.dataset, with_changes(settings, changes))

    @property
    def trained_architecture(self) -> Architecture:
        """The network as training sees it: with whitening, its inputs are the components."""
        in_size = self.whitening or self.architecture.in_size
        return msgspec.structs.replace(self.architecture, in_size=in_size)

    @property
    def steps_per_epoch(self) -> int:
        """Full batches only. The examples left over differ from epoch to epoch."""
        return self.train_size * self.repeats // self.batch_size

    @property
    def total_steps(self) -> int:
        return self.epochs * self.steps_per_epoch

    @property
    def synthetic_blocks(self) -> int:
        """How many blocks of synthetic digits it draws from. A longer run gets more variety."""
        is_on = self.augmentation == "full" and self.dataset.synthetic_digits
        return is_on * min(MOST_BLOCKS, BLOCKS_AN_EPOCH * self.epochs)

    def schedule_factor(self, step: int) -> float:
        """The share of the learning rate that is used at `step`, counted from 0."""
        done = (step + 0.5) / self.total_steps
        return {
            "constant": 1.0,
            "drop": 1.0 if done < 0.75 else 0.1,
            "cosine": (1 + math.cos(math.pi * done)) / 2,
            "one-cycle": min(done / 0.1, (1 - done) / 0.9),  # up for a tenth, then down
        }[self.schedule]

    def problems(self) -> list[str]:
        dataset, architecture, shown = (
            self.dataset,
            self.architecture,
            self.train_size * self.repeats,
        )
        if unfit := splits.problems(dataset):
            return unfit
        rules = {
            "BatchNorm needs batches of at least two: one example has no variance to divide by. "
            "Raise the batch size, or turn BatchNorm off.": architecture.batchnorm
            and self.batch_size < 2,
            "NumPy runs on the CPU only. Choose the CPU, or a PyTorch network.": (
                architecture.uses_numpy and self.device in ("cuda", "mps")
            ),
            f"{dataset.title} has only {dataset.train_size:,} training {dataset.noun}s.": (
                self.train_size > dataset.train_size
            ),
            f"Whitening cannot find {self.whitening:,} components in {dataset.in_size:,} inputs. "
            "Lower it, or turn it off with 0.": self.whitening > dataset.in_size,
            "Whitening cannot be folded back through clipped inputs. Turn one of them off.": (
                self.whitening and architecture.soft_clip
            ),
            "Whitening does not serve a gate. Turn one of them off.": (
                self.whitening and architecture.has_gate
            ),
            f"A batch of {self.batch_size:,} is larger than the {shown:,} examples of an epoch. "
            "Lower the batch size.": self.batch_size > shown,
            f"That is {self.total_steps:,} steps, and the limit is {MAX_STEPS:,}. Train for fewer "
            "epochs or with larger batches.": self.total_steps > MAX_STEPS,
            f"Features are computed for sets of up to {MAX_PHOTOS:,} photos, and {dataset.title} "
            "is none. Set `inputs` to pixels.": self.inputs == "features"
            and not dataset.can_have_features,
            f"{dataset.title} is not cross-validated. Set `fold` to 1.": (
                self.fold > 1 and not suits_folds(dataset)
            ),
            "An amount has no cross-entropy. Choose the squared loss.": (
                architecture.is_regression and self.loss != "squared"
            ),
            "Balancing and label smoothing need classes. Turn them off.": (
                architecture.is_regression and (self.balance or self.label_smoothing)
            ),
            f"Training can start from a shipped model, and {self.start_from!r} is none with this "
            "network, these inputs and these classes. Clear `start_from`.": not self._can_start(),
        }
        return architecture.problems() + [message for message, broken in rules.items() if broken]

    def _can_start(self) -> bool:
        if not self.start_from:
            return True
        if self.start_from not in SHIPPED or self.whitening:
            return False
        start, own = shipped_model(self.start_from), self.architecture
        network = msgspec.structs.replace(
            start.architecture, batchnorm_momentum=own.batchnorm_momentum
        )
        same_data = start.dataset.reads_like(self.dataset)
        return network == own and same_data and start.dataset.classes == self.dataset.classes


SETTINGS = settings_of(Architecture) | settings_of(Recipe)


def with_changes(
    settings: Mapping[str, object], changes: Mapping[str, object]
) -> dict[str, object]:
    """A change also lifts the earlier settings that would overrule it, or contradict it."""
    is_on = {name for name, new in changes.items() if str(new).lower() not in ("false", "0")}
    lifted = {off: value for on, (off, value) in SWITCHES_OFF.items() if on in is_on}
    lifted |= {"widths": ""} if changes.keys() & {"depth", "width"} else {}
    return {**settings, **lifted, **changes}


def _plain(value: object) -> object:
    """msgspec reads neither .01, nor NumPy's numbers, nor a list of widths."""
    if isinstance(value, list | tuple):
        return "-".join(map(str, value))
    if isinstance(value, np.generic):
        return value.item()
    return f"0{value}" if str(value).startswith(".") else value


def parse_recipe(dataset: Dataset, settings: Mapping[str, object]) -> Recipe:
    """Check each setting's type and range. Whether they fit together is for `problems`."""
    if unknown := [name for name in settings if name not in ("model", *SETTINGS)]:
        near = difflib.get_close_matches(unknown[0], SETTINGS, 1)
        advice = f"Did you mean `{near[0]}`?" if near else f"There are: {', '.join(SETTINGS)}."
        raise LabError(f"There is no setting `{unknown[0]}`. {advice}")
    settings = {name: _plain(value) for name, value in settings.items()}
    dataset = dataset.with_inputs("features" if settings.get("inputs") == "features" else "pixels")
    network = {n: value for n, value in settings.items() if n in Architecture.__struct_fields__}
    if widths := network.get("widths"):  # in place of the other two; TOML gives 8 as a number
        hidden = parse_widths(str(widths))
        network |= {
            "widths": "-".join(map(str, hidden)),
            "depth": len(hidden),
            "width": max(hidden),
        }
    rest: dict[str, object] = {"loss": "squared"} if dataset.task == "regress" else {}
    rest |= {name: value for name, value in settings.items() if name not in network}
    sizes = {"in_size": dataset.in_size, "out_size": dataset.out_size}
    try:
        architecture = msgspec.convert(network | sizes, Architecture, strict=False)
        parts = {"dataset": dataset, "architecture": architecture, "metric": metric_for(dataset)}
        return msgspec.convert(rest | parts, Recipe, strict=False)
    except msgspec.ValidationError as error:
        name = next(iter(re.findall(r"`\$\.(\w+)`$", str(error))), "")
        cause = f"`{name}` must be {SETTINGS[name].allowed}" if name in SETTINGS else error
        raise LabError(f"Invalid setting: {cause}.") from error
