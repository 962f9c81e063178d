"""The program's text. The templates leave out whatever a recipe does not use.

No text of a user's goes into it but the file's name, as a literal: names are in the data file.
"""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from mlp_core.data.datasets import BUILT_IN
from mlp_core.data.kinds import ink
from mlp_core.data.kinds.ink import warp
from mlp_core.exports.script.course import Course
from mlp_core.exports.script.data_file import data_name, uses_synthetic_digits
from mlp_core.models import convex
from mlp_core.models.activations import ACTIVATIONS
from mlp_core.models.architecture import Architecture
from mlp_core.models.layers import batchnorm
from mlp_core.models.layers.layer import Layer
from mlp_core.models.layers.linear import Linear
from mlp_core.models.network import blocks_of
from mlp_core.training import batches, optimisers

OWN_DATA = {"ink": "writing", "photo": "photos", "table": "table", "points": "points"}
SLOPES = {
    "tanh": "1 - a**2",
    "relu": "a > 0",
    "elu": "np.minimum(a + 1, 1)",
    "sigmoid": "a * (1 - a)",
    "none": "1",
}
TORCH_BETAS = (0.9, 0.999)  # Adam's defaults, which the program need not repeat


def training_script(course: Course, stem: str = "train") -> str:
    """In ASCII, which every editor and console on Windows reads alike."""
    recipe, dataset, net = course.recipe, course.recipe.dataset, course.recipe.trained_architecture
    dropout, betas = bool(recipe.dropout and net.depth), (optimisers.BETA_1, optimisers.BETA_2)
    augments = recipe.augmentation != "none" and dataset.is_pictures
    only_adam = recipe.optimiser == "muon" and not net.depth  # Muon is for hidden layers
    text = (
        _templates()
        .get_template("train.py.jinja")
        .render(
            course=course,
            r=recipe,
            net=net,
            numpy=net.uses_numpy,
            title=dataset.title
            if dataset in BUILT_IN.values()
            else f"your {OWN_DATA[dataset.kind]}",
            stem=stem,
            data_name=data_name(stem),
            activation=ACTIVATIONS[net.activation],
            torch_blocks=_torch_blocks(net, dropout),
            slope={
                "tanh": "1 - a**2",
                "relu": "a > 0",
                "elu": "np.minimum(a + 1, 1)",
                "sigmoid": "a * (1 - a)",
                "none": "1",
            }.get(net.activation),
            dropout=dropout,
            augmentation=augments and dataset.kind,
            synthetic=uses_synthetic_digits(recipe),
            optimiser="adamw" if only_adam else recipe.optimiser,
            betas=f", betas={betas}" * (betas != TORCH_BETAS),
        )
    )
    return re.sub(r"\n{4,}", "\n\n\n", text)


def _torch_blocks(net: Architecture, dropout: bool) -> list[list[str]]:
    def code(layer: Layer) -> str:
        if isinstance(layer, Linear) and not layer.learns_bias:
            return layer.torch_module().replace(")", ", bias=False)")
        return layer.torch_module().replace("nn.BatchNorm1d", "BatchNorm")

    return [
        [*filter(None, map(code, block.layers)), *["Dropout()"] * (dropout and number <= net.depth)]
        for number, block in enumerate(blocks_of(net), start=1)
    ]


@cache
def _templates() -> Environment:
    """They take their constants from the modules that the trainer uses."""
    templates = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    modules = batches, convex, ink, batchnorm, optimisers, warp
    templates.globals |= {module.__name__.rpartition(".")[2]: module for module in modules}
    templates.filters["literal"] = _literal
    return templates


def _literal(text: str) -> str:
    """In double quotes, like the program's other strings."""
    return '"' + ascii(text)[1:-1].replace('"', r"\"") + '"'
