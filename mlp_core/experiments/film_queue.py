"""One thread computes all visitors' films, so that a class uses one core at most.

The next frame is for the film that has had the least time. A new film moves at once, and a large
network waits for the small ones.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from mlp_core.experiments.film import Film


class _Request(NamedTuple):
    film: Film
    frames: int
    done: Future[None]


_requests: list[_Request] = []
_thread = ThreadPoolExecutor(1, "films")


def request(film: Film, frames: int) -> Future[None]:
    """Done once the film has so many frames, or has ended. Cancel it to stop the work."""
    done: Future[None] = Future()
    if film.has(frames):
        done.set_result(None)
    else:
        _requests.append(_Request(film, frames, done))
        _thread.submit(_work)
    return done


def _work() -> None:
    while _requests:
        film, frames, done = turn = min(_requests.copy(), key=lambda r: (r.film.seconds, r.frames))
        failure = None
        if not (done.cancelled() or film.has(frames)):
            try:
                film.add_frame()
                continue
            except Exception as error:  # for whoever waits: the other films go on
                failure = error
        _requests.remove(turn)
        if done.set_running_or_notify_cancel():
            done.set_exception(failure) if failure else done.set_result(None)
