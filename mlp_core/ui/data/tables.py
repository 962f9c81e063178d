"""A data set from a user's table."""

from mlp_core.data.collection import Collection
from mlp_core.data.description import Dataset


def new_table() -> None:
    raise NotImplementedError


def show_table(dataset: Dataset, collection: Collection) -> None:
    raise NotImplementedError
