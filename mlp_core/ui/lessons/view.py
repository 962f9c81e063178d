"""One lesson: its question, the reader's guess, and the ways onward."""

from functools import partial

import streamlit as st

from mlp_core.data.datasets import is_available
from mlp_core.experiments.lessons.attempts import begin, in_the_way, latest
from mlp_core.experiments.lessons.lesson import Lesson
from mlp_core.runs.classroom import Classroom
from mlp_core.runs.limits import STORED_LIMIT
from mlp_core.runs.run import ACTIVE, LOCAL, Run
from mlp_core.ui.kit.differences import differences
from mlp_core.ui.kit.downloads import offer_download, offer_extractor
from mlp_core.ui.kit.live import follow
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.lessons.course import Course
from mlp_core.ui.lessons.results import show_points, show_progress
from mlp_core.ui.playground import by_hand_state
from mlp_core.ui.playground import links as playground
from mlp_core.ui.train import links as train
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.errors import attempt, show_refusal
from mlp_core.ui.widgets.markup import literal, note, tag, text, warn


def show_lesson(course: Course) -> None:
    if course.is_lost:
        warn("The link names a lesson that is not here. This is the first one.")
    lesson = course.lesson
    recipes, runs = lesson.named_recipes(), latest(workspace(), lesson)
    dataset = recipes[0][1].dataset
    with st.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", key="lesson-head"
    ):
        st.html(tag("h2", course.title(course.name)))
        _ways_onward(course, lesson, runs)
    text(lesson.question)
    offer_download(dataset, "This lesson needs all of it.")
    datasets = [recipe.dataset for _, recipe in recipes]
    if not runs:
        offer_extractor(*datasets)
    making_room = in_the_way(workspace(), lesson, course.sound.values())
    busy = any(run.status in ACTIVE for run in runs)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        guess = _ask_for_guess(course.name, lesson)
        label = "Run it again" if runs else "Run the experiment"
        st.button(
            "Make room and run" if making_room and not busy else label,
            f"run-{course.name}",
            type="primary" if not runs and (guess or not lesson.choices) else "secondary",
            icon=":material/play_arrow:",
            help=literal(_what_would_go(making_room)) if making_room else None,
            disabled=busy or not all(map(is_available, datasets)),
            on_click=attempt,
            args=("lesson", _run, lesson, making_room),
        )
    show_refusal("lesson")
    with st.container():
        if making_room and not runs:
            note(_what_would_go(making_room))
        if dataset.cloud and not runs:
            show_points(recipes)
    if runs:
        follow([run.id for run in runs], lambda now: show_progress(lesson, now, guess))
    if making_room and runs and not busy:  # below the reading, which has to stay in view
        note(_what_would_go(making_room))
    if runs:
        offer_extractor(*datasets)
    differences(recipes)


def _run(lesson: Lesson, making_room: list[Run]) -> None:
    """A second press can arrive before the button is disabled, or from another tab."""
    if not any(run.status in ACTIVE for run in latest(workspace(), lesson)):
        begin(workspace(), lesson, making_room)


def _ask_for_guess(name: str, lesson: Lesson) -> str | None:
    """Nothing is chosen at first. A lecturer can run the lesson without a guess."""
    labels = {key: literal(words) for key, words in lesson.choices.items()}
    guess = address.get("guess") if address.get("guess") in labels else None
    if labels:
        st.html(tag("b", "Your guess:"), width="content")
        bound = controls.bind(f"guess-{name}", guess, labels, partial(_guess, lesson))
        bound |= {"format_func": labels.__getitem__, "label_visibility": "collapsed"}
        st.pills("Your guess", list(labels), default=guess, required=True, wrap=True, **bound)
    return guess


def _guess(lesson: Lesson, key: str) -> None:
    address.put(guess=key)
    if workspace().owner != LOCAL:  # even before the lecturer has come
        attempt("lesson", Classroom(workspace().store).guess, workspace().owner, lesson.file, key)


def _ways_onward(course: Course, lesson: Lesson, runs: list[Run]) -> None:
    key = lesson.open or list(lesson.runs)[-1]
    recipe, hint = lesson.recipe(key), f"With the settings of “{literal(lesson.runs[key].name)}”"
    if lesson.by_hand:
        query = by_hand_state.link_to(lesson.by_hand)
        st.page_link("pages/playground.py", label=by_hand_state.VIEW, query_params=query)
    if recipe.dataset.cloud:
        query = playground.link_to(recipe)
        st.page_link(
            "pages/playground.py", label="Open in Playground", help=hint, query_params=query
        )
    else:
        query = {"dataset": recipe.dataset.name} | train.link_to(recipe, "original")
        query |= {"run": runs[list(lesson.runs).index(key)].id} if runs else {}
        st.page_link("pages/train.py", label="Open in Train", help=hint, query_params=query)
    if following := course.following:
        is_done = bool(runs) and all(run.status == "finished" for run in runs)
        st.button(
            "Next",
            f"next-{course.name}",
            type="primary" if is_done else "secondary",
            on_click=course.open,
            args=(following,),
        )


def _what_would_go(runs: list[Run]) -> str:
    titles = ", ".join(f"“{title}”" for title in dict.fromkeys(run.lesson for run in runs))
    numbers = ", ".join(f"#{run.number}" for run in runs)
    return (
        f"You can keep {STORED_LIMIT} runs. To leave room, running this lesson deletes {numbers}, "
        f"from {titles}. A lesson can be run again. To keep a run, rename it on the Runs page."
    )
