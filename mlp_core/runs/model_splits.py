"""The examples that a model trained on, and those that it did not, as far as its card says."""

from mlp_core.data.description import Part, Split
from mlp_core.data.folds import FOLDS, load_fold, suits_folds
from mlp_core.models.model import Model


def split_of(model: Model, part: Part) -> Split:
    """A model of a later fold trained on the data set's validation split, and has its own."""
    dataset, recipe = model.dataset, model.card.recipe  # a file's card may say anything
    fold, size = recipe.get("fold"), recipe.get("train_size")
    is_later = isinstance(fold, int) and 1 < fold <= FOLDS and suits_folds(dataset)
    whole = load_fold(dataset, part, recipe["fold"] if is_later else 1)
    is_cut = part == "train" and isinstance(size, int) and size > 0
    return whole.take(slice(size)) if is_cut else whole
