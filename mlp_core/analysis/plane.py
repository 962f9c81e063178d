"""What a network on points computes all over the plane, in few enough bytes to send many times."""

from dataclasses import replace
from functools import lru_cache

import msgspec
import numpy as np
from msgspec.structs import replace as changed

from mlp_core.data.description import REACH, Dataset
from mlp_core.data.kinds.points import encode
from mlp_core.models.layers.layer import Pass
from mlp_core.models.layers.linear import Linear
from mlp_core.models.model import Model
from mlp_core.models.tasks import softmax

# Places along a side of the plane. The coarser grids are part of the finest: one pass serves all.
REGION_SIDE, GATE_SIDE, SURFACE_SIDE, UNIT_SIDE = 61, 31, 21, 16
SHOWN_UNITS = 8  # of a wider layer, the first so many
# A lead is sent as LEAD_STEPS · arsinh(lead / unit), which is finest near a border.
LEAD_STEPS = 20
LONGEST_LEAD = np.sinh(127 / LEAD_STEPS)  # in units


class Picture(msgspec.Struct, frozen=True):
    """Each map lists its rows from the top of the plane down."""

    leads: bytes  # int8, a map a class: its logit less the best other. Of two, the first's only
    lead_unit: float
    surfaces: bytes  # uint8, a map a class: its logit, from the lowest of `spans` to the highest
    spans: list[tuple[float, float]]
    # What is inside one network.
    units: bytes = b""  # int8, a map for each input, shown unit and class: 127 stands for 1
    weights: list[list[list[float]]] = []  # by layer and shown unit: its weights, then its bias
    # What is inside several.
    members: list["Picture"] = []
    gate: bytes = b""  # int16, a map an expert: positive where its share is the largest


@lru_cache(maxsize=32)
def grid(dataset: Dataset) -> np.ndarray:
    """The network's inputs at every place of the finest grid."""
    along = np.linspace(-REACH, REACH, REGION_SIDE)
    x, y = np.meshgrid(along, along[::-1])
    return encode(dataset, np.stack([x.ravel(), y.ravel()], axis=1))


@np.errstate(all="ignore")  # a network that is about to diverge overflows
def picture(model: Model) -> Picture:
    quick = replace(model, weights={n: w.astype(np.float32) for n, w in model.weights.items()})
    inputs = quick.standardise(grid(model.dataset))
    logits = quick.network(p := Pass(quick.weights), inputs)
    logits = np.nan_to_num(logits.astype(np.float64), posinf=1e38, neginf=-1e38)
    whole, net = _outside(logits), model.architecture
    if net.has_gate:
        lead = _maps(leads(p.outputs["gate"]), GATE_SIDE)
        whole = changed(whole, gate=_bytes(30_000 * lead / np.abs(lead).max(), np.int16))
    if net.members > 1:
        return changed(whole, members=[picture(model.member(k)) for k in range(net.members)])
    hidden = [p.outputs[block.name][:, :SHOWN_UNITS] for block in model.blocks[:-1]]
    units = np.concatenate([_maps(values, UNIT_SIDE) for values in (inputs, *hidden)])
    units /= np.abs(units).max(axis=1, keepdims=True).clip(min=1)  # a weak unit stays pale
    units = np.concatenate([units, softmax(_maps(logits, UNIT_SIDE).T).T])
    return changed(whole, units=_bytes(127 * units, np.int8), weights=shown_weights(model))


def _outside(logits: np.ndarray) -> Picture:
    lead = leads(logits).T if logits.shape[1] > 2 else logits[:, :1] - logits[:, 1:]
    unit = min(1.0, float(np.abs(lead).max() / LONGEST_LEAD)) or 1.0
    surfaces = _maps(logits, SURFACE_SIDE)
    low, high = surfaces.min(axis=1, keepdims=True), surfaces.max(axis=1, keepdims=True)
    return Picture(
        leads=_bytes(LEAD_STEPS * np.arcsinh(lead / unit), np.int8),
        lead_unit=unit,
        surfaces=_bytes(255 * (surfaces - low) / (high - low), np.uint8),
        spans=list(zip(low.ravel().tolist(), high.ravel().tolist(), strict=True)),
    )


def shown_weights(model: Model) -> list[list[list[float]]]:
    return [_weights(*layer.own(model.weights)) for layer in model.network.all(Linear)]


def leads(logits: np.ndarray) -> np.ndarray:
    """Each logit less the largest other one: positive in the class's region, 0 on its border."""
    columns = list(logits.T)
    rivals = [np.maximum.reduce(columns[:c] + columns[c + 1 :]) for c in range(len(columns))]
    return logits - np.stack(rivals, axis=1)


def _maps(values: np.ndarray, side: int) -> np.ndarray:
    """From (places of the finest grid, units) to (units, side²)."""
    every = (REGION_SIDE - 1) // (side - 1)
    return values.reshape(REGION_SIDE, REGION_SIDE, -1)[::every, ::every].reshape(side**2, -1).T


def _bytes(values: np.ndarray, kind: type[np.integer]) -> bytes:
    most = np.iinfo(kind).max
    return np.nan_to_num(values).round().clip(-most, most).astype(kind).tobytes()


def _weights(weight: np.ndarray, bias: np.ndarray) -> list[list[float]]:
    rows = np.column_stack([weight[:, :SHOWN_UNITS], bias])[:SHOWN_UNITS]
    return np.nan_to_num(rows.astype(np.float64).round(4)).tolist()
