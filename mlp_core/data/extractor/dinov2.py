"""DINOv2-small (Oquab et al., arXiv 2304.07193), a vision transformer. Exports hand this out."""

import numpy as np
from PIL import Image

GRID, PATCH, HEADS = 12, 14, 6  # it sees 12 x 12 patches of 14 x 14 pixels
PIXEL_MEAN, PIXEL_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
# Three soft bands across the patches. Rows of them times columns of them make nine regions.
BANDS = np.exp(-50 * ((np.arange(GRID) + 0.5) / GRID - np.array([[0.25], [0.5], [0.75]])) ** 2)
REGIONS = (np.kron(BANDS, BANDS) / np.kron(BANDS, BANDS).sum(1, keepdims=True)).astype(np.float32)
COLOURS = 8  # a side of the thumbnail


def extract(net: dict[str, np.ndarray], photo: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A photo's features, and how much attention each patch was paid in the last block.

    They are what it shows (384), its shape in nine regions (9 x 384) and its colours (8 x 8 x 3).
    """

    def linear(x: np.ndarray, name: str) -> np.ndarray:
        return x @ net[f"{name}.weight"].reshape(-1, x.shape[1]).T + net[f"{name}.bias"]

    def norm(x: np.ndarray, name: str) -> np.ndarray:
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-6)
        return x * net[f"{name}.weight"] + net[f"{name}.bias"]

    picture = Image.fromarray(photo)
    pixels = np.asarray(picture.resize((GRID * PATCH, GRID * PATCH))) / 255
    pixels = ((pixels - PIXEL_MEAN) / PIXEL_STD).astype(np.float32)
    patches = pixels.reshape(GRID, PATCH, GRID, PATCH, 3).transpose(0, 2, 4, 1, 3)
    x = linear(patches.reshape(GRID * GRID, -1), "embeddings.patch_embeddings.projection")
    x = np.vstack([net["embeddings.cls_token"][0], x]) + positions(net)
    for number in range(12):
        block = f"encoder.layer.{number}"
        h = norm(x, f"{block}.norm1")
        query, key, value = (
            linear(h, f"{block}.attention.attention.{part}").reshape(len(x), HEADS, -1)
            for part in ("query", "key", "value")
        )
        scores = query.transpose(1, 0, 2) @ key.transpose(1, 2, 0) / key.shape[2] ** 0.5
        attention = np.exp(scores - scores.max(2, keepdims=True))
        attention /= attention.sum(2, keepdims=True)
        h = (attention @ value.transpose(1, 0, 2)).transpose(1, 0, 2).reshape(x.shape)
        x += linear(h, f"{block}.attention.output.dense") * net[f"{block}.layer_scale1.lambda1"]
        h = linear(norm(x, f"{block}.norm2"), f"{block}.mlp.fc1")
        h *= 0.5 + 0.5 * np.tanh(h * (0.7978846 + 0.0356774 * h * h))  # GELU
        x += linear(h, f"{block}.mlp.fc2") * net[f"{block}.layer_scale2.lambda1"]
        if number == 8:  # later blocks know more of what a thing is, and less of its pose
            parts = norm(x[1:], "layernorm")
    what, shape = norm(x[:1], "layernorm"), REGIONS @ (parts - parts.mean(0))
    colours = np.asarray(picture.resize((COLOURS, COLOURS)), np.float32) / 255
    return np.concatenate([what, shape, colours], axis=None), attention[:, 0, 1:].mean(0)


def positions(net: dict[str, np.ndarray]) -> np.ndarray:
    """They were learned for 37 x 37 patches. This is PyTorch's bicubic scaling, as a matrix."""
    learned = net["embeddings.position_embeddings"][0]
    d = np.abs((np.arange(GRID)[:, None] + 0.5) * 37 / GRID - 0.5 - np.arange(37))
    cubic = np.where(d < 1, (1.25 * d - 2.25) * d * d + 1, -0.75 * (d - 1) * (d - 2) ** 2) * (d < 2)
    return np.vstack([learned[:1], np.kron(cubic, cubic).astype(np.float32) @ learned[1:]])
