"""Where the reader is in "One step, by hand". All of it is in the address, and none is stored."""

from typing import NamedTuple

from mlp_core.analysis.worked_step import POINTS, Parameter, WorkedStep
from mlp_core.data.description import Split
from mlp_core.experiments.lessons.lesson import ByHand
from mlp_core.models.architecture import Architecture
from mlp_core.models.arrays import Weights

VIEW = "One step, by hand"
LAYERS = {"2": "2", "3": "3", "2-2": "2, then 2", "3-2": "3, then 2"}
RATES = (0.03, 0.1, 0.3, 0.5, 1.0, 3.0)
STARTS = {str(seed): f"random {seed}" for seed in range(1, 7)} | {"zero": "all zero"}
MOST_STEPS = 100

Taken = tuple[int, float]  # a step's point and rate


class Unit(NamedTuple):
    layer: int
    unit: int


class Stage(NamedTuple):
    """So many presses into a step: one a layer forward, one a layer backward, and the update."""

    presses: int
    layers: int

    @property
    def updated(self) -> bool:
        return self.presses > 2 * self.layers

    def has_output(self, layer: int) -> bool:
        return self.presses >= layer

    def has_delta(self, layer: int) -> bool:
        return self.presses > 2 * self.layers - layer


def parse_steps(parts: str) -> list[Taken]:
    """From "3_0.5,7_0.1". What follows a part that makes no sense is left out."""
    known = {f"{point}_{rate:g}": (point, rate) for point in range(POINTS) for rate in RATES}
    taken = []
    for part in parts.split(",")[: MOST_STEPS - 1]:
        if part not in known:
            break
        taken.append(known[part])
    return taken


def steps_text(taken: list[Taken]) -> str:
    return ",".join(f"{point}_{rate:g}" for point, rate in taken)


def after(
    architecture: Architecture, weights: Weights, points: Split, steps: list[Taken]
) -> WorkedStep:
    """The last of these steps, or the first that has blown up."""
    for point, rate in steps:
        label = int(points.labels[point])
        step = WorkedStep(architecture, weights, points.inputs[point], label, rate)
        if step.has_blown_up:
            break
        weights = step.updated
    return step


def pick_text(picked: Parameter | Unit) -> str:
    kind = "unit" if isinstance(picked, Unit) else "bias" if picked.source is None else "weight"
    return "-".join([kind, *(str(part) for part in picked if part is not None)])


def parse_pick(step: WorkedStep, text: str | None) -> Parameter | Unit | None:
    sizes = step.architecture.sizes
    units = [Unit(layer, unit) for layer in range(1, len(sizes)) for unit in range(sizes[layer])]
    known: list[Parameter | Unit] = [*units, *(p for unit in units for p in step.parameters(*unit))]
    return next((each for each in known if pick_text(each) == text), None)


def link_to(asked: ByHand) -> dict[str, str]:
    return {
        "view": VIEW,
        "hand_activation": asked.activation,
        "hand_layers": "2-2" if asked.deep else "2",
        "hand_start": "zero" if asked.zero else "1",
    }
