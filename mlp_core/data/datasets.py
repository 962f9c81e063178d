"""From a data set's description to its training, validation and test splits."""

import threading
from contextlib import nullcontext
from functools import cache, lru_cache
from typing import Literal

import numpy as np

from mlp_core.caching import Cache
from mlp_core.data.description import PARTS, Dataset, Part, Split
from mlp_core.data.extractor import weights
from mlp_core.data.extractor.cache import FeatureCache
from mlp_core.data.kinds import kind_of
from mlp_core.data.shelf import Shelf
from mlp_core.data.sources import cifar, clouds
from mlp_core.data.sources.shapes import SHAPES, draw_all
from mlp_core.data.sources.shipped import CIFAR10, MNIST, SHIPPED, is_shipped, load_mnist
from mlp_core.errors import LabError
from mlp_core.paths import home

BUILT_IN = SHIPPED | clouds.STANDARD | {SHAPES.name: SHAPES}  # by name

_loading = threading.Lock()  # visitors who arrive together share one copy
_large = Cache(megabytes=700)  # two of the largest, or a whole class's small ones


def is_available(dataset: Dataset) -> bool:
    """Whether all of the data set is here, and undamaged. Features need the extractor too."""
    if dataset.kind == "features":
        return is_available(dataset.on_pixels) and weights.is_here()
    if dataset == CIFAR10:
        return cifar.find_files() is not None
    if dataset.cloud:
        return dataset == clouds.dataset_of(dataset.cloud)
    return dataset in (MNIST, SHAPES) or bool(dataset.owner and Shelf(dataset.owner).has(dataset))


def can_be_downloaded(dataset: Dataset) -> bool:
    return dataset == CIFAR10


def require(dataset: Dataset) -> None:
    if is_available(dataset):
        return
    if is_available(dataset.on_pixels):
        raise weights.Missing
    if dataset == CIFAR10:
        raise LabError(
            f"{cifar.damage() or 'CIFAR-10 is not on this computer yet.'} {cifar.HOW_TO_GET}"
        )
    raise LabError(
        f"The {dataset.noun}s of {dataset.title} are not here: they were deleted, or the model "
        "came from elsewhere. Its models still predict."
    )


def load_split(dataset: Dataset, part: Part) -> Split:
    """One split, loaded once and shared: do not write to it."""
    if not is_shipped(dataset):
        require(dataset)
        with nullcontext() if dataset.cloud or dataset.kind == "features" else _loading:
            return _unshipped(dataset)[PARTS.index(part)]
    with _loading:
        whole = _published(dataset, "test" if part == "test" else "train")
    size = dataset.train_size
    rows = {"train": slice(size), "validation": slice(size, None), "test": slice(None)}
    return whole.take(rows[part])


def examples(dataset: Dataset) -> Split:
    """Test examples to look at: all of them, or the twenty CIFAR-10 samples that ship."""
    if dataset == CIFAR10 and not is_available(dataset):
        return cifar.samples()
    return load_split(dataset, "test")


def stored_photos(dataset: Dataset, part: Part) -> np.ndarray:
    """One split of a set that can have features, at the size at which they are stored."""
    return _parts(dataset, _photos(dataset.on_pixels))[PARTS.index(part)].inputs


def feature_cache(dataset: Dataset) -> FeatureCache:
    """`load_split` would fill it in one go. This way it can be done bit by bit."""
    require(dataset)
    photos = _photos(dataset.on_pixels).inputs
    own = Shelf(dataset.owner).features_file(dataset)
    return FeatureCache(own if dataset.owner else home() / "cache" / own.name, photos)


@lru_cache(maxsize=32)
def input_statistics(dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The mean and deviation that each input column is standardised with, after / scale."""
    return kind_of(dataset).statistics(dataset, load_split(dataset, "train").inputs)


@lru_cache(maxsize=32)
def label_statistics(dataset: Dataset) -> tuple[float, float]:
    """The mean and deviation of a regression's training labels."""
    labels = load_split(dataset, "train").labels
    return float(labels.mean()), float(labels.std()) or 1.0


@cache
def _published(dataset: Dataset, part: Literal["train", "test"]) -> Split:
    return cifar.load(part) if dataset == CIFAR10 else load_mnist(part)


@_large
def _unshipped(dataset: Dataset) -> list[Split]:
    if dataset.cloud:
        encode = kind_of(dataset).encode
        return [Split(encode(dataset, xy), labels) for xy, labels in clouds.places(dataset.cloud)]
    if dataset.kind == "features":
        cache = feature_cache(dataset)
        return _parts(dataset, Split(cache.read(), _photos(dataset.on_pixels).labels))
    stored, labels = _dealt(dataset)
    return _parts(dataset, Split(kind_of(dataset).encode(dataset, stored), labels))


def _dealt(dataset: Dataset) -> Split:
    return draw_all() if dataset == SHAPES else Shelf(dataset.owner).dealt(dataset)


_photos = _large(_dealt)


def _parts(dataset: Dataset, whole: Split) -> list[Split]:
    ends = np.cumsum(dataset.sizes).tolist()
    return [whole.take(slice(start, end)) for start, end in zip([0, *ends], ends, strict=False)]
