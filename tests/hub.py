"""A small CIFAR-10, and a server on loopback to download it from."""

import hashlib
import io
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from tests.pictures import saved

IMAGES = np.random.default_rng(0).integers(256, size=(12, 32, 32, 3), dtype=np.uint8)
LABELS = np.arange(12) % 10


def parquet(images=IMAGES, labels=LABELS, column="img"):
    cells = [{"bytes": saved(Image.fromarray(image)), "path": None} for image in images]
    content = io.BytesIO()
    pq.write_table(pa.table({column: cells, "label": labels}), content)
    return content.getvalue()


FOLDER = "datasets/uoft-cs/cifar10/resolve/0b2714987fa478483af9968de7c934580d0bb9a2/plain_text/"
CONTENT = parquet()
DIGEST = hashlib.sha256(CONTENT).hexdigest()


class Hub(ThreadingHTTPServer):
    """Like the real one, it redirects to where a file is kept."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.requests = []  # the name of each file asked for, and the first byte wanted
        self.flowing = threading.Event()  # while it is clear, an answer stalls halfway
        self.mend()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def mend(self):
        self.body, self.ranges = CONTENT, True
        self.statuses = []  # of the next answers
        self.headers = {}  # of those that refuse
        self.cut_after = None  # how many bytes a connection lasts
        self.flowing.set()

    def __exit__(self, *_):
        self.flowing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        if not self.path.startswith("/kept/"):
            return self.answer(302, {"Location": f"/kept{self.path}"})
        start = int(re.sub(r"\D", "", self.headers.get("Range", "0")))
        hub.requests.append((self.path.removeprefix(f"/kept/{FOLDER}"), start))
        size = len(hub.body)
        if hub.statuses and (status := hub.statuses.pop(0)) != 200:
            self.answer(status, hub.headers)
        elif not (start and hub.ranges):
            self.answer(200, {}, hub.body)
        elif start < size:
            self.answer(
                206, {"Content-Range": f"bytes {start}-{size - 1}/{size}"}, hub.body[start:]
            )
        else:
            self.answer(416, {"Content-Range": f"bytes */{size}"})

    def answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if body := body[: self.server.cut_after]:
            with suppress(ConnectionError):
                self.wfile.write(body[: len(body) // 2])
                self.server.flowing.wait()
                self.wfile.write(body[len(body) // 2 :])

    def log_message(self, *_):
        pass
