"""A whole lecture on loopback: visitors draw, guess, run a lesson, play and hand in.

All begin each part at the same moment, as a room does, while the lecturer's page counts them.
They make a browser's requests, as in benchmarks/classroom.py. In the end the lecturer's own pages
must show every guess, every finished lesson and every name with its answer.
"""

import argparse
import asyncio
import os
import re
import secrets
from collections import Counter
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter as now

import numpy as np
import psutil
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection

from benchmarks.classroom import Visitor, moments
from benchmarks.stopwatch import serving, wait_for_worker
from benchmarks.wire import connections
from mlp_core.experiments.lessons.files import lesson_files, load_lesson
from mlp_core.ui.secret import VARIABLE
from tests.browser.driver import Server

LESSON, DRAWING_SECONDS = "xor", 15
GUESSES = load_lesson(lesson_files()[LESSON]).choices
PATIENCE = 1800  # seconds


class Attendee(Visitor):
    def __init__(self, socket: ClientConnection, server: Server, number: int) -> None:
        super().__init__(socket, server)
        self.number, self.html, self.frames = number, "", 0
        self.ids: dict[str, str] = {}  # of the page's widgets, by label
        self.choice = list(GUESSES)[number % len(GUESSES)]

    def read(self, message: ForwardMsg) -> None:
        super().read(message)
        element = message.delta.new_element
        self.html += element.html.body
        self.frames += element.bidi_component.component_name == "lab_piece"
        for widget in element.button, element.button_group, element.text_input, element.text_area:
            self.ids[widget.label] = widget.id
        if "lab-note warn" in element.html.body:
            print(f"Visitor {self.number} was told:", re.sub("<.*?>", "", element.html.body))

    async def press(self, button: str, **typed: str) -> None:
        fields = [{"id": self.ids[label], "string_value": text} for label, text in typed.items()]
        self.fragment = ""
        await self.send([*fields, {"id": self.ids[button], "trigger_value": True}])

    async def watch_for(self, words: str) -> None:
        while words not in self.html and not self.errors:
            self.html = ""
            await asyncio.sleep(self.interval)
            await self.send(auto=True)

    async def arrive(self) -> None:
        await self.send()

    async def guess(self) -> None:
        await self.open("lessons", f"lesson={LESSON}")
        pick = {
            "id": self.ids["Your guess"],
            "string_array_value": {"data": [GUESSES[self.choice]]},
        }
        await self.send([pick])

    async def run_the_lesson(self) -> None:
        await self.press("Run the experiment")
        await self.watch_for("What happened")

    async def play(self) -> None:
        await self.open("playground", f"seed={self.number}")
        self.errors += not self.frames

    async def hand_in(self) -> None:
        await self.open("runs")
        name, answer = f"Student {self.number}", f"Answer {self.number}"
        await self.press("Hand it in", **{"Your name": name, "Your written answer": answer})
        self.errors += "Your lecturer has it" not in self.html


async def lecture(server: Server, size: int) -> None:
    process = psutil.Process(server.process.pid)

    async def all_at_once(part: Callable[[Attendee], Awaitable[None]]) -> None:
        async def timed(student: Attendee) -> float:
            await part(student)
            return now() - began

        began, cpu = now(), sum(process.cpu_times()[:2])
        times = await asyncio.gather(*map(timed, students))
        print(
            f"{part.__name__}: half within {np.median(times):.1f} s, all {max(times):.1f} s, "
            f"{sum(process.cpu_times()[:2]) - cpu:.1f} s of server CPU",
            flush=True,
        )

    async with connections(server, size + 1) as sockets, asyncio.timeout(PATIENCE):
        lecturer, *students = (Attendee(socket, server, n) for n, socket in enumerate(sockets))
        await lecturer.open("class")
        await lecturer.press("Enter", **{"The lecturer's secret": os.environ[VARIABLE]})
        await all_at_once(Attendee.arrive)
        await asyncio.to_thread(wait_for_worker, server)

        scripts, began = [moments(seed, DRAWING_SECONDS) for seed in range(size)], now()
        with ThreadPoolExecutor(size) as hands:
            drawn = hands.map(Visitor.draw, students, scripts, [began + 1] * size)
            waits = await asyncio.to_thread(lambda: list(drawn))
        print(f"draw: 95% of strokes answered within {1000 * np.percentile(waits, 95):.0f} ms")

        await lecturer.open("class", f"view=Guesses&lesson={LESSON}")
        counting = asyncio.create_task(lecturer.watch_for(f"{size} guessed, {size} finished"))
        for part in Attendee.guess, Attendee.run_the_lesson, Attendee.play, Attendee.hand_in:
            await all_at_once(part)
        assert counting.done(), "the lecturer's page did not count everybody"
        bars = re.findall(r'data-choice="(\w+)">.*?<b>(\d+)</b>', lecturer.html)
        lost = Counter(s.choice for s in students) - Counter({key: int(n) for key, n in bars})
        await lecturer.open("class", "view=Check+hand-ins")
        rows = re.findall(r"\d+\. Student (\d+)<(?:(?!</tr>).)*>Answer \1<", lecturer.html)
    errors = sum(each.errors for each in (lecturer, *students))
    print(
        f"{errors} errors, {lost.total()} guesses lost, "
        f"{size - len(set(rows))} hand-ins lost or not ranked"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=100)
    os.environ[VARIABLE] = secrets.token_hex(16)
    size = parser.parse_args().visitors
    with serving() as server:
        asyncio.run(lecture(server, size))


if __name__ == "__main__":
    main()
