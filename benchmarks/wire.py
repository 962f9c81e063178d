"""Visitors who speak Streamlit's protocol directly, since so many browsers would not fit."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from tests.browser.driver import Server

THROUGH_A_PROXY = {"X-Forwarded-For": "127.0.0.1"}  # so each visitor has a workspace


@asynccontextmanager
async def connections(server: Server, count: int) -> AsyncIterator[list[ClientConnection]]:
    url = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    options: dict[str, Any] = {"max_size": None, "additional_headers": THROUGH_A_PROXY}
    async with AsyncExitStack() as stack:
        yield [
            await stack.enter_async_context(connect(url, proxy=None, ping_interval=None, **options))
            for _ in range(count)
        ]


class Tab:
    def __init__(self, socket: ClientConnection, page: str = "", query: str = "") -> None:
        self.socket, self.page, self.query = socket, page, query
        self.start = self.fragment = ""  # the ids of the Start button, and of the part that reruns
        self.errors, self.interval, self.script = 0, 0.0, ""

    async def open(self, page: str, query: str = "") -> None:
        self.page, self.query, self.script, self.fragment = page, query, "", ""
        await self.send(afresh=True)

    async def send(
        self, widgets: Sequence[dict[str, Any]] = (), auto: bool = False, afresh: bool = False
    ) -> None:
        """Ask for a rerun as a browser would, and read all that comes back."""
        request = BackMsg()
        state = request.rerun_script
        state.page_name, state.query_string = self.page, self.query
        state.page_script_hash, state.is_history_navigation = self.script, afresh
        state.fragment_id, state.is_auto_rerun = self.fragment, auto
        for widget in widgets:
            state.widget_states.widgets.add(**widget)
        await self.socket.send(request.SerializeToString())
        while True:
            self.read(message := ForwardMsg.FromString(await self.socket.recv(decode=False)))
            early = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
            if message.HasField("script_finished") and not early:
                return

    async def press_start(self) -> None:
        await self.send([{"id": self.start, "trigger_value": True}])

    def read(self, message: ForwardMsg) -> None:
        element = message.delta.new_element
        self.errors += element.HasField("exception") or "lab-note warn" in element.html.body
        if element.button.label == "Start":
            self.start = element.button.id
        self.script = message.navigation.page_script_hash or self.script
        if message.HasField("page_info_changed"):
            self.query = message.page_info_changed.query_string
        if (timer := message.auto_rerun).fragment_id:
            self.fragment, self.interval = timer.fragment_id, timer.interval
