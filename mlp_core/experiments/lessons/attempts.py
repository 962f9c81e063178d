"""A lesson's runs in a workspace: finding them again, and making room for new ones."""

from collections.abc import Iterable
from itertools import groupby

from mlp_core.experiments.lessons.lesson import Lesson, unnumbered
from mlp_core.runs import limits
from mlp_core.runs.run import LOCAL, Group, Run
from mlp_core.runs.workspace import Workspace, new_id

SPARE = 4  # of a visitor's runs, left free for what a lesson invites them to try

Attempt = list[Run]  # the runs of one click, in the lesson's order


def attempts(workspace: Workspace) -> list[Attempt]:
    """The newest first."""
    runs = (run for run in workspace.runs() if run.lesson)
    return [list(click)[::-1] for _, click in groupby(runs, lambda run: run.group)]


def latest(workspace: Workspace, lesson: Lesson) -> Attempt:
    """The last attempt from which no run has been deleted.

    It is known by its file and its recipes, so that neither a copy of a lesson nor an edited one
    reads the old runs.
    """
    wanted = [recipe for _, recipe in lesson.named_recipes()]
    own = (runs for runs in attempts(workspace) if _origin(runs) in (lesson.file, lesson.title))
    return next((runs for runs in own if [run.recipe for run in runs] == wanted), [])


def _origin(runs: Attempt) -> str:
    """The lesson's file, which ends its group's id. Older runs name only its title."""
    assert runs[0].group is not None
    return unnumbered(runs[0].group.id.partition(" ")[2]) or runs[0].lesson


def in_the_way(workspace: Workspace, lesson: Lesson, course: Iterable[Lesson]) -> list[Run]:
    """The runs to delete so that a visitor stays within the limit. Empty if that cannot help.

    Only finished runs that a lesson can make again are offered, and none that was renamed or
    steered. Repeats go first, and then the lessons that were run longest ago.
    """
    excess = len({run.entry for run in workspace.runs()}) + len(lesson.runs) - limits.STORED_LIMIT
    if workspace.owner == LOCAL or excess + SPARE <= 0:
        return []
    made = {(each.title, run.name) for each in course for run in each.runs.values()}
    seen, repeats, others = {lesson.file}, list[Attempt](), list[Attempt]()
    for runs in attempts(workspace):
        (repeats if _origin(runs) in seen else others).insert(0, runs)
        seen.add(_origin(runs))
    chosen: list[Run] = []
    for runs in repeats + others:
        untouched = (run for run in runs if (run.lesson, run.name) in made and not run.rate_changes)
        chosen += [run for run in untouched if run.status == "finished"]
        if len(chosen) >= excess + SPARE:
            break
    return chosen if len(chosen) >= excess else []


def begin(workspace: Workspace, lesson: Lesson, making_room: Iterable[Run] = ()) -> None:
    """Nothing is deleted for runs that the queue would refuse."""
    with workspace.store.writing() as tx:
        limits.check_room_in_queue(tx, workspace.owner, len(lesson.runs))
    unchanged = workspace.runs()  # another tab may have renamed or deleted one since it was offered
    for run in making_room:
        if run in unchanged:
            workspace.delete(run.id)
    group = Group(id=f"{new_id()} {lesson.file}", kind="lesson", title=lesson.title)
    workspace.start(lesson.named_recipes(), group)
