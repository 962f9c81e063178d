"""The memory of server and worker while visitors upload large pictures at once, all on loopback.

Each crowd gets a fresh server. As in classroom.py, the visitors speak Streamlit's protocol.
"""

import asyncio
import io
import time
from contextlib import AsyncExitStack

import psutil
import requests
from PIL import Image
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.stopwatch import serving, wait_for_worker
from tests.browser.driver import Server
from tests.pictures import DIGITS, dark, phone_photo, saved, turned

LABEL = 7
SAMPLE_SECONDS = 0.01


class Visitor:
    def __init__(self, socket: ClientConnection, server: Server) -> None:
        self.socket, self.server = socket, server
        self.session = self.source = self.uploader = ""

    async def rerun(self, *widgets: WidgetState) -> str:
        """Send what a browser would, and return the HTML that comes back."""
        request, html = BackMsg(), ""
        request.rerun_script.widget_states.widgets.extend(widgets)
        request.rerun_script.SetInParent()
        await self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await self.socket.recv(decode=False))
            element = message.delta.new_element
            html += element.html.body
            self.session = message.new_session.initialize.session_id or self.session
            self.uploader = element.file_uploader.id or self.uploader
            if "source-mnist" in element.button_group.id:
                self.source = element.button_group.id
            early = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
            if message.HasField("script_finished") and not early:
                return html

    async def choose_upload(self) -> None:
        await self.rerun()
        await self.rerun(self._upload_chosen())

    async def upload(self, content: bytes) -> bool:
        """Whether the picture was read as the right digit."""
        await asyncio.to_thread(self._put, content)
        file = WidgetState(id=self.uploader)
        file.file_uploader_state_value.uploaded_file_info.add(file_id="picture", name="picture")
        return f'data-label="{LABEL}"' in await self.rerun(self._upload_chosen(), file)

    def _upload_chosen(self) -> WidgetState:
        source = WidgetState(id=self.source)
        source.string_array_value.data.append("Upload")
        return source

    def _put(self, content: bytes) -> None:
        with requests.Session() as http:
            http.trust_env = False  # no proxy
            token = http.get(f"{self.server.url}/_stcore/health").cookies["_streamlit_xsrf"]
            http.put(
                f"{self.server.url}/_stcore/upload_file/{self.session}/picture",
                files={"file": ("picture", content)},
                headers={"X-Xsrftoken": str(token)},
            ).raise_for_status()


async def crowd(server: Server, count: int, content: bytes) -> str:
    processes = psutil.Process(server.process.pid), *server.workers()

    def megabytes() -> float:
        return sum(process.memory_info().rss for process in processes) / 1e6

    url = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    async with AsyncExitStack() as stack:
        visitors = []
        for _ in range(count):
            socket = connect(url, max_size=None, proxy=None, ping_interval=None)
            visitors.append(Visitor(await stack.enter_async_context(socket), server))
        await asyncio.gather(*(visitor.choose_upload() for visitor in visitors))
        samples, start = [megabytes()], time.perf_counter()
        answers = asyncio.gather(*(visitor.upload(content) for visitor in visitors))
        while not answers.done():
            await asyncio.sleep(SAMPLE_SECONDS)
            samples.append(megabytes())
        return (
            f"{sum(answers.result())} read right in {time.perf_counter() - start:.0f} s; "
            f"{samples[0]:,.0f} MB before, {max(samples):,.0f} MB at most, "
            f"{samples[-1]:,.0f} MB afterwards (server + worker)"
        )


def phone_heic() -> bytes:
    """As an iPhone saves a photo: in tiles, and on its side."""
    photo = Image.open(io.BytesIO(phone_photo(DIGITS[LABEL], shadow=True))).resize((4032, 3024))
    return turned(photo, "HEIF", tile_size=512, enc_params={"preset": "ultrafast"})


def largest_png() -> bytes:
    return saved(dark(DIGITS[LABEL]).resize((8060, 8060)).convert("RGBA"), compress_level=1)


def main() -> None:
    for name, count, content in ("12 MP HEIC", 30, phone_heic()), ("65 MP PNG", 8, largest_png()):
        with serving() as server:
            asyncio.run(crowd(server, 1, saved(dark(DIGITS[LABEL]))))  # starts the worker
            wait_for_worker(server)
            result = asyncio.run(crowd(server, count, content))
            print(f"{count} × {name} of {len(content) / 1e6:.1f} MB: {result}", flush=True)


if __name__ == "__main__":
    main()
