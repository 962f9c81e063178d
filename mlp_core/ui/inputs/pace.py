"""How a busy server thins its answers out.

The answer to a finished stroke is urgent, and never waits. The rest share the time that is left.
"""

import random
from collections import deque
from typing import NamedTuple

QUICKEST = 0.05  # seconds: twenty answers a second
WINDOW = 2.0  # seconds of requests to judge by
BUSY = 0.85  # of one core, which is all that Python has; nearer to 1, queues grow long
SCATTER = 3  # of a crowd's pauses; if they were equal, all who began together would ask together


class Heard(NamedTuple):
    """A request."""

    visitor: int
    urgent: bool
    clock: float  # seconds
    cpu: float  # seconds that the server has worked since it started
    work: float = 0  # seconds that the visitor's last answer took: a frame may take twenty strokes'


class Pace:
    def __init__(self) -> None:
        self._recent: deque[Heard] = deque()

    def pause_after(self, heard: Heard) -> float:
        """The seconds to leave between two requests of a visitor that are not urgent."""
        recent = self._recent
        recent.append(heard)
        while recent[0].clock < heard.clock - WINDOW:
            recent.popleft()
        visitors = len({request.visitor for request in recent})
        urgent = sum([request.urgent for request in recent])
        cost = (heard.cpu - recent[0].cpu) / len(recent)
        spare = BUSY - cost * max(urgent / WINDOW, visitors)  # every pen will lift within a second
        # Even so, all together get about what one would get alone.
        longest = visitors * max(QUICKEST, heard.work)
        if spare > 0 and (pause := visitors * cost / spare) < longest:
            return max(pause, QUICKEST)
        return longest * random.uniform(1, SCATTER) if visitors > 1 else QUICKEST
