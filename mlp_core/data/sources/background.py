"""A download of the server's. It has a thread of its own, so it outlives any page."""

import logging
import threading
from typing import Literal, NamedTuple

from mlp_core.errors import LabError

log = logging.getLogger(__name__)


class State(NamedTuple):
    doing: str = ""  # empty unless the download is under way
    share: float = 0.0
    error: str = ""  # why the latest try failed


class BackgroundDownload:
    def __init__(self, what: Literal["cifar", "extractor"]) -> None:
        self.what, self.state = what, State()
        self._starting = threading.Lock()  # a class that clicks together downloads once

    def start(self) -> None:
        with self._starting:
            if not self.state.doing:
                self.state = State("Connecting")
                threading.Thread(target=self._run, daemon=True).start()

    def _run(self) -> None:
        try:
            from mlp_core.data.sources import download  # slow to import, and seldom needed

            is_cifar = self.what == "cifar"
            (download.download_cifar if is_cifar else download.download_extractor)(self._report)
            self.state = State()
        except LabError as error:
            self.state = State(error=str(error))
        except Exception:
            log.exception("Unexpected error")
            self.state = State(error="The download failed. The server's log has the details.")

    def _report(self, doing: str, share: float) -> None:
        self.state = State(doing, share)
