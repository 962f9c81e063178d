"""The trained network, in the format of docs/formats.md."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from mlp_core.exports.script.program.data import Data
from mlp_core.exports.script.program.settings import CLASSES, METRIC, MODEL_FILE, WHITENING
from mlp_core.exports.script.program.weights import layers_in

ACTIVATIONS = ["Tanh"]


def outline(net: Any) -> list[Any]:
    """The layers' names, with those of a residual block in a list of their own."""
    names = [outline(x) if type(x).__name__ == "Residual" else type(x).__name__ for x in net]
    return [name for name in names if name not in ("Dropout", "Identity")]


def architecture_of(net: Any) -> dict[str, Any] | None:
    """In MLP Lab's terms, where all hidden layers are of one kind. None for any other network."""
    layers, residual = layers_in(net), any(isinstance(part, list) for part in outline(net))
    *widths, _ = (len(x.weight) for x in layers if type(x).__name__ == "Linear")
    norm = [name for name in outline(layers) if name in ("BatchNorm1d", "LayerNorm")][:1]
    bend = [name for name in outline(layers) if name in ACTIVATIONS][:1]
    soft_clip = outline(net)[0] == "SoftClip"
    block, expected = ["Linear", *norm, *bend], list[Any](["SoftClip"] * soft_clip)
    for before, width in zip([0, *widths], widths, strict=False):
        expected += [block] if residual and before == width else block
    if CLASSES:
        expected += ["Linear"] if widths else ["Linear", *bend]
    else:
        expected += ["Linear"]
    is_usual = all(getattr(x, "alpha", 1) == 1 and getattr(x, "eps", 1e-5) == 1e-5 for x in layers)
    if outline(net) != expected or not is_usual:
        return None
    found = {"depth": len(widths), "width": max(widths, default=1), "residual": residual}
    found |= {"batchnorm": norm == ["BatchNorm1d"], "layernorm": norm == ["LayerNorm"]}
    found |= {"soft_clip": soft_clip}
    uneven = "-".join(map(str, widths)) if len(set(widths)) > 1 else ""
    return found | {"widths": uneven, "activation": bend[0].lower() if bend else "none"}


def save(net: Any, weights: Data, data: Data, val: float, test: float) -> None:
    """Write a file that MLP Lab opens, also after you have added a layer."""
    if not (architecture := architecture_of(net)):
        print(f"Not saved: MLP Lab cannot express {outline(net)}. Its hidden layers are")
        print(f"all alike: Linear, perhaps BatchNorm1d or LayerNorm, and one of {ACTIVATIONS}.")
        return
    matrices = {name: w for name, w in weights.items() if name.endswith("weight")}
    arrays = {n.replace("weight", "bias"): 0 * w[..., 0] for n, w in matrices.items()} | weights
    arrays |= {"input.mean": data["mean"], "input.std": data["std"]}
    if WHITENING:
        arrays["linear1.weight"] = weights["linear1.weight"] @ data["whitening"].T
    if not CLASSES:
        arrays |= {"output.mean": data["y_mean"], "output.std": data["y_std"]}
    about = json.loads(data["about"].tobytes())
    about["architecture"] = json.dumps(json.loads(about["architecture"]) | architecture)
    if METRIC == "accuracy":
        scores = {"val_accuracy": val, "test_accuracy": test}
    else:
        scores = {"val_score": val, "test_score": test}
    about["metrics"] = json.dumps(json.loads(about["metrics"]) | scores)
    about["crc32"] = f"{zlib.crc32(b''.join(arrays[n].tobytes() for n in sorted(arrays))):08x}"
    arrays["metadata"] = np.frombuffer(json.dumps(about).encode(), np.uint8)
    np.savez(Path(__file__).with_name(MODEL_FILE), **arrays)  # type: ignore[arg-type]
    print(f"Saved {MODEL_FILE!a}, which you can upload on the Runs page of MLP Lab.")
