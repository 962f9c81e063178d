"""A data set from a user's pictures."""

from mlp_core.data.description import Dataset


def new_pictures() -> None:
    raise NotImplementedError


def add_files(dataset: Dataset) -> None:
    raise NotImplementedError
