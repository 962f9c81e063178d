"""Check how much Python and NumPy allocate, which, unlike a process's size, is repeatable."""

import tracemalloc
from contextlib import contextmanager


@contextmanager
def memory_within(megabytes):
    tracemalloc.start()
    try:
        yield
    finally:
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert peak < megabytes * 2**20
