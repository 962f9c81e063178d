"""Compute films and send them to the browser, piece by piece, while it plays the first ones.

The script itself sends them, so the visitor's next click ends the work. A browser that asked for
each piece would send its widgets' values along, and could undo a change that it had yet to see.
"""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import msgspec
import streamlit as st

from mlp_core.experiments.film import FRAMES, Film, Frame
from mlp_core.numbers import percent
from mlp_core.ui.playground.words import warning
from mlp_core.ui.widgets.components import component

# The frames at which pieces begin. The first are short, so that the picture moves at once.
STARTS = (0, 8, 16, 28, 44, 64, 88, 112, 136)

# All visitors' films take turns on one thread, a frame each. So a class uses one core at most.
_turns = ThreadPoolExecutor(1, "films")


def name_of(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]


def send(films: Sequence[Film]) -> None:
    with st.container(key="reel"):
        for first, end in pairwise((*STARTS, FRAMES)):
            for film in films:
                while len(film.frames) < end and not film.ended:
                    _turns.submit(film.shoot).result()
                    st.session_state.get("films")  # here Streamlit ends a run that is out of date
            data = msgspec.json.encode([piece(film, first, end) for film in films])
            component("piece")(key=f"piece-{first}", data=data)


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
        "losses": [score.loss for score in scores],
        "accuracies": [percent(score.accuracy) for score in scores],
        "warning": warning(frame, film.frames[0], film.recipe),
    }
