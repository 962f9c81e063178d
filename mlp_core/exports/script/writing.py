"""The text of `train.py`: the modules in `program/`, cut down to one recipe.

No text of a user's goes into it but the file's name, as a literal: names are in the data file.
"""

import re
import textwrap
from importlib.resources import files

from mlp_core.data.datasets import BUILT_IN
from mlp_core.data.kinds.ink import LIGHT_WARP
from mlp_core.exports.script import program
from mlp_core.exports.script.assembling import Constants, assemble
from mlp_core.exports.script.course import Course
from mlp_core.exports.script.data_file import data_name, model_name
from mlp_core.exports.script.exercise import blanked, right_sums
from mlp_core.models.activations import ACTIVATIONS
from mlp_core.models.layers.batchnorm import BatchNorm
from mlp_core.models.layers.dropout import Dropout
from mlp_core.models.layers.layer import Layer
from mlp_core.models.layers.residual import Residual
from mlp_core.models.layers.soft_clip import SoftClip
from mlp_core.models.network import blocks_of
from mlp_core.models.tasks import METRICS
from mlp_core.training.recipe import Recipe

OWN_DATA = {
    "ink": "writing",
    "photo": "photos",
    "features": "photos' features",
    "table": "table",
    "points": "points",
}
AS_THEY_ARE = (
    *("seed", "epochs", "repeats", "batch_size", "learning_rate", "init_scale", "members"),
    *("weight_decay", "l1", "label_smoothing", "label_noise", "mixup", "loss", "schedule"),
    *("balance", "whitening", "start_from"),
)
HEAD = '''"""Train {model} on {title}, in plain {library}.

    pip install {packages}

Keep its data file beside it, and run it with Python. To read it, begin with make_network, then
Model.learn, then train.
{reached}"""

'''
EXERCISE = """
This is an exercise: write each function that raises NotImplementedError("its name").
Run the program as you go. It checks every layer and the loss, says which is wrong, and
trains once all are right.
"""


def training_script(course: Course, stem: str = "train") -> str:
    """In ASCII, which every editor and console on Windows reads alike."""
    recipe, is_numpy = course.recipe, course.uses_numpy
    network = _source("with_numpy" if is_numpy else "with_torch")
    sections = {
        "": _source("settings"),
        "The layers": _source("numpy_layers") * is_numpy,
        "The loss": _source("losses") * (is_numpy or recipe.architecture.has_gate),
        "The network": network.replace("(...)", _layers(recipe, is_numpy), 1) + _source("muon"),
        "Several networks side by side": _source("members"),
        "Training": _source("training"),
        "The data": _source("data") + _source("augmentation"),
        "The weights": _source("weights"),
        "The check of the exercise": _source("checking") * course.is_exercise,
        "Saving it for MLP Lab. Training does not depend on this.": _source("model_file"),
    }
    constants = _constants(course, stem)
    if not course.is_exercise:
        return _head(course) + assemble(sections, constants)
    constants = {**constants, "EXPECTED": right_sums(assemble(sections, constants, "sums"))}
    return _head(course) + blanked(assemble(sections, constants))


def _source(name: str) -> str:
    return (files(program) / f"{name}.py").read_text(encoding="ascii")


def _head(course: Course) -> str:
    dataset, net = course.recipe.dataset, course.recipe.architecture
    reached = ""
    if course.val_score is not None:
        score = METRICS[course.recipe.metric].show(course.val_score, 2).replace("−", "-")
        reached = (
            f"\nThe run in MLP Lab reached {score} on validation. Yours may differ a little.\n"
        )
    return HEAD.format(
        model=net.model,
        title=dataset.title if dataset in BUILT_IN.values() else f"your {OWN_DATA[dataset.kind]}",
        library="NumPy" if course.uses_numpy else "PyTorch",
        packages="numpy" if course.uses_numpy else "numpy torch",
        reached=reached + EXERCISE * course.is_exercise,
    )


def _constants(course: Course, stem: str) -> Constants:
    recipe, dataset, net = course.recipe, course.recipe.dataset, course.recipe.architecture
    warp, shift = {"none": (0, 0), "light": (LIGHT_WARP, 1), "full": (1.0, 2)}[recipe.augmentation]
    only_adam = recipe.optimiser == "muon" and not net.depth  # Muon is for hidden layers
    bends = (each.torch_module for name, each in ACTIVATIONS.items() if name != "none")
    return {name.upper(): recipe.settings[name] for name in AS_THEY_ARE} | {
        "RATE_CHANGES": dict(course.rate_changes),
        "LAST_STEP": course.last_step,
        "EXERCISE": course.is_exercise,
        "KEEPS_BEST": course.keeps_best,
        "OPTIMISER": "adamw" if only_adam else recipe.optimiser,
        "INIT_BETA": recipe.init_beta if net.batchnorm or net.layernorm else 0,
        "DROPOUT": recipe.dropout if net.depth else 0,
        "CONSTRAINT": net.constraint if net.convex else "",
        "GATE": net.has_gate,
        "WARP": warp if dataset.kind == "ink" else 0,
        "SHIFT": shift if dataset.kind == "photo" else 0,
        "MIRROR": dataset.mirror,
        "SYNTHETIC": recipe.synthetic_blocks,
        "IS_PICTURES": dataset.is_pictures,
        "CLASSES": len(dataset.classes),
        "METRIC": recipe.metric,
        "SCORE": METRICS[recipe.metric].title.replace("²", "^2"),
        "ACTIVATIONS": [re.split(r"[.(]", module)[1] for module in bends],
        "DATA_FILE": data_name(stem),
        "MODEL_FILE": model_name(stem),
    }


def _layers(recipe: Recipe, is_numpy: bool) -> str:
    """The arguments of Sequential, with a line for each block."""
    net, lines = recipe.trained_architecture, []
    for block in blocks_of(net):
        line = ", ".join(filter(None, (_layer(layer, recipe) for layer in block.layers)))
        line = f"Residual({line})," if isinstance(block, Residual) else f"{line},"
        if is_numpy:  # its layers have PyTorch's names, and its GELU is that one
            line = line.replace("nn.", "").replace('approximate="tanh"', "")
        lines += textwrap.wrap(line, 100, initial_indent=" " * 8, subsequent_indent=" " * 17)
    return "\n".join(["(", *lines, "    )"])


def _layer(layer: Layer, recipe: Recipe) -> str:
    if isinstance(layer, Dropout):
        return "nn.Dropout(DROPOUT)" * bool(recipe.dropout)
    if isinstance(layer, SoftClip):
        return "SoftClip()"
    if isinstance(layer, BatchNorm) and layer.momentum != BatchNorm.momentum:
        return layer.torch_module().replace(")", f", momentum={layer.momentum})")
    return layer.torch_module().removeprefix("nn.Identity()")
