"""A data set as a value: what there is to know about it without loading it."""

import math
from typing import Annotated, Literal, NamedTuple, get_args

import msgspec
import numpy as np
from msgspec import Meta

KindName = Literal["ink", "photo", "features", "table", "points"]  # in data/kinds and ui/inputs
Inputs = Literal["pixels", "features"]  # what a network is given of a photo
Side = Literal[0, 32, 128]
TaskName = Literal["classify", "regress"]
CurveName = Literal["wave", "steps", "bump"]
Part = Literal["train", "validation", "test"]

PARTS: tuple[Part, ...] = get_args(Part)
MAX_CLASSES = 100
MAX_IN_SIZE = 4096
MAX_LABEL_LENGTH = 60
PHOTO_SHAPE, FEATURES_SHAPE = (32, 32, 3), (4032,)  # the two inputs that a photo can become
PHOTO_SIDE: Side = 128  # of a stored photo: the extractor needs more pixels than an MLP
MAX_PHOTOS = 6400  # that are stored at that size, and that features are computed for

REACH = 6  # so that sin x turns about twice across the plane

Place = Annotated[float, Meta(ge=-REACH, le=REACH)]
Count = Annotated[int, Meta(ge=0, le=10**7)]


class Split(NamedTuple):
    inputs: np.ndarray  # (N, *shape): uint8 pixels, or a table's numbers
    labels: np.ndarray  # (N,): int64 places in the classes, or a regression's float64 amounts

    def take(self, index: slice | np.ndarray) -> "Split":
        return Split(self.inputs[index], self.labels[index])


class Column(msgspec.Struct, frozen=True):
    """A column of a table. Without categories it holds numbers."""

    name: str
    categories: tuple[str, ...] = ()
    usual: float = 0.0  # fills a gap: the training median, or the commonest category's place

    # How its numbers were read at import, and so are read for its models.
    unit: str | None = None  # None in formats that did not keep it: then any unit is taken
    decimal_comma: bool = False  # 1.234 is over a thousand
    gaps: tuple[float | str, ...] = ()  # what else stands for a gap, such as -999 or "refused"
    offset: float = 0.0  # is subtracted, where float32 could not tell the numbers apart


class Cloud(msgspec.Struct, frozen=True, kw_only=True):
    """Points in the square from −REACH to REACH, as the recipe that makes them."""

    shape: Literal["circle", "xor", "spiral", "moons", "blobs", "rare-class", "painted"] | CurveName
    classes: Annotated[int, Meta(ge=2, le=4)] = 2
    count: Annotated[int, Meta(ge=20, le=5000)] = 600
    noise: Annotated[float, Meta(ge=0, le=1)] = 0.1
    train_share: Annotated[float, Meta(ge=0.05, le=0.9)] = (
        0.5  # the rest: half validation, half test
    )
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    features: tuple[Literal["x2", "y2", "xy", "sinx", "siny"], ...] = ()  # beside x and y
    painted: Annotated[
        tuple[tuple[Place, Place, Annotated[int, Meta(ge=0, le=3)]], ...], Meta(max_length=1000)
    ] = ()  # x, y, class

    @property
    def is_curve(self) -> bool:
        """Whether y is to be predicted from x. Otherwise a class is, from both."""
        return self.shape in get_args(CurveName)


class Dataset(msgspec.Struct, frozen=True, kw_only=True, cache_hash=True):
    name: str  # in addresses and commands
    title: str
    kind: KindName
    shape: Annotated[tuple[Annotated[int, Meta(ge=1, le=MAX_IN_SIZE)], ...], Meta(max_length=3)]
    classes: Annotated[tuple[str, ...], Meta(max_length=MAX_CLASSES)]
    sizes: tuple[Count, Count, Count] = (0, 0, 0)  # training, validation, test
    fingerprint: Annotated[str, Meta(pattern=r"^[0-9a-f]{0,64}\Z")] = ""  # of content and splits
    owner: str = ""  # whose shelf holds it. Never in a model file, which can change hands

    centred: bool = True  # ink: writing is cropped, fitted and centred, like MNIST's
    synthetic_digits: bool = False  # ink: full augmentation mixes labelled digits in
    mirror: bool = False  # photo: a mirrored picture keeps its class
    photo_side: Side = 0  # whole photos are stored at this size. With 0, their middle is, at 32
    columns: tuple[Column, ...] = ()  # table, and the features of points
    label_column: str = ""  # table: the column that the labels came from
    cloud: Cloud | None = None  # points
    task: TaskName = "classify"  # a regression has no classes
    label_unit: str = ""  # of a regression's amounts, such as kg or $

    @property
    def in_size(self) -> int:
        return math.prod(self.shape)

    @property
    def out_size(self) -> int:
        return 1 if self.task == "regress" else len(self.classes)

    @property
    def train_size(self) -> int:
        return self.sizes[0]

    @property
    def is_pictures(self) -> bool:
        return len(self.shape) > 1

    @property
    def stored_shape(self) -> tuple[int, ...]:
        """Of a picture in a collection."""
        return (self.photo_side, self.photo_side, 3) if self.photo_side else self.on_pixels.shape

    @property
    def can_have_features(self) -> bool:
        return self.on_pixels.kind == "photo" and sum(self.sizes) <= MAX_PHOTOS

    @property
    def suits_features(self) -> bool:
        """Whether they are what a network gets, unless it is told otherwise."""
        return self.photo_side == PHOTO_SIDE

    @property
    def inputs(self) -> Inputs:
        return "features" if self.kind == "features" else "pixels"

    @property
    def on_pixels(self) -> "Dataset":
        """The data set as it is stored and listed."""
        return self.with_inputs("pixels")

    def with_inputs(self, inputs: Inputs) -> "Dataset":
        """The same examples and split. Only photos have two kinds of inputs."""
        if inputs == self.inputs or self.kind not in ("photo", "features"):
            return self
        if inputs == "features":
            return msgspec.structs.replace(self, kind="features", shape=FEATURES_SHAPE)
        return msgspec.structs.replace(self, kind="photo", shape=PHOTO_SHAPE)

    @property
    def is_digits(self) -> bool:
        writing = self.kind == "ink" and self.centred
        return writing and bool(self.classes) and set(self.classes) <= set("0123456789")

    @property
    def noun(self) -> str:
        """What one example is called."""
        return "image" if self.on_pixels.is_pictures else "point" if self.cloud else "row"

    @property
    def scale(self) -> int:
        """Inputs are divided by this before they are standardised."""
        return 255 if self.is_pictures else 1

    def reads_like(self, other: "Dataset") -> bool:
        """Whether an input that was prepared for the one suits a model of the other."""

        def form(d: Dataset) -> object:
            columns = [(c.name, c.categories, c.offset) for c in d.columns]
            return d.kind, d.shape, d.centred, d.photo_side, columns

        return form(self) == form(other)
