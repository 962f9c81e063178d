"""Serve the plotly.js inside the plotly package, so that charts work offline."""

import gzip
import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response

_PACKAGE = distribution("plotly")
ADDRESS = f"plotly-{_PACKAGE.version}.js"  # relative: a proxy may add a prefix

# Its last statement sets up fifty kinds of chart, maps and 3D among them: P.register([a(),b(),…])
_ALL_KINDS = re.compile(rb"\.register\(\[((?:[\w$]+\(\),){20,}[\w$]+\(\))\]\)")


def answer_request(_: Request) -> Response:
    headers = {"content-encoding": "gzip", "cache-control": "public, max-age=31536000, immutable"}
    return Response(_compressed(), headers=headers, media_type="text/javascript")


@cache
def _compressed() -> bytes:
    """That statement takes most of its start-up, so it becomes P.kinds=[a,b,…], for chart.js."""
    whole = Path(str(_PACKAGE.locate_file("plotly/package_data/plotly.min.js"))).read_bytes()
    lazy = _ALL_KINDS.sub(lambda found: b".kinds=[%s]" % found[1].replace(b"()", b""), whole)
    return gzip.compress(lazy, compresslevel=2)
