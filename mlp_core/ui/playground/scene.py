"""All that the stage shows but the frames: the points, the shape of each network, and words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlp_core.analysis import curve, plane
from mlp_core.data.description import REACH, Split
from mlp_core.data.sources.clouds import CURVES, coordinates, places
from mlp_core.experiments.film import FRAMES, MAX_WEIGHT, Edit
from mlp_core.models.architecture import MAX_DEPTH
from mlp_core.plots.base import GREY, NEGATIVE, POINT_COLOURS, POSITIVE
from mlp_core.training.batches import training_set
from mlp_core.training.recipe import Recipe
from mlp_core.ui.kit.regions import CURVE_COLOUR
from mlp_core.ui.playground import choices, words
from mlp_core.ui.playground.links import Setup
from mlp_core.ui.playground.sending import name_of
from mlp_core.ui.widgets import address

WIDTHS = (*range(1, plane.SHOWN_UNITS + 1), 16, 32, 64)  # what + and − go through
MAX_PAINTED = 1000
FORMAT = {
    "frames": FRAMES,
    "reach": REACH,
    "regionSide": plane.REGION_SIDE,
    "gateSide": plane.GATE_SIDE,
    "surfaceSide": plane.SURFACE_SIDE,
    "unitSide": plane.UNIT_SIDE,
    "curvePlaces": len(curve.ALONG),
    "shownUnits": plane.SHOWN_UNITS,
    "leadSteps": plane.LEAD_STEPS,
    "signColours": [NEGATIVE, POSITIVE],
    "widths": WIDTHS,
    "maxDepth": MAX_DEPTH,
    "maxWeight": MAX_WEIGHT,
    "maxPainted": MAX_PAINTED,
}


def scene(setup: Setup) -> dict[str, Any]:
    cloud, recipes, side = setup.cloud, setup.recipes, choices.side()
    dataset, painting = recipes[0].dataset, cloud.shape == "painted"
    surface = address.get_int("surface", 0, cloud.classes - 1, -1)
    if cloud.is_curve or (painting and words.obstacle(recipes[side])):  # there is none to show
        surface = -1
    frame = address.get_int("frame", 0, FRAMES - 1, -1)
    members = recipes[side].architecture.members
    member = address.get_int("member", 1, members, 0) if members > 1 else 0
    train, validation, test = places(cloud)
    if all(dataset.sizes):
        train = training_set(recipes[0])
    return (
        FORMAT
        | {
            "setup": name_of(recipes),  # with a new one, playing starts again
            "pausedAt": None if frame < 0 else frame,
            "epochs": recipes[0].epochs,
            "inputs": [column.name for column in dataset.columns],
            "classes": dataset.classes,
            "outputs": dataset.classes or [dataset.label_column],
            "colours": [CURVE_COLOUR, GREY] if cloud.is_curve else POINT_COLOURS[: cloud.classes],
            "truth": CURVES[cloud.shape](curve.ALONG).round(2).tolist() if cloud.is_curve else None,
            "train": _rows(train),
            "validation": _rows(validation, 1),
            "aside": [row[:2] for row in _rows(test)] if painting else [],  # or paint would vanish
            "painted": cloud.painted if painting else None,
            "networks": [
                _network(recipe, edits, words.title(recipe, other) if len(recipes) > 1 else "")
                for recipe, other, edits in zip(recipes, recipes[::-1], setup.edits, strict=True)
            ],
            "side": side,
            "surface": None if surface < 0 else surface,
            "member": member or None,
            "caption": words.caption(setup, recipes[side], surface >= 0, member),
        }
    )


def _network(recipe: Recipe, edits: Sequence[Edit], title: str) -> dict[str, Any]:
    net = recipe.architecture
    return {
        "film": name_of(recipe, edits),
        "title": title,
        "hidden": net.hidden,
        "convex": net.convex,
        "members": net.members,
        "part": "Expert" if net.has_gate else "Member",
        "norm": "BatchNorm" * net.batchnorm + "LayerNorm" * net.layernorm,
        "residual": net.residual_layers,
        "edits": [edit.frame for edit in edits],
        "obstacle": words.obstacle(recipe),
    }


def _rows(points: Split, on_a_curve: int = 0) -> list[list[float]]:
    """x, y and the place of the point's colour: its class or, without classes, `on_a_curve`."""
    colours = points.labels if points.inputs.shape[1] > 1 else [on_a_curve] * len(points.labels)
    return np.column_stack([coordinates(points), colours]).round(2).tolist()
