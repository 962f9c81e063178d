"""Caches that are bounded by bytes, since a wide network is a thousand small ones."""

import threading
from collections.abc import Callable
from functools import partial, wraps
from typing import ParamSpec, TypeVar, cast

import msgspec
import numpy as np
from cachetools import LRUCache, cached
from cachetools.keys import hashkey

OVERHEAD = 64  # bytes, for each Python object

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def size_of(value: object) -> int:
    """Roughly the bytes that a value keeps alive."""
    seen, waiting, size = {}, [value], 0
    while waiting:
        item = waiting.pop()
        if id(item) in seen:
            continue
        seen[id(item)] = item
        size += OVERHEAD
        if isinstance(item, np.ndarray) and isinstance(item.base, np.ndarray):
            waiting.append(item.base)  # a view holds on to the whole
        elif isinstance(count := getattr(item, "nbytes", None), int):  # an array or a tensor
            size += count
        elif isinstance(item, str | bytes):
            size += len(item)
        elif isinstance(item, dict):
            waiting += item.values()
        elif isinstance(item, list | tuple):
            waiting += item
        elif isinstance(item, msgspec.Struct):
            waiting += msgspec.structs.astuple(item)
        elif not callable(item):
            waiting += getattr(item, "__dict__", {}).values()
    return size


class Cache:
    """A decorator like `functools.cache`, but the results that were used longest ago make room.

    Visitors who ask for the same thing at once wait for one computation.
    """

    def __init__(self, megabytes: int) -> None:
        self._results: LRUCache[object, object] = LRUCache(megabytes * 2**20, getsizeof=size_of)
        self._filling = threading.Condition()

    def __call__(self, function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        @cached(self._results, key=partial(hashkey, function), condition=self._filling)
        def entry(*args: Arguments.args, **kwargs: Arguments.kwargs) -> tuple[object, object]:
            return function(*args, **kwargs), (args, kwargs)  # the key keeps them alive too

        @wraps(function)
        def recall(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            return cast(Result, entry(*args, **kwargs)[0])

        return recall


remembered = Cache(megabytes=300)  # for models, and all that is computed from them
