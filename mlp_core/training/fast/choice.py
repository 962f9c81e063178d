"""Whether a recipe takes the readable learner and optimiser, or their quick twins."""

from mlp_core.training.fast.fused import KERNELS, FusedLearner
from mlp_core.training.fast.in_place import IN_PLACE
from mlp_core.training.learners import NumpyLearner, TorchLearner
from mlp_core.training.optimisers import OPTIMISERS, SGD
from mlp_core.training.recipe import Recipe


def quickest_learner(recipe: Recipe) -> type[NumpyLearner] | type[TorchLearner]:
    architecture = recipe.architecture
    if architecture.uses_numpy:
        return NumpyLearner
    has_kernels = architecture.batchnorm and architecture.activation in KERNELS
    can_fuse = recipe.fused_batchnorm and has_kernels and not recipe.dropout
    return FusedLearner if can_fuse else TorchLearner


def quickest_optimiser(recipe: Recipe) -> type[SGD]:
    is_plain = recipe.architecture.uses_numpy or not recipe.fused_batchnorm
    return (OPTIMISERS if is_plain else OPTIMISERS | IN_PLACE)[recipe.optimiser]
