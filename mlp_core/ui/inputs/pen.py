"""The pen's own way to the server, which it takes twenty times a second.

Even the smallest Streamlit rerun costs twice as much as four networks' answers. So a page opens an
endpoint, and the browser posts its drawing to that secret address. Nothing here may call
Streamlit, since no script is running. The camera's frames take the same way.
"""

import asyncio
import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import Annotated
from weakref import WeakValueDictionary

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from mlp_core.ui.inputs.pace import Heard, Pace
from mlp_core.ui.widgets.markup import Html

ADDRESS = "pen/{token}"  # relative: a proxy may add a prefix
MOST_BYTES = 4_000_000  # of a request; a drawing is refused for its many points long before
LONGEST_QUEUE = 4  # of requests, that a pen in motion may join

Parts = dict[str, Html]  # by the name of their slot
_Coordinate = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]

encode = msgspec.json.Encoder(enc_hook=str).encode  # it takes no subclass of str, such as Html


class PenStroke(msgspec.Struct, frozen=True):
    id: int  # higher for each new stroke
    points: Annotated[list[tuple[_Coordinate, _Coordinate]], msgspec.Meta(min_length=1)]


class Drawing(msgspec.Struct, frozen=True):
    """All of it, as ui/web/pen sends it."""

    number: int = 0  # higher for each new request
    strokes: list[PenStroke] = []
    moving: bool = False  # the last stroke is still being drawn
    urgent: bool = True  # a stroke has ended or was taken back; other requests keep to the pace
    frame: bytes = b""  # a JPEG, which the camera sends in place of strokes


class Pad(msgspec.Struct):
    """The server's copy of a visitor's drawing, from page to page."""

    sent: Drawing = Drawing()
    taken: int = 0  # the id of the last stroke that was used up

    def receive(self, text: str | bytes) -> None:
        """A request may come after a later one."""
        drawing = msgspec.json.decode(text, type=Drawing)
        if drawing.number > self.sent.number:
            self.sent = drawing

    def drawing(self) -> Drawing:
        """Without the strokes that were taken."""
        sent = self.sent
        strokes = [stroke for stroke in sent.strokes if stroke.id > self.taken]
        return msgspec.structs.replace(sent, strokes=strokes)

    def take(self, drawing: Drawing) -> None:
        """Wipe these strokes off the canvas. Any drawn since then stay."""
        self.taken = max([self.taken, *(stroke.id for stroke in drawing.strokes)])


class Endpoint:
    """Where one page answers one visitor. It is open for as long as someone holds it."""

    def __init__(self, pad: Pad, answer: Callable[[Drawing], Parts | None]) -> None:
        self.pad, self.answer, token = pad, answer, secrets.token_hex(16)
        self.address = ADDRESS.format(token=token)
        self.seconds = 0.0  # that its last reply to a request took
        _endpoints[token] = self

    def reply(self) -> dict[str, object]:
        """To the latest drawing. With None for its parts, the slots keep what they show."""
        drawing = self.pad.drawing()
        return {"number": drawing.number, "parts": self.answer(drawing)}

    def timed_reply(self) -> dict[str, object]:
        began, reply = time.monotonic(), self.reply()
        self.seconds = time.monotonic() - began
        return reply


_endpoints = WeakValueDictionary[str, Endpoint]()
_pace = Pace()
_in_turn = ThreadPoolExecutor(1)  # sooner than a whole class fighting for the GIL
_queue = set[asyncio.Future[dict[str, object]]]()


async def answer_request(request: Request) -> Response:
    if not (endpoint := _endpoints.get(request.path_params["token"])):
        return Response(status_code=HTTPStatus.GONE)  # the page is about to name another
    try:
        endpoint.pad.receive(await request.body())
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, ClientDisconnect):
        return Response(status_code=HTTPStatus.BAD_REQUEST)
    drawing = endpoint.pad.sent
    heard = Heard(
        id(endpoint.pad), drawing.urgent, time.monotonic(), time.process_time(), endpoint.seconds
    )
    reply: dict[str, object] = {"number": drawing.number, "pause": _pace.pause_after(heard)}
    if drawing.moving and not drawing.urgent and len(_queue) >= LONGEST_QUEUE:
        reply["parts"] = None  # a rush, which the pace has yet to catch up with
    else:
        _queue.add(work := asyncio.wrap_future(_in_turn.submit(endpoint.timed_reply)))
        work.add_done_callback(_queue.discard)
        reply |= await work
    return Response(encode(reply), media_type="application/json")
