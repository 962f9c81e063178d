"""CUDA graphs. A step is a few hundred tiny operations, and Python takes ten times as long to ask
for each as the card takes to do it. A graph records them once, and repeats them at one call.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Generator, Tensor


def on_device(function: Callable[..., Any], device: str, generator: Generator | None = None) -> Any:
    """The function, taking NumPy arrays too. On CUDA it is recorded, and so must be the same
    operations at every call: all that changes is in its arguments, and it reads no value back.

    Its arguments are tensors, arrays and numbers, and it returns a tuple of tensors. It may draw
    from `generator`, which can be seeded anew before each call.
    """
    if device != "cuda":
        return lambda *arguments: function(*(_sent(each, device) for each in arguments))
    recordings: dict[tuple[Any, ...], _Recording] = {}

    def call(*arguments: Any) -> tuple[Tensor, ...]:
        shapes = tuple(getattr(each, "shape", ()) for each in arguments)
        if shapes in recordings:
            return recordings[shapes].repeat(arguments)
        recordings[shapes] = _Recording(function, arguments, generator)
        return recordings[shapes].rehearse()

    return call


class _Recording:
    def __init__(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], generator: Generator | None
    ) -> None:
        self.function, self.generator, self.graph = function, generator, None
        # A graph reads from fixed places. Python's numbers keep their 64 bits.
        self.places = [
            torch.empty_like(_sent(each, "cpu"), device="cuda")
            if hasattr(each, "shape")
            else torch.empty((), dtype=torch.float64, device="cuda")
            for each in arguments
        ]
        self._fill(arguments)

    def rehearse(self) -> tuple[Tensor, ...]:
        """The first call is a plain one, since libraries set themselves up during it."""
        with _side_stream():
            results = self.function(*self.places)
        return tuple(each.clone() for each in results)

    def repeat(self, arguments: tuple[Any, ...]) -> tuple[Tensor, ...]:
        self._fill(arguments)
        graph = self.graph or self._record()
        graph.replay()
        return tuple(each.clone() for each in self.results)

    def _record(self) -> torch.cuda.CUDAGraph:
        graph = torch.cuda.CUDAGraph()
        if self.generator:
            graph.register_generator_state(self.generator)
        with _side_stream():  # torch.cuda.graph would first wait, and empty all of its caches
            graph.capture_begin(capture_error_mode="thread_local")
            try:
                self.results = self.function(*self.places)
            finally:
                graph.capture_end()
        self.graph = graph  # type: ignore[assignment]
        return graph

    def _fill(self, arguments: tuple[Any, ...]) -> None:
        for place, each in zip(self.places, arguments, strict=True):
            if hasattr(each, "shape"):
                place.copy_(torch.as_tensor(each), non_blocking=True)
            else:
                place.fill_(each)


def _sent(argument: Any, device: str) -> Any:
    is_array = isinstance(argument, np.ndarray)
    return torch.from_numpy(argument).to(device) if is_array else argument


@contextmanager
def _side_stream() -> Iterator[None]:
    """CUDA records on any stream but the usual one."""
    usual, side = torch.cuda.current_stream(), _the_side_stream()
    side.wait_stream(usual)
    with torch.cuda.stream(side):
        yield
    usual.wait_stream(side)


@cache
def _the_side_stream() -> torch.cuda.Stream:
    return torch.cuda.Stream()
