"""MobileNetV3-small, which is near Teachable Machine's extractor: what ours is measured beside."""

from functools import cache

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from PIL import Image, ImageOps
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from mlp_core.data.extractor.dinov2 import PIXEL_MEAN, PIXEL_STD

REPOSITORY = "timm/mobilenetv3_small_100.lamb_in1k"
REVISION = "76b303ec28c466e9df37f4745dfb7aef20ab87ae"
STAGES = [(1, 2), (2, 2), (3, 2), (2, 1), (3, 2)]  # the blocks of each, and its first one's stride


@cache
def weights() -> dict[str, Tensor]:
    return load_file(hf_hub_download(REPOSITORY, "model.safetensors", revision=REVISION))


def convolve(x: Tensor, name: str, norm: str = "", stride: int = 1) -> Tensor:
    w, kernel = weights(), weights()[f"{name}.weight"]
    padding, groups = kernel.shape[2] // 2, x.shape[1] // kernel.shape[1]
    x = functional.conv2d(x, kernel, w.get(f"{name}.bias"), stride, padding, groups=groups)
    parts = "running_mean", "running_var", "weight", "bias"
    mean, variance, gamma, beta = (w.get(f"{norm}.{part}") for part in parts)
    return functional.batch_norm(x, mean, variance, gamma, beta) if norm else x


def block(x: Tensor, stage: int, number: int, stride: int) -> Tensor:
    name, bend = f"blocks.{stage}.{number}", functional.relu if stage < 2 else functional.hardswish
    h = bend(convolve(x, f"{name}.conv_pw", f"{name}.bn1")) if stage else x
    h = bend(convolve(h, f"{name}.conv_dw", f"{name}.bn{2 if stage else 1}", stride))
    if stage != 1:  # squeeze and excite
        squeezed = convolve(h.mean((2, 3), keepdim=True), f"{name}.se.conv_reduce").relu()
        h = h * functional.hardsigmoid(convolve(squeezed, f"{name}.se.conv_expand"))
    last, norm = ("conv_pwl", "bn3") if stage else ("conv_pw", "bn2")
    h = convolve(h, f"{name}.{last}", f"{name}.{norm}")
    return x + h if x.shape == h.shape else h


def features(picture: Image.Image) -> np.ndarray:
    """Of its middle square, as Teachable Machine takes it: the 1,024 before the classifier."""
    pixels = np.asarray(ImageOps.fit(picture.convert("RGB"), (224, 224))) / 255
    x = torch.tensor((pixels - PIXEL_MEAN) / PIXEL_STD).float().permute(2, 0, 1)[None]
    x = functional.hardswish(convolve(x, "conv_stem", "bn1", stride=2))
    for stage, (blocks, stride) in enumerate(STAGES):
        for number in range(blocks):
            x = block(x, stage, number, 1 if number else stride)
    x = functional.hardswish(convolve(x, "blocks.5.0.conv", "blocks.5.0.bn1"))
    x = functional.hardswish(convolve(x.mean((2, 3), keepdim=True), "conv_head"))
    return x.flatten().numpy()
