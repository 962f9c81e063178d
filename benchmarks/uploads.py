"""The memory of server and worker while visitors upload large pictures at once, all on loopback.

Each crowd gets a fresh server. As in classroom.py, the visitors speak Streamlit's protocol.
"""

import asyncio
import io
import json
import re
import time
from itertools import cycle

import psutil
import requests
from PIL import Image
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection

from benchmarks.stopwatch import serving, wait_for_worker
from benchmarks.wire import Tab, connections
from tests.browser.driver import Server
from tests.pictures import DIGITS, dark, phone_photo, saved, turned

CARD = re.compile(r'<[^>]*data-model="bn-5"[^>]*>')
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

    async def upload(self, content: bytes, digit: int) -> bool:
        """Whether bn-5 read it as that digit."""
        await asyncio.to_thread(self._put, content)
        files = {"uploaded_file_info": [{"file_id": "picture", "name": "picture"}]}
        await self.send([{"id": self.uploader, "file_uploader_state_value": files}])
        return any(f'data-label="{digit}"' in card for card in CARD.findall(self.answers))

    def _put(self, content: bytes) -> None:
        with requests.Session() as http:
            http.trust_env = False  # no proxy
            token = http.get(f"{self.server.url}/_stcore/health").cookies["_streamlit_xsrf"]
            http.put(
                f"{self.server.url}/_stcore/upload_file/{self.session}/picture",
                files={"file": ("picture", content)},
                headers={"X-Xsrftoken": str(token)},
            ).raise_for_status()


async def crowd(server: Server, count: int, files: list[bytes]) -> str:
    """The visitors take turns with the files, which show the digits from 0."""
    processes = psutil.Process(server.process.pid), *server.workers()

    def megabytes() -> float:
        return sum(process.memory_info().rss for process in processes) / 1e6

    async with connections(server, count) as sockets:
        visitors = [Visitor(socket, server) for socket in sockets]
        await asyncio.gather(*(visitor.send() for visitor in visitors))
        samples, start = [megabytes()], time.perf_counter()
        turns = zip(visitors, cycle(enumerate(files)), strict=False)
        answers = asyncio.gather(*(visitor.upload(file, digit) for visitor, (digit, file) in turns))
        while not answers.done():
            await asyncio.sleep(SAMPLE_SECONDS)
            samples.append(megabytes())
        return (
            f"{sum(answers.result())} read right in {time.perf_counter() - start:.0f} s; "
            f"{samples[0]:,.0f} MB before, {max(samples):,.0f} MB at most, "
            f"{samples[-1]:,.0f} MB afterwards (server + worker)"
        )


def phone_heic(digit: int) -> bytes:
    """As an iPhone saves a photo: in tiles, and on its side."""
    photo = Image.open(io.BytesIO(phone_photo(DIGITS[digit], shadow=True))).resize((4032, 3024))
    return turned(photo, "HEIF", tile_size=512, enc_params={"preset": "ultrafast"})


def largest_png(digit: int) -> bytes:
    return saved(dark(DIGITS[digit]).resize((8060, 8060)).convert("RGBA"), compress_level=1)


def main() -> None:
    for name, count, make in ("12 MP HEIC", 30, phone_heic), ("65 MP PNG", 8, largest_png):
        files = list(map(make, range(min(count, len(DIGITS)))))
        with serving() as server:
            asyncio.run(crowd(server, 1, [saved(dark(DIGITS[0]))]))  # starts the worker
            wait_for_worker(server)
            result = asyncio.run(crowd(server, count, files))
            print(f"{count} × {name} of {len(files[0]) / 1e6:.1f} MB: {result}", flush=True)


if __name__ == "__main__":
    main()
