"""Slow work on data, as a command or a notebook shows it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from mlp_core.data.extractor import weights
from mlp_core.data.sources.imported import Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    with tqdm(
        total=1.0, bar_format="{l_bar}{bar}| {elapsed}", leave=False, miniters=0, disable=None
    ) as bar:

        def show(text: str, share: float) -> None:
            bar.n = share
            bar.set_description(text, refresh=False)
            bar.update(0)  # redraws ten times a second at most

        yield show


def fetch_extractor() -> None:
    """If it is not here yet."""
    if weights.is_here():
        return
    from mlp_core.data.sources.download import download_extractor  # slow to import

    what = f"{weights.NAME} ({weights.MEGABYTES} MB), which turns photos into features,"
    print(f"Downloading {what} to {weights.path().parent}", file=sys.stderr)
    with progress_bar() as progress:
        download_extractor(progress)
