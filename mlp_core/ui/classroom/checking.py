"""The lecturer's table of hand-ins."""

import streamlit as st

from mlp_core.exports.handins.checking import Row, remarks
from mlp_core.exports.handins.register import Register, ranked, twins
from mlp_core.models.tasks import METRICS
from mlp_core.numbers import counted
from mlp_core.ui.kit.visitor import is_in_class, lecturers_only, workspace
from mlp_core.ui.widgets.errors import explained
from mlp_core.ui.widgets.layout import confirm, download_button
from mlp_core.ui.widgets.markup import Html, table, tag, text

PACE = 3.0  # seconds between looks for new hand-ins
NAMED_STRAYS = 20
SHORT_ANSWER = 90  # characters; a longer one is folded
BASELINE = "The baseline is the test score of always answering the commonest class, or the mean."
KEPT_BACK = "“Kept back” is the score on your test split, which decides the rank."
NO_PROOF = (
    "Same weights need not mean copying: the same settings and seed give the same weights. "
    "Ask each student for a seed of their own."
)


def check_hand_ins() -> None:
    """The box empties itself after each drop, which frees the files."""
    state = st.session_state
    register: Register = state.setdefault("hand-ins", Register(workspace()))
    key = f"hand-in-upload-{state.setdefault('hand-in-uploads', 0)}"

    def take() -> None:
        state["hand-in-uploads"] += 1
        state["hand-ins-waiting"] = [(file.name, file.getvalue()) for file in state[key] or []]

    text(
        "What students hand in on their Runs page arrives here. " * is_in_class(),
        "Drop ZIPs here, or your learning platform's ZIP of them. Every model is measured again, "
        "and no code in them is run.",
    )
    look = {"key": key, "on_change": take, "label_visibility": "collapsed"}
    st.file_uploader("Hand-ins", accept_multiple_files=True, **look)  # type: ignore[call-overload]
    progress = st.empty()
    if waiting := state.get("hand-ins-waiting"):  # a click may interrupt this, and it starts again
        with progress, explained():
            for done, _ in enumerate(register.add(waiting), start=1):
                text(f"Measured {done}…", muted=True)
            del state["hand-ins-waiting"]
            st.empty()
        state.pop("hand-ins-waiting", None)
    with st.container(horizontal=True, vertical_alignment="center"):
        _actions(register)
    st.fragment(_show, run_every=PACE if is_in_class() else None)(register, _outline(register.rows))
    if strays := register.strays:
        more = f" and {len(strays) - NAMED_STRAYS} more" * (len(strays) > NAMED_STRAYS)
        text(f"Left out, as no hand-ins: {', '.join(strays[:NAMED_STRAYS])}{more}.", muted=True)


def _outline(rows: list[Row]) -> tuple[bool, bool]:
    """Which buttons apply."""
    return bool(rows), any(row.file for row in rows)


def _actions(register: Register) -> None:
    has_rows, has_files = _outline(register.rows)
    if has_rows:
        download_button("Table (CSV)", register.to_csv, "hand-ins.csv")
    if has_files:
        download_button("Hand-ins (ZIP)", register.received_zip, "hand-ins.zip")
    if has_rows and st.button("Clear"):
        _confirm_clear(register)


@st.dialog("Clear the table?")
@explained()
def _confirm_clear(register: Register) -> None:
    text("Its rows will be gone for good, and so will the ZIPs that students handed in here.")
    confirm("Clear for good", lecturers_only(register.clear))


@explained()
@lecturers_only
def _show(register: Register, outline: tuple[bool, bool]) -> None:
    if _outline(rows := register.rows) != outline:
        st.rerun()
    if not rows:
        return
    alike, kept_back = twins(rows), any(row.withheld is not None for row in rows)
    counts = {
        "measured": sum(not row.problem for row in rows),
        "with a claim that differs": sum(row.misclaims for row in rows),
        "with the same weights as another": sum(map(bool, alike.values())),
    }
    summary = ", ".join(f"{count} {what}" for what, count in counts.items())
    text(tag("b", f"{counted(len(rows), 'hand-in')}: "), f"{summary}.")
    with st.container(key="hand-in-table"):
        header = ["Hand-in", "Model", *["Kept back"] * kept_back, "Test", "Validation", "Baseline"]
        cells = (_cells(rank, row, alike[row.name], kept_back) for rank, row in ranked(rows))
        table([*header, "Answer and remarks"], cells)
    notes = [KEPT_BACK] * kept_back + [BASELINE] + [NO_PROOF] * any(alike.values())
    text(" ".join(notes), muted=True)


def _cells(rank: int | None, row: Row, alike: list[str], kept_back: bool) -> list[str | Html]:
    metric = METRICS[row.metric]

    def score(measured: float | None, claimed: float | None = None) -> Html:
        differs = claimed is not None and (row.misclaims or measured is None)
        return _two_lines(metric.show(measured, 2), f"claims {metric.show(claimed, 2)}" * differs)

    who = _two_lines(
        f"{rank}. " * bool(rank) + (row.student or row.name),
        row.name * (row.student not in ("", row.name)),
    )
    dataset = row.dataset + f", by {metric.title}" * (row.metric != "accuracy")
    validation, test = map(score, row.measured, row.claimed)
    answer = tag("div.lab-answer", row.answer)
    if len(row.answer) > SHORT_ANSWER:
        answer = tag("details", tag("summary", tag("span", row.answer[:SHORT_ANSWER], "…")), answer)
    said = tag("div", answer, tag("span.lab-wrong", " ".join(remarks(row, alike))))
    scores = [*[score(row.withheld)] * kept_back, test, validation, score(row.baseline)]
    return [who, _two_lines(dataset or "–", row.network), *scores, said]


def _two_lines(first: str, second: str) -> Html:
    return tag("div", first, tag("div.lab-muted", second))
