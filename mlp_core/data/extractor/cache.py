"""The features of a data set's photos. Each photo's are computed once, whatever is edited later."""

import hashlib
import math
import os
import sqlite3
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from mlp_core.data.description import FEATURES_SHAPE
from mlp_core.data.extractor import weights
from mlp_core.data.extractor.dinov2 import extract
from mlp_core.errors import LabError

CORES = min(8, os.cpu_count() or 1)


def _side_by_side(photos: np.ndarray) -> list[np.ndarray]:
    """A core for each photo gains more than several cores for each product."""
    net = weights.load()
    with _libraries().limit(limits=1), ThreadPoolExecutor(len(photos)) as threads:
        return list(threads.map(lambda photo: extract(net, photo)[0], photos))


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def digest(array: np.ndarray) -> bytes:
    return hashlib.blake2b(array.tobytes(), digest_size=16).digest()


class FeatureCache:
    """Several processes may fill it at once."""

    def __init__(self, file: Path, photos: np.ndarray) -> None:
        self.file, self.photos, self.keys = file, photos, list(map(digest, photos))

    def fill(self, seconds: float = math.inf) -> float:
        """Compute for about so long. Returns the share that is done."""
        until = time.monotonic() + seconds
        with self._open() as db:
            done = {key for (key,) in db.execute("SELECT photo FROM features")}
            missing = [row for row, key in enumerate(self.keys) if key not in done]
            np.random.default_rng().shuffle(missing)  # another process then takes others
            while missing:
                rows, missing = missing[:CORES], missing[CORES:]
                found = zip(rows, _side_by_side(self.photos[rows]), strict=True)
                stored = ((self.keys[row], features.tobytes()) for row, features in found)
                db.executemany("REPLACE INTO features VALUES (?, ?)", stored)
                if time.monotonic() > until:
                    break
        return 1 - len(missing) / max(1, len(self.keys))

    def read(self) -> np.ndarray:
        self.fill()
        features = np.empty((len(self.keys), *FEATURES_SHAPE), np.float32)
        with self._open() as db:
            for row, key in enumerate(self.keys):
                found = db.execute("SELECT numbers FROM features WHERE photo = ?", (key,))
                features[row] = np.frombuffer(found.fetchone()[0], np.float32)
        return features

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.file, timeout=30, isolation_level=None)) as db:
                db.execute("PRAGMA synchronous = OFF")  # whatever is lost can be computed again
                db.execute("CREATE TABLE IF NOT EXISTS features (photo PRIMARY KEY, numbers)")
                yield db
        except sqlite3.OperationalError as error:
            raise LabError(f"The photos' features cannot be stored: {error}.") from error
        except sqlite3.DatabaseError as error:
            self.file.unlink(missing_ok=True)
            raise LabError("The stored features were damaged. Try again for new ones.") from error
