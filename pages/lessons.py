from mlp_core.errors import LabError
from mlp_core.experiments.lessons import lesson_files, load_lesson
from mlp_core.ui.kit import address
from mlp_core.ui.kit.components import clickable, preload_charts
from mlp_core.ui.kit.errors import explained
from mlp_core.ui.kit.layout import narrow_and_wide
from mlp_core.ui.kit.markup import tag, warn
from mlp_core.ui.lessons.view import show_lesson
from mlp_core.ui.shell import open_page

open_page("Lessons", "One question, one click, and real training runs that answer it.")

files = lesson_files()
asked = address.get("lesson") or next(iter(files))
name = asked if asked in files else next(iter(files))


def title(lesson: str) -> str:
    try:
        return load_lesson(files[lesson]).title
    except LabError:
        return f"{lesson} (has a mistake)"


left, right = narrow_and_wide()
with left:
    menu = (
        tag("button", title(n), data_pick=n, aria_pressed=str(n == name).lower()) for n in files
    )
    clickable(tag("nav.lab-menu", *menu), "lessons", lambda picked: address.put(lesson=picked))
with right, explained():
    if asked != name:
        warn("The link names a lesson that is not here. This is the first one.")
    show_lesson(load_lesson(files[name]))
preload_charts()
