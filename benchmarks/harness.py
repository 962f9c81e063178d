"""What the benchmarks without a browser share."""

import io
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from mlp_core import cli
from mlp_core.data.extractor import weights

DATA = Path(os.environ.get("MLP_LAB_DATA") or Path(__file__).parents[2] / "shared/data")


@contextmanager
def new_home() -> Iterator[Path]:
    """An empty one. The extractor stays where it is, so that it is downloaded only once."""
    os.environ["MLP_LAB_EXTRACTOR"] = str(weights.path().parent)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["MLP_LAB_HOME"] = home
        yield Path(home)


def command(*words: object) -> list[dict[str, Any]]:
    """What `mlp-lab` prints with --json, from this process."""
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()) as errors:
        status = cli.main([*map(str, words), "--json"])
    assert status == 0, errors.getvalue()
    return [json.loads(line) for line in printed.getvalue().splitlines()]


def own_seconds() -> float:
    """On the processor: of this process, and of its children that have ended."""
    return time.process_time() + sum(os.times()[2:4])


@contextmanager
def timed(what: str, cpu_seconds: Callable[[], float] = own_seconds) -> Iterator[None]:
    """Print the time on the clock and, in brackets, on the processor."""
    wall, cpu = time.perf_counter(), cpu_seconds()
    yield
    wall, cpu = time.perf_counter() - wall, cpu_seconds() - cpu
    print(f"  {what:36} {wall:6.2f} s ({cpu:.2f} s)", flush=True)
