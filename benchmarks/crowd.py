"""Thirty visitors press Start on the default run together, each with a seed of their own.

They ask for news as often as the page tells a browser to.
A time runs from the press until the page shows the first point, or the end. The server has just
started, and the visitors have had the Train page open until its workers were ready.
"""

import asyncio
import re
from argparse import ArgumentParser
from time import perf_counter as now

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.stopwatch import serving, wait_for_worker
from benchmarks.wire import Tab, connections
from mlp_core.runs.store import Store
from tests.browser.driver import Server

STATUS = re.compile(r'data-status="(\w+)" data-step="(\d+)"')
PATIENCE = 300  # seconds


class Visitor(Tab):
    status, step = "", 0

    def read(self, message: ForwardMsg) -> None:
        super().read(message)
        assert not self.errors
        if shown := STATUS.search(message.delta.new_element.html.body):
            self.status, self.step = shown[1], int(shown[2])

    async def train(self) -> tuple[float, float]:
        """Seconds until the first point, and until the end."""
        pressed, first = now(), 0.0
        await self.press_start()
        while True:
            first = first or bool(self.step) * (now() - pressed)
            if self.status == "finished":
                return first, now() - pressed
            await asyncio.sleep(self.interval)
            await self.send(auto=True)


async def press_together(server: Server, count: int, settings: str) -> list[tuple[float, float]]:
    async with connections(server, count) as sockets, asyncio.timeout(PATIENCE):
        visitors = [Visitor(s, "train", f"seed={n}&{settings}") for n, s in enumerate(sockets)]
        await asyncio.gather(*(visitor.send() for visitor in visitors))
        await asyncio.to_thread(wait_for_worker, server)
        return await asyncio.gather(*(visitor.train() for visitor in visitors))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument("--settings", default="", help="as in an address, such as bfloat16=false")
    args = parser.parse_args()
    with serving() as server:
        times = asyncio.run(press_together(server, args.visitors, args.settings))
        scores = [run.best.test_accuracy or 0 for run in Store(server.home).select("true")]
    firsts, ends = map(sorted, zip(*times, strict=True))
    print(f"first point after {firsts[0]:.1f} to {firsts[-1]:.1f} s")
    print(f"finished after {ends[0]:.0f} to {ends[-1]:.0f} s")
    print(f"test accuracy {min(scores):.2%} to {max(scores):.2%} in {len(scores)} runs")


if __name__ == "__main__":
    main()
