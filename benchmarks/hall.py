"""A hall in the Playground: what one training costs the server, and how long many visitors wait.

Times are the server's CPU seconds, which a busy machine hardly changes. All films are computed on
one thread, so on an idle machine the clock shows about the same. It is given in brackets.
"""

import asyncio
import time
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection

from benchmarks.stopwatch import serving, wait_for_worker
from benchmarks.wire import connections
from mlp_core.ui.playground.links import read_link
from tests.browser.driver import Server

VISITORS, REPEATS = 30, 5
AT_THE_LIMITS = "widths=2048-20&count=5000&train_share=0.9&epochs=1"

Clock = Callable[[], np.ndarray]  # the server's CPU seconds, and those of the wall


def bare_steps() -> float:
    """CPU seconds for as many steps as the default training has, in NumPy and nothing else."""
    (recipe,), rng = read_link({}).recipes, np.random.default_rng(0)
    sizes, size = recipe.architecture.sizes, recipe.batch_size
    layers = [(rng.normal(size=shape), np.zeros(shape[1])) for shape in pairwise(sizes)]
    inputs = rng.normal(size=(recipe.train_size, sizes[0]))
    targets = np.eye(sizes[-1])[rng.integers(sizes[-1], size=len(inputs))]
    began = time.process_time()
    for rows in rng.integers(len(inputs), size=(recipe.total_steps, size)):
        seen = [inputs[rows]]
        for weight, bias in layers[:-1]:
            seen.append(np.tanh(seen[-1] @ weight + bias))
        logits = seen[-1] @ layers[-1][0] + layers[-1][1]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        delta = (odds / odds.sum(axis=1, keepdims=True) - targets[rows]) / size
        for (weight, bias), x in zip(layers[::-1], seen[::-1], strict=True):
            before = delta @ weight.T * (1 - x * x)
            weight -= recipe.learning_rate * x.T @ delta
            bias -= recipe.learning_rate * delta.sum(axis=0)
            delta = before
    return time.process_time() - began


async def play(socket: ClientConnection, query: str, clock: Clock) -> np.ndarray:
    """Change to these settings. Returns the times until the first frames come, and the last."""
    request, began, arrivals = BackMsg(), clock(), []
    state = request.rerun_script
    state.page_name, state.query_string, state.is_history_navigation = "playground", query, True
    await socket.send(request.SerializeToString())
    while True:
        message = ForwardMsg.FromString(await socket.recv(decode=False))
        if message.delta.new_element.bidi_component.component_name == "lab_piece":
            arrivals.append(clock() - began)
        elif message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            arrivals.clear()  # they were of the settings before
        elif message.HasField("script_finished"):
            return np.array([arrivals[0], clock() - began])


def seconds(times: np.ndarray) -> str:
    return "{:.2f} s ({:.2f} s)".format(*times)


async def measure(server: Server) -> None:
    process = psutil.Process(server.process.pid)

    def clock() -> np.ndarray:
        return np.array([sum(process.cpu_times()[:2]), time.perf_counter()])

    async with connections(server, VISITORS) as sockets:
        first, second, *_ = sockets
        await asyncio.gather(*(play(socket, "", clock) for socket in sockets))
        wait_for_worker(server)

        plays = [await play(first, f"seed={seed + 1}", clock) for seed in range(REPEATS)]
        alone, bare = np.median(plays, axis=0)[1], np.median([bare_steps() for _ in plays])
        print(
            f"One default training: {seconds(alone)}, {alone[0] / bare:.1f} times "
            f"its bare steps of {bare:.3f} s"
        )

        changes = (play(socket, f"seed={100 + n}", clock) for n, socket in enumerate(sockets))
        moves, ends = np.max(await asyncio.gather(*changes), axis=0)
        print(f"{VISITORS} at once: all move within {seconds(moves)}, and end by {seconds(ends)}")

        beside = []
        for seed in range(200, 200 + REPEATS):
            large = asyncio.create_task(play(second, f"{AT_THE_LIMITS}&seed={seed}", clock))
            await asyncio.sleep(0.5)
            beside.append((await play(first, f"seed={seed}", clock))[1])
            assert not large.done()
            large.cancel()
            await asyncio.wait([large])
        slowed = np.median(beside, axis=0)
        print(
            f"Beside a visitor at the limits: {seconds(slowed)}, {slowed[0] / alone[0]:.1f} times"
        )


def main() -> None:
    with serving() as server:
        asyncio.run(measure(server))


if __name__ == "__main__":
    main()
