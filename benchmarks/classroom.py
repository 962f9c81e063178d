"""Thirty visitors draw a stroke a second while one more watches a run train, all on loopback.

Thirty browsers would not fit beside the server on two cores, so the visitors speak Streamlit's
protocol directly. A time is from when the stroke was due until its cards have arrived. Several
classes come one after another, to show whether memory grows.
"""

import asyncio
import json
import random
import time
from contextlib import AsyncExitStack

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.stopwatch import serving, wait_for_worker
from mlp_core.runs.store import Store
from tests.browser.driver import Server

VISITORS, SECONDS, CLASSES = 30, 30, 6
POINTS = 60  # in one stroke


class Visitor:
    def __init__(self, socket: ClientConnection, page: str = "", query: str = "") -> None:
        self.socket, self.page, self.query = socket, page, query
        self.canvas = self.start = self.fragment = ""
        self.errors = 0

    async def rerun(self, auto: bool = False, **widget: object) -> str:
        """Send what a browser would, and return the HTML that comes back."""
        request, html = BackMsg(), ""
        state = request.rerun_script
        state.page_name, state.query_string, state.is_auto_rerun = self.page, self.query, auto
        state.fragment_id = self.fragment
        if widget:
            state.widget_states.widgets.add(**widget)
        await self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await self.socket.recv(decode=False))
            element = message.delta.new_element
            html += element.html.body
            self.errors += element.HasField("exception") or "lab-note warn" in element.html.body
            self.start = element.button.id if element.button.label == "Start" else self.start
            self.fragment = message.auto_rerun.fragment_id or self.fragment
            if "canvas-predict" in element.bidi_component.id:
                self.canvas, self.fragment = element.bidi_component.id, message.delta.fragment_id
            early = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
            if message.HasField("script_finished") and not early:
                return html

    async def draw(self) -> list[float]:
        times, strokes, first = [], list[object](), time.perf_counter() + random.random()
        for second in range(SECONDS):
            await asyncio.sleep(first + second - time.perf_counter())
            walk = (140 + np.random.normal(0, 8, (POINTS, 2)).cumsum(axis=0)).clip(0, 280).tolist()
            stroke = {"type": "Path", "path": [["Q", *point, *point] for point in walk]}
            strokes = [*strokes[: second % 3], stroke]
            value = json.dumps({"drawing": {"raw": {"objects": strokes}, "data": None}})
            html = await self.rerun(id=self.canvas, json_value=value)
            times.append(1000 * (time.perf_counter() - first - second))
            self.errors += html.count("data-label=") != 4
        return times

    async def train_and_watch(self) -> None:
        await self.rerun(id=self.start, trigger_value=True)
        for _ in range(4 * SECONDS):
            await asyncio.gather(self.rerun(auto=True), asyncio.sleep(0.25))


async def one_class(server: Server) -> str:
    url = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    async with AsyncExitStack() as stack:
        sockets = [
            await stack.enter_async_context(connect(url, max_size=None, proxy=None))
            for _ in range(VISITORS + 1)
        ]
        watcher = Visitor(sockets.pop(), "train", "preset=shipped")
        visitors = [Visitor(socket) for socket in sockets]
        await asyncio.gather(*(visitor.rerun() for visitor in (watcher, *visitors)))
        watching = asyncio.create_task(watcher.train_and_watch())
        times = np.ravel(await asyncio.gather(*(visitor.draw() for visitor in visitors)))
        processes = psutil.Process(server.process.pid), *server.workers()
        memory = " + ".join(f"{p.memory_info().rss / 1e6:.0f}" for p in processes)
        await watching
    store = Store(server.home)
    (run,) = store.select("status = 'running'")
    store.delete(run.id)
    return (
        f"median {np.median(times):.0f} ms, 95% within {np.percentile(times, 95):.0f} ms, "
        f"{sum(v.errors for v in (watcher, *visitors))} errors in {len(times)} strokes, "
        f"{run.step:,} steps trained, {memory} MB (server + worker)"
    )


def main() -> None:
    with serving("--server.address", "0.0.0.0") as server:
        for number in range(1, CLASSES + 1):
            print(f"class {number}: {asyncio.run(one_class(server))}", flush=True)
            wait_for_worker(server)


if __name__ == "__main__":
    main()
