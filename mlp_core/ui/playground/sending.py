"""Compute films and send them to the browser, piece by piece, while it plays the first ones.

The script itself sends them, so the visitor's next click ends the work. A browser that asked for
each piece would send its widgets' values along, and could undo a change that it had yet to see.
"""

import hashlib
from collections.abc import Sequence
from concurrent.futures import wait
from itertools import chain, pairwise

import msgspec
import streamlit as st

from mlp_core.experiments import film_queue
from mlp_core.experiments.film import FRAMES, Film, Frame
from mlp_core.ui.playground.words import score_text, warning
from mlp_core.ui.widgets.components import component

# The frames at which pieces begin. The first are short, so that the picture moves at once.
STARTS = (0, 8, 16, 28, 44, 64, 88, 112, 136)
HUGE = 1e30  # in place of a loss that is larger, or no number
PATIENCE = 0.1  # seconds between looks at whether the visitor has clicked again


def name_of(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]


def send(films: Sequence[Film]) -> None:
    spans = list(pairwise((*STARTS, FRAMES)))
    requests = [[film_queue.request(film, end) for film in films] for _, end in spans]
    try:
        with st.container(key="pieces"):
            for (first, end), needed in zip(spans, requests, strict=True):
                while wait(needed, PATIENCE).not_done:
                    st.session_state.get("films")  # here Streamlit ends a run that is out of date
                for request in needed:
                    request.result()
                data = msgspec.json.encode([piece(film, first, end) for film in films])
                component("piece")(key=f"piece-{first}", data=data)
    finally:
        for request in chain(*requests):
            request.cancel()


def piece(film: Film, first: int, end: int) -> dict[str, object]:
    return {
        "film": name_of(film.recipe, film.edits),
        "first": first,
        "frames": [_frame(film, frame) for frame in film.frames[first:end]],
        "diverged": film.diverged if first <= len(film.frames) < end else "",
    }


def _frame(film: Film, frame: Frame) -> dict[str, object]:
    scores = frame.train, frame.validation
    return msgspec.structs.asdict(frame.picture) | {
        "step": frame.step,
        "epoch": frame.step / film.recipe.steps_per_epoch,
        "losses": [score.loss if score.loss < HUGE else HUGE for score in scores],
        "scores": [score_text(score, film.recipe.metric) for score in scores],
        "warning": warning(frame, film.frames[0], film.recipe),
    }
