"""A student packs a hand-in, and a lecturer checks a class's."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Any

import streamlit as st

from mlp_core.exports.handins.checking import Register, Row, remarks
from mlp_core.exports.handins.making import hand_in, obstacle
from mlp_core.models.tasks import METRICS
from mlp_core.runs.run import Run
from mlp_core.ui.kit.names import slug
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.widgets.components import web_file
from mlp_core.ui.widgets.errors import explained
from mlp_core.ui.widgets.markup import Html, table, tag, text

CONTENTS = (
    "One ZIP with the table, the plots, the model that is best on validation, and its code. "
    "A small data set goes in too."
)
BASELINE = "The baseline is the test score of always answering the commonest class, or the mean."
NAMED_STRAYS = 20
NO_PROOF = (
    "Same weights need not mean copying: the same settings and seed give the same weights. "
    "Ask each student for a seed of their own."
)


def hand_in_button(runs: Sequence[Run], key: str = "hand-in", **look: Any) -> None:
    """For ticked runs, or all the runs of a search. It is packed only when pressed."""
    reason = obstacle(runs)
    st.download_button(
        "Hand-in (ZIP)",
        partial(hand_in, workspace().store, list(runs)),
        f"hand-in-{slug(runs[0].dataset.title)}.zip" if runs else "hand-in.zip",
        key=key,
        help=reason or CONTENTS,
        disabled=bool(reason),
        icon=":material/folder_zip:",
        on_click="ignore",
        **look,
    )


def check_hand_ins() -> None:
    """The box empties itself after each drop, which frees the files. The table is the session's."""
    state = st.session_state
    register: Register = state.setdefault("hand-ins", Register(workspace()))
    key = f"hand-in-upload-{state.setdefault('hand-in-uploads', 0)}"

    def take() -> None:
        state["hand-in-uploads"] += 1
        state["hand-ins-waiting"] = [(file.name, file.getvalue()) for file in state[key] or []]

    text(
        "For lecturers: drop your students' hand-ins here, or your learning platform's ZIP of "
        "them. Every model is measured again. No code in them is run, and nothing is stored."
    )
    st.file_uploader(
        "Hand-ins",
        accept_multiple_files=True,
        key=key,
        on_change=take,
        label_visibility="collapsed",
    )
    progress = st.empty()
    if waiting := state.get("hand-ins-waiting"):  # a click may interrupt this, and it starts again
        with progress, explained():
            for done, _ in enumerate(register.add(waiting), start=1):
                text(f"Measured {done}…", muted=True)
            st.empty()
        del state["hand-ins-waiting"]
    if register.rows:
        _show(register)
    if strays := register.strays:
        more = f" and {len(strays) - NAMED_STRAYS} more" * (len(strays) > NAMED_STRAYS)
        text(f"Left out, as no hand-ins: {', '.join(strays[:NAMED_STRAYS])}{more}.", muted=True)


def _show(register: Register) -> None:
    rows, twins = register.rows, register.twins()
    counts = {
        "measured": sum(not row.problem for row in rows),
        "with a claim that differs": sum(row.misclaims for row in rows),
        "with the same weights as another": sum(map(bool, twins.values())),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        summary = ", ".join(f"{count} {what}" for what, count in counts.items())
        text(tag("b", f"{len(rows)} hand-in{'s' * (len(rows) > 1)}: "), f"{summary}.")
        st.download_button(
            "Table (CSV)",
            register.to_csv,
            "hand-ins.csv",
            icon=":material/download:",
            on_click="ignore",
        )
        st.button("Clear", on_click=st.session_state.pop, args=("hand-ins",))
    text(BASELINE, muted=True)
    if any(twins.values()):
        text(NO_PROOF, muted=True)
    st.html(f"<style>{web_file('handin.css')}</style>")
    with st.container(key="hand-in-table"):
        header = ["Hand-in", "Data set", "Network", "Validation, claimed", "Validation, measured"]
        header += ["Test, claimed", "Test, measured", "Baseline", "Remarks"]
        table(header, (_cells(row, twins[row.name]) for row in rows))


def _cells(row: Row, twins: list[str]) -> list[str | Html]:
    pairs = zip(row.claimed, row.measured, strict=True)
    scores = [METRICS[row.metric].show(score, 2) for score in (*chain(*pairs), row.baseline)]
    dataset = row.dataset + f", by {METRICS[row.metric].title}" * (row.metric != "accuracy")
    said = tag("span.lab-wrong", " ".join(remarks(row, twins)))
    return [row.name, dataset or "–", row.network or "–", *scores, said]
