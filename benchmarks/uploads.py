"""The memory of server and worker while visitors upload large pictures at once, all on loopback.

Each crowd gets a fresh server. As in classroom.py, the visitors speak Streamlit's protocol.
"""

import asyncio
import io
import json
import time
from contextlib import AsyncExitStack

import psutil
import requests
from PIL import Image
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.stopwatch import serving, wait_for_worker
from benchmarks.wire import Tab
from tests.browser.driver import Server
from tests.pictures import DIGITS, dark, phone_photo, saved, turned

LABEL = 7
SAMPLE_SECONDS = 0.01


class Visitor(Tab):
    def __init__(self, socket: ClientConnection, server: Server) -> None:
        super().__init__(socket, query="input=Upload")
        self.server = server
        self.session = self.uploader = self.answers = ""

    def read(self, message: ForwardMsg) -> None:
        super().read(message)
        element = message.delta.new_element
        if (part := element.bidi_component).component_name == "lab_relay":
            self.answers = (json.loads(part.bytes)["parts"] or {}).get("answers", "")
        self.session = message.new_session.initialize.session_id or self.session
        self.uploader = element.file_uploader.id or self.uploader

    async def upload(self, content: bytes) -> bool:
        """Whether the picture was read as the right digit."""
        await asyncio.to_thread(self._put, content)
        files = {"uploaded_file_info": [{"file_id": "picture", "name": "picture"}]}
        await self.send([{"id": self.uploader, "file_uploader_state_value": files}])
        return f'data-label="{LABEL}"' in self.answers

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
        await asyncio.gather(*(visitor.send() for visitor in visitors))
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
