"""Models on disk: safetensors or .npz, neither of which can carry code. See docs/formats.md."""

import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import safetensors.numpy

from mlp_core.data.description import Dataset
from mlp_core.data.kinds import kind_of
from mlp_core.data.sources.shipped import SHIPPED
from mlp_core.errors import LabError
from mlp_core.models.architecture import Architecture
from mlp_core.models.arrays import Weights
from mlp_core.models.model import Card, Model
from mlp_core.models.network import body_of, network_of

FORMAT_VERSION = 4
MAX_FILE_MB = 50  # the largest network takes 46, and its description up to 2
MAX_METADATA_MB = 2  # parsed, JSON can take fifty times its size
MAX_TENSORS = 1000
ZIP_START, ZIP_ENTRY = b"PK\x03\x04", b"PK\x01\x02"

Metadata = dict[str, str]


def tensors_of(model: Model) -> Weights:
    return {**model.weights, "input.mean": model.input_mean, "input.std": model.input_std}


def to_safetensors(model: Model, extra: Weights | None = None, **notes: str) -> bytes:
    """`extra` holds what else a checkpoint needs, such as the optimiser's state."""
    tensors = tensors_of(model) | (extra or {})
    return safetensors.numpy.save(tensors, _metadata(model) | notes | {"crc32": _checksum(tensors)})


def to_npz(model: Model, **notes: str) -> bytes:
    content = io.BytesIO()
    metadata = np.frombuffer(json.dumps(_metadata(model) | notes).encode(), np.uint8)
    np.savez(content, allow_pickle=False, metadata=metadata, **tensors_of(model))
    return content.getvalue()


def read_model(path: Path) -> Model:
    try:
        with path.open("rb") as file:
            return from_bytes(file.read(MAX_FILE_MB * 2**20 + 1))
    except OSError as error:
        raise LabError(f"The model file cannot be read: {error.strerror}.") from error


def from_bytes(content: bytes) -> Model:
    if len(content) > MAX_FILE_MB * 2**20:
        raise LabError(f"The file is larger than {MAX_FILE_MB} MB, which no MLP Lab model is.")
    return assemble(*unpack(content))


def unpack(content: bytes) -> tuple[Weights, Metadata]:
    """Every tensor in a file, and its metadata."""
    if not content:
        raise LabError("The file is empty.")
    try:
        if content.startswith(ZIP_START):
            return _unpack_npz(content)
        tensors, metadata = _unpack_safetensors(content)
    except (LabError, MemoryError):  # too little memory is no sign of damage
        raise
    except Exception as error:  # the parsers of two formats, fed arbitrary bytes
        raise LabError("The file is damaged, or is not a safetensors or .npz model.") from error
    if "format_version" in metadata and metadata.get("crc32") != _checksum(tensors):
        raise LabError("The file is damaged: its weights do not match their checksum.")
    return tensors, metadata


def assemble(tensors: Weights, metadata: Metadata) -> Model:
    """Build a model, believing nothing that the file says until it is checked."""
    if "format_version" not in metadata:
        raise LabError("This file was not exported by MLP Lab: it names no format version.")
    if metadata["format_version"] not in map(str, range(1, FORMAT_VERSION + 1)):
        raise LabError("This model was saved by a newer MLP Lab. Update MLP Lab to open it.")
    try:
        dataset, architecture = _description(metadata)
        card = msgspec.convert({f: json.loads(metadata[f]) for f in Card.__struct_fields__}, Card)
    except (KeyError, TypeError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise LabError(f"The model's description is damaged: {error}.") from error
    if problems := architecture.problems():
        raise LabError(problems[0])
    if (card.metrics.metric == "r2") != architecture.is_regression:
        raise LabError("The model's description is damaged: its metric does not suit its task.")
    weights, body = {}, body_of(architecture).names
    for name, weight in network_of(architecture).arrays().items():
        dtype = architecture.dtype if name in body else np.dtype(np.float64)
        weights[name] = _checked(tensors, name, weight.shape).astype(dtype, order="C")
        if weight.non_negative and (weights[name] < 0).any():
            raise LabError(f"{name} has negative values, which this network cannot have.")
    mean, std = (_checked(tensors, n, (dataset.in_size,)) for n in ("input.mean", "input.std"))
    if (std <= 0).any():
        raise LabError("input.std has values that are not positive.")
    return Model(dataset, architecture, weights, mean, std, card)


def _description(metadata: Metadata) -> tuple[Dataset, Architecture]:
    fields = msgspec.json.decode(metadata["architecture"], type=dict[str, Any])
    if metadata["format_version"] == "1":  # it named one of the two shipped data sets
        dataset = SHIPPED[fields.pop("dataset")]
    else:
        dataset = _ownerless(msgspec.json.decode(metadata["dataset"], type=Dataset))
    has_answers = len(dataset.classes) >= 2 if dataset.task == "classify" else not dataset.classes
    if not has_answers or dataset.shape != kind_of(dataset).shape_of(dataset):
        raise ValueError("its data set's classes or shape make no sense")
    sizes = {"in_size": dataset.in_size, "out_size": dataset.out_size}
    return dataset, msgspec.convert(fields | sizes, Architecture)


def _ownerless(dataset: Dataset) -> Dataset:
    """A file must give nobody the way to another's examples."""
    return msgspec.structs.replace(dataset, owner="")


def _checked(tensors: Weights, name: str, shape: tuple[int, ...]) -> np.ndarray:
    if name not in tensors:
        raise LabError(f"The model lacks the tensor {name}.")
    tensor = tensors[name]
    if tensor.shape != shape:
        raise LabError(f"{name} is shaped {tensor.shape}; this network needs {shape}.")
    if tensor.dtype.kind != "f" or not (np.abs(tensor) <= np.finfo(np.float32).max).all():
        raise LabError(f"{name} holds values that are not finite floating-point numbers.")
    return tensor.astype(np.result_type(tensor, np.float32))


def _unpack_safetensors(content: bytes) -> tuple[Weights, Metadata]:
    """The file is the header's length in eight bytes, the header in JSON, and the tensors."""
    length = int.from_bytes(content[:8], "little")
    if length < len(content):  # otherwise it is not safetensors at all
        _check_metadata_size(length)
    tensors = safetensors.numpy.load(content)
    return tensors, json.loads(content[8 : 8 + length]).get("__metadata__") or {}


def _unpack_npz(content: bytes) -> tuple[Weights, Metadata]:
    if content.count(ZIP_ENTRY) > MAX_TENSORS:  # even listing a million of them takes long
        raise LabError(f"The file holds more than {MAX_TENSORS:,} arrays, which no model does.")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
        if any(name.endswith(".pkl") for name in members):
            raise LabError(
                "A .pth file can run code, so it is never opened. Use safetensors or .npz."
            )
        if "metadata" in members:
            _check_metadata_size(members["metadata"].file_size)
        if sum(member.file_size for member in members.values()) > MAX_FILE_MB * 2**20:
            raise LabError(f"The file unpacks to more than {MAX_FILE_MB} MB.")
        tensors = {name: _read_array(archive, member) for name, member in members.items()}
    if "metadata" not in tensors:
        return tensors, {}
    return tensors, msgspec.json.decode(tensors.pop("metadata").tobytes(), type=Metadata)


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    """Unlike `np.load`, this takes no more memory than the size that the archive lists."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python unpacks the other kinds whole, however little is asked for.
        raise LabError("The file is compressed in a way that NumPy does not write.")
    with archive.open(member) as file:
        array = io.BytesIO(file.read(member.file_size))
    np.lib.format.read_magic(array)
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(array)
    return np.frombuffer(array.read(), dtype).reshape(shape, order="F" if by_column else "C")


def _check_metadata_size(size: int) -> None:
    if size > MAX_METADATA_MB * 2**20:
        raise LabError(f"The model's description is larger than the limit of {MAX_METADATA_MB} MB.")


def _metadata(model: Model) -> Metadata:
    fields = {"dataset": _ownerless(model.dataset), "architecture": model.architecture}
    fields |= msgspec.structs.asdict(model.card)
    encoded = {name: msgspec.json.encode(value).decode() for name, value in fields.items()}
    return {"format_version": str(FORMAT_VERSION), **encoded}


def _checksum(tensors: Weights) -> str:
    crc = 0
    for name in sorted(tensors):
        crc = zlib.crc32(tensors[name].tobytes(), crc)
    return f"{crc:08x}"
