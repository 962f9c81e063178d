"""The cache that is bounded by bytes."""

import threading
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from mlp_core.analysis.layers import trace
from mlp_core.caching import Cache, remembered, size_of
from mlp_core.models.files import read_model
from mlp_core.models.shipped import FOLDER

MB = 2**20


@pytest.fixture
def zeros():
    """Arrays of so many MB from a cache of 10 MB. `made` lists those that were computed."""

    @Cache(megabytes=10)
    def zeros(megabytes, *_):
        zeros.made.append(megabytes)
        return np.zeros(megabytes * MB, np.uint8)

    zeros.made = []
    return zeros


def test_what_was_used_longest_ago_makes_room_and_is_freed(zeros):
    first, second = zeros(4), weakref.ref(zeros(3))
    assert zeros(4) is first
    zeros(5)
    assert second() is None
    assert zeros(4) is first
    assert zeros.made == [4, 3, 5]


def test_many_small_results_fit_and_one_that_is_too_large_pushes_none_out(zeros):
    for _ in range(2):
        for number in range(500):
            zeros(0, number)
        assert zeros(11).nbytes == 11 * MB
    assert zeros.made == [0] * 500 + [11, 11]


def test_arguments_count_too(zeros):
    for number in (1, 2, 1):
        zeros(0, bytes([number]) * 6 * MB)
    assert len(zeros.made) == 3


def test_functions_and_keywords_are_kept_apart_and_an_error_is_not_kept():
    attempts = []

    @remembered
    def power(base, exponent=2):
        attempts.append(base)
        return base**exponent

    negative = remembered(lambda base: -power(base))
    assert (negative(3), power(3), power(3, exponent=3)) == (-9, 9, 27)
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            power(0, -1)
    assert attempts == [3, 3, 0, 0]


def test_visitors_share_one_computation_which_holds_up_no_other():
    started, release, calls = threading.Event(), threading.Event(), []

    @remembered
    def work(slow):
        calls.append(slow)
        if slow:
            started.set()
            assert release.wait(60)
        return object()

    with ThreadPoolExecutor(4) as visitors:
        waiting = [visitors.submit(work, True) for _ in range(4)]
        assert started.wait(60)
        work(False)
        release.set()
        assert len({id(future.result()) for future in waiting}) == 1
    assert calls == [True, False]


def test_a_view_costs_its_whole_array_once_and_a_circle_ends():
    whole = np.zeros(MB, np.uint8)
    circle = [whole[:1], {"again": whole[1:]}, torch.zeros(MB, dtype=torch.uint8)]
    circle.append(circle)
    assert size_of(circle) == pytest.approx(2 * MB, rel=0.01)


def test_the_size_of_a_model_and_its_trace_is_what_python_allocated():
    def load():
        model = read_model(FOLDER / "mnist" / "bn-5.safetensors")
        return model, trace(model, np.zeros((500, 28, 28), np.uint8))

    load()  # with its imports
    tracemalloc.start()
    try:
        kept = load()
        allocated = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert size_of(kept) == pytest.approx(allocated, rel=0.2)
