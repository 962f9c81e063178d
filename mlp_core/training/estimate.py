"""What a run will cost, before it starts: counted operations times this machine's speed.

The constants were fitted to real runs on a CPU. benchmarks/estimates.py checks them.
"""

import math
import timeit
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy._core._multiarray_umath import __cpu_features__
from threadpoolctl import threadpool_limits

from mlp_core.models.model import ROWS_AT_ONCE
from mlp_core.training.optimisers import NEWTON_SCHULZ_STEPS
from mlp_core.training.recipe import OptimiserName, Recipe

# A pass reads and writes an array once.
OPTIMISER_PASSES: dict[OptimiserName, int] = {"sgd": 6, "momentum": 9, "adamw": 22, "muon": 22}
INPUT_PASSES, AUGMENT_PASSES, UNIT_PASSES = 12, 40, 20
CALLS_A_STEP, CALLS_A_LAYER = 500, 150
BFLOAT16_GAIN = 2.5  # in a product, on a CPU that has it
WHOLE_RUN = 1.6  # times its operations at their quickest: cold caches, statistics and checkpoints
WEIGHT_COPIES: dict[OptimiserName, int] = {"sgd": 9, "momentum": 12, "adamw": 15, "muon": 15}
UNIT_COPIES = 4
PROGRAM_MEGABYTES = 350  # Python and PyTorch


class Estimate(NamedTuple):
    seconds: float  # on one free core
    megabytes: float  # the most that the training process holds


class Speed(NamedTuple):
    """Seconds for each of the three things that training spends its time on."""

    product: float  # one multiplication and addition in a product of matrices
    element: float  # one number in a pass
    call: float  # starting an operation, however small


USUAL_CORE = Speed(product=1.6e-11, element=4e-11, call=2.3e-7)


def usual_seconds(recipe: Recipe) -> float:
    """The same at every call, for choices that must not depend on the moment's load."""
    return WHOLE_RUN * _seconds(recipe, USUAL_CORE)


def estimate(recipe: Recipe) -> Estimate:
    """Right to within a factor of about two. It imports no PyTorch, and takes microseconds."""
    return Estimate(WHOLE_RUN * _seconds(recipe, machine_speed()), _megabytes(recipe))


@cache
def machine_speed() -> Speed:
    """Measured once, in some hundredths of a second."""
    square, long, short = (np.ones(shape, np.float32) for shape in ((256, 256), 2**19, 4))
    other = square.copy()
    with threadpool_limits(1):
        product = _quickest(lambda: square @ other) / len(square) ** 3
    element = _quickest(lambda: np.negative(long, out=long)) / len(long)
    return Speed(product, element, _quickest(lambda: short + short, number=200))


def _quickest(work: Callable[[], object], number: int = 1) -> float:
    """The best of several tries is the one that no other program interrupted."""
    return min(timeit.repeat(work, number=number, repeat=15)) / number


def _seconds(recipe: Recipe, speed: Speed) -> float:
    architecture = recipe.trained_architecture
    matrices = list(pairwise(architecture.sizes))
    members, weights = architecture.members, architecture.parameter_count
    units = members * sum(architecture.sizes[1:])
    in_size, product = recipe.dataset.in_size, speed.product
    if recipe.bfloat16 and __cpu_features__.get("AVX512BF16") and not architecture.uses_numpy:
        product /= BFLOAT16_GAIN
    products = weights + in_size * recipe.whitening
    passes = (in_size * INPUT_PASSES + units * UNIT_PASSES) * speed.element
    forward = products * speed.product + passes / 2  # validation is never in 16 bits
    # Going back takes two products a layer, but the input needs no gradient.
    example = (products + 2 * weights - members * math.prod(matrices[0])) * product + passes
    if recipe.augmentation != "none":
        example += in_size * AUGMENT_PASSES * speed.element
    step = recipe.batch_size * example
    step += weights * OPTIMISER_PASSES[recipe.optimiser] * speed.element
    if recipe.optimiser == "muon":
        each = members * sum(min(m) ** 2 * (2 * max(m) + min(m)) for m in matrices[:-1])
        step += NEWTON_SCHULZ_STEPS * each * product
    if architecture.uses_numpy:  # in float64
        step, forward = 2 * step, 2 * forward
    step += (CALLS_A_STEP + CALLS_A_LAYER * len(matrices)) * speed.call
    _, validation, test = recipe.dataset.sizes
    return recipe.total_steps * step + (recipe.epochs * validation + test) * forward


def _megabytes(recipe: Recipe) -> float:
    architecture, dataset = recipe.architecture, recipe.dataset
    numbers = WEIGHT_COPIES[recipe.optimiser] * architecture.parameter_count
    units = architecture.members * sum(architecture.sizes[1:]) + architecture.in_size
    numbers += UNIT_COPIES * max(recipe.batch_size, ROWS_AT_ONCE) * units
    examples = sum(dataset.sizes) * dataset.in_size * (1 if dataset.is_pictures else 4)
    return PROGRAM_MEGABYTES + (numbers * architecture.dtype.itemsize + examples) / 1e6
