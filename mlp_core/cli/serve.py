"""mlp-lab serve"""

import signal
import sys
from argparse import Namespace
from runpy import run_module

from mlp_core.paths import APP_ROOT


def run(args: Namespace) -> int:
    """Streamlit takes its other settings from the .streamlit folder beside app.py."""
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py")]
    if args.host:
        sys.argv += ["--server.address", args.host]
    if args.port:
        sys.argv += ["--server.port", str(args.port)]
    for stop in signal.SIGINT, signal.SIGTERM:  # the server passes them on, once it has shut down
        signal.signal(stop, lambda *_: sys.exit(0))
    run_module("streamlit", run_name="__main__")
    return 0
