"""A hundred visitors draw a stroke a second while one more watches a run train, all on loopback.

So many browsers would not fit beside the server on two cores, so the visitors make the requests
directly, by the rules of ui/web/asking.js. They write numbers of one to three digits, now and
then a scribble, ask for answers while the pen moves, and press Clear. A time is from when the pen
was due to lift until the cards for that stroke have arrived. Several classes come one after
another, to show whether memory grows.
"""

import argparse
import asyncio
import gzip
import json
import math
from bisect import bisect_right
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import count, islice
from operator import attrgetter
from time import perf_counter as now
from time import sleep
from typing import Any, NamedTuple

import msgspec
import numpy as np
import psutil
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection

from benchmarks.stopwatch import serving, wait_for_worker
from benchmarks.wire import Tab, connections
from mlp_core.runs.run import Run
from mlp_core.runs.store import Store
from tests.browser.driver import Server
from tests.helpers import wait_until
from tests.pictures import DIGITS

POINTS, STROKE_SECONDS = 40, 0.6  # of one stroke
CLEAR_AFTER = 0.3  # seconds, from a drawing's last stroke
SCRIBBLES = 0.1  # the share of drawings that are no number
AS_A_BROWSER = {"Accept-Encoding": "gzip"}

Points = list[list[float]]


class Moment(NamedTuple):
    """The drawing after one event of the pen."""

    time: float
    strokes: list[dict[str, Any]]
    moving: bool

    @property
    def urgent(self) -> bool:
        return bool(self.strokes) and not self.moving


def drawings(rng: np.random.Generator) -> Iterator[list[Points]]:
    while True:
        if rng.random() < SCRIBBLES:
            strokes = list((140 + rng.normal(0, 25, (2, 8, 2)).cumsum(axis=1)).clip(10, 270))
        else:
            digits = rng.integers(10, size=rng.integers(1, 4))
            strokes = [
                (np.array(stroke) + rng.normal(0, 3, (len(stroke), 2)) + [280 * place, 0])
                / len(digits)
                for place, digit in enumerate(digits)
                for stroke in DIGITS[digit]
            ]
        yield [_at_a_steady_pace(stroke) for stroke in strokes]


def _at_a_steady_pace(corners: np.ndarray) -> Points:
    along = np.r_[0, np.hypot(*np.diff(corners, axis=0).T).cumsum()]
    stops = np.linspace(0, along[-1], POINTS)
    return np.transpose([np.interp(stops, along, axis) for axis in corners.T]).round(1).tolist()


def moments(seed: int, seconds: int) -> list[Moment]:
    rng, ids, events = np.random.default_rng(seed), count(1), []
    strokes = ((stroke, stroke is all_[-1]) for all_ in drawings(rng) for stroke in all_)
    done: list[dict[str, Any]] = []
    phase = rng.random()
    for second, (points, is_last) in enumerate(islice(strokes, seconds)):
        stroke_id = next(ids)
        for so_far in range(2, POINTS + 1):
            time = phase + second + STROKE_SECONDS * so_far / POINTS
            drawn = [*done, {"id": stroke_id, "points": points[:so_far]}]
            events.append(Moment(time, drawn, moving=so_far < POINTS))
        done = [] if is_last else drawn
        events += [Moment(time + CLEAR_AFTER, [], moving=False)] * is_last
    return events


class Visitor(Tab):
    def __init__(self, socket: ClientConnection, server: Server) -> None:
        super().__init__(socket)
        self.line = HTTPConnection("127.0.0.1", server.port)
        self.address, self.requests, self.live_answers = "", 0, 0

    def read(self, message: ForwardMsg) -> None:
        super().read(message)
        if (part := message.delta.new_element.bidi_component).component_name == "lab_relay":
            self.address = json.loads(part.bytes)["address"]

    def draw(self, events: list[Moment], began: float) -> list[float]:
        """One request at a time, with the drawing as it is by then. Returns each pen-up's wait."""
        waits, unsent, last_paced, pause = list[float](), 0, -math.inf, 0.0
        while lift := next((event for event in events[unsent:] if event.urgent), None):
            due = min(lift.time, max(last_paced + pause, events[unsent].time))
            sleep(max(0, began + due - now()))
            sent = max(due, now() - began)
            news = events[unsent : bisect_right(events, sent, key=attrgetter("time"))]
            unsent += len(news)
            lifts = [event.time for event in news if event.urgent]
            pause = self._ask(events[unsent - 1], urgent=bool(lifts))
            waits += [now() - began - time for time in lifts]
            last_paced = last_paced if lifts else sent
        self.line.close()
        return waits

    def _ask(self, moment: Moment, urgent: bool) -> float:
        """Returns the pause that the server advises."""
        self.requests += 1
        number, (_, strokes, moving) = self.requests, moment
        request = {"number": number, "urgent": urgent, "strokes": strokes, "moving": moving}
        self.line.request("POST", f"/{self.address}", msgspec.json.encode(request), AS_A_BROWSER)
        response = self.line.getresponse()
        body = response.read()
        reply = json.loads(gzip.decompress(body) if response.headers["Content-Encoding"] else body)
        answers = (reply["parts"] or {}).get("answers", "").count("data-label=")
        self.live_answers += moving and answers == 4
        self.errors += reply["number"] != number or (not moving and answers != 4 * bool(strokes))
        return float(reply["pause"])


async def watch(tab: Tab, seconds: int) -> None:
    until = now() + seconds
    while now() < until:
        await asyncio.gather(tab.send(auto=True), asyncio.sleep(tab.interval))


def _training(store: Store) -> list[Run]:
    return [run for run in store.select("status = 'running'") if run.step]


async def one_class(server: Server, size: int, seconds: int) -> str:
    process = psutil.Process(server.process.pid)
    scripts, store = [moments(seed, seconds) for seed in range(size)], Store(server.home)
    async with connections(server, size + 1) as sockets:
        watcher = Tab(sockets.pop(), "train", "preset=shipped")
        visitors = [Visitor(socket, server) for socket in sockets]
        await asyncio.gather(*(visitor.send() for visitor in (watcher, *visitors)))
        await asyncio.to_thread(wait_for_worker, server)
        await watcher.press_start()
        (run,) = await asyncio.to_thread(wait_until, lambda: _training(store))
        watching = asyncio.create_task(watch(watcher, seconds))
        began, cpu = now(), sum(process.cpu_times()[:2])
        with ThreadPoolExecutor(size) as hands:
            drawn = hands.map(Visitor.draw, visitors, scripts, [began] * size)
            waits = await asyncio.to_thread(lambda: list(drawn))
        wall, cpu = now() - began, sum(process.cpu_times()[:2]) - cpu
        memory = " + ".join(
            f"{p.memory_info().rss / 1e6:.0f}" for p in (process, *server.workers())
        )
        await watching
    (later,) = _training(store)  # to the end of the class, or the figures would be too good
    store.delete(run.id)
    times, requests = 1000 * np.ravel(waits), sum(v.requests for v in visitors)
    return (
        f"median {np.median(times):.0f} ms, 95% within {np.percentile(times, 95):.0f} ms, "
        f"{sum(v.errors for v in (watcher, *visitors))} errors in {len(times)} strokes, "
        f"{sum(v.live_answers for v in visitors) / len(times):.2f} live answers a stroke, "
        f"{1000 * cpu / requests:.1f} ms of server CPU an answer ({cpu / wall:.0%} of a core), "
        f"{later.step - run.step:,} steps trained, {memory} MB (server + workers)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in ("visitors", 100), ("seconds", 30), ("classes", 3):
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    with serving() as server:
        for number in range(1, args.classes + 1):
            report = asyncio.run(one_class(server, args.visitors, args.seconds))
            print(f"class {number}: {report}", flush=True)


if __name__ == "__main__":
    main()
