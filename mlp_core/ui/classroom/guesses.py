"""The room's guesses at a lesson, and then the answer, for a projector."""

from collections import Counter
from collections.abc import Collection

import streamlit as st

from mlp_core.data.datasets import is_available
from mlp_core.experiments.lessons.attempts import begin, latest
from mlp_core.experiments.lessons.lesson import Lesson
from mlp_core.runs.classroom import Classroom
from mlp_core.runs.run import ACTIVE, Run
from mlp_core.ui.kit.live import follow
from mlp_core.ui.kit.visitor import lecturers_only, workspace
from mlp_core.ui.lessons.course import Course
from mlp_core.ui.lessons.results import final_results, show_progress
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.components import stylesheet
from mlp_core.ui.widgets.errors import attempt, explained, show_refusal
from mlp_core.ui.widgets.layout import confirm, toolbar
from mlp_core.ui.widgets.markup import Html, tag, text

PACE = 1.0  # seconds between counts


def show_guesses() -> None:
    course = Course()
    with toolbar():
        titles = {name: course.title(name) for name in course.names}
        look = {"width": 420, "label_visibility": "collapsed"}
        controls.dropdown("Lesson", "lesson", titles, course.name, write=_open, **look)
        lesson = course.lesson
        runs = latest(workspace(), lesson) if address.get("answer") == course.name else []
        if runs:
            st.button("Hide the answer", on_click=_open, args=(course.name,))
        else:
            st.button(
                "Show the answer",
                type="primary",
                help="Runs the lesson, unless you have run it already.",
                disabled=not is_available(lesson.named_recipes()[0][1].dataset),
                on_click=attempt,
                args=("answer", _reveal, course.name, lesson),
            )
        if st.button("Reset for the next class"):
            _confirm_reset(course.name, lesson)
    show_refusal("answer")
    st.html(tag("p.lab-question", lesson.question))
    right = _right_choices(lesson, runs)

    @st.fragment(run_every=PACE)
    @explained()
    @lecturers_only
    def count() -> None:
        room = Classroom(workspace().store)
        st.html(_bars(lesson, room.guesses(lesson.file), room.finished(lesson.file), right))

    count()
    if runs:
        stylesheet("lessons")
        follow([run.id for run in runs], lambda now: show_progress(lesson, now, None))


def _open(name: str) -> None:
    address.put(lesson=name, answer=None)


def _reveal(name: str, lesson: Lesson) -> None:
    runs = latest(workspace(), lesson)
    if not runs or any(run.status not in (*ACTIVE, "finished") for run in runs):
        begin(workspace(), lesson)
    address.put(answer=name)


@st.dialog("Reset the guesses?")
@explained()
def _confirm_reset(name: str, lesson: Lesson) -> None:
    @lecturers_only
    def reset() -> None:
        Classroom(workspace().store).reset(lesson.file)
        _open(name)  # which hides the answer

    text(
        f"The guesses at “{lesson.title}” will be gone for good, and nobody counts as having "
        "finished it. Students keep their runs."
    )
    confirm("Reset for good", reset)


def _right_choices(lesson: Lesson, runs: list[Run]) -> list[str]:
    is_as_written = runs and not any(run.rate_changes for run in runs)
    results = final_results(lesson, runs) if is_as_written else {}
    return lesson.right_choices(results) if results else []


def _bars(lesson: Lesson, guesses: Counter[str], finished: int, right: Collection[str]) -> Html:
    total = sum(guesses[key] for key in lesson.choices)
    rows = (
        tag(
            "div.right" if key in right else "div",
            tag("span", "✓ " * (key in right), words),
            tag("b", guesses[key]),
            style=f"--p:{guesses[key] / max(total, 1):.1%}",
            data_choice=key,
        )
        for key, words in lesson.choices.items()
    )
    counts = f"{total} guessed, " * bool(lesson.choices) + f"{finished} finished the experiment"
    return tag("div.lab-room", *rows, tag("p", counts, role="status"))
