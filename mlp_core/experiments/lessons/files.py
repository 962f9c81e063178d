"""Finding lessons' files and reading them. A mistake in one is named."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from mlp_core.data.datasets import BUILT_IN
from mlp_core.data.shelf import Shelf
from mlp_core.errors import LabError
from mlp_core.experiments.lessons.claims import metrics_of, parse_claim
from mlp_core.experiments.lessons.lesson import Guess, Lesson, LessonFields, LessonRun, unnumbered
from mlp_core.experiments.lessons.mistakes import convert, parse_toml
from mlp_core.paths import ASSETS, home, write_atomically
from mlp_core.runs.quantities import quantities_of
from mlp_core.runs.run import CLASS

MAX_FILE_BYTES = 64 * 1024

_NUMBERED = re.compile(r"(?:(\d+)-(?=.))?(.*)", re.DOTALL)


def lesson_files() -> dict[str, Path]:
    """By the name in their link: the lessons that ship, then a teacher's own.

    Of files that would share a name, the last keeps it, so a teacher can take over a shipped link.
    The others stay in the list, as NAME-2 and so on.
    """
    files = _in_order(ASSETS / "lessons") + own_lessons()
    names = [_number_and_name(file)[1] for file in files]
    for place in reversed(range(len(names))):
        if (name := names[place]) in names[place + 1 :]:
            names[place] = next(f"{name}-{n}" for n in count(2) if f"{name}-{n}" not in names)
    return dict(zip(names, files, strict=True))


def own_lessons() -> list[Path]:
    return _in_order(home() / "lessons")


def add_lesson(file_name: str, content: bytes) -> None:
    """Only a sound one joins the course. It replaces a teacher's own of the same name."""
    stem = "-".join(re.findall(r"\w+", file_name.rpartition(".")[0] or file_name))[:50]
    with TemporaryDirectory() as folder:
        (draft := Path(folder, f"{stem or 'lesson'}.toml")).write_bytes(content)
        load_lesson(draft)
    (home() / "lessons").mkdir(parents=True, exist_ok=True)
    write_atomically(home() / "lessons" / draft.name, content)


def load_lesson(path: Path) -> Lesson:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise LabError(f"it is larger than {MAX_FILE_BYTES // 1024} KB.")
        lesson = _convert(parse_toml(path.read_text(encoding="utf-8-sig")))
        _check(lesson)
    except UnicodeDecodeError as error:
        raise LabError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise LabError(f"{path.name}: its brackets are nested too deeply.") from error
    except OSError as error:
        raise LabError(f"{path.name} cannot be read: {error.strerror}.") from error
    except ValueError as error:
        raise LabError(f"{path.name}: {error}") from error
    origin = "shipped" if path.is_relative_to(ASSETS) else "own"
    return msgspec.structs.replace(lesson, file=unnumbered(f"{origin}/{path.name}"))


def _in_order(folder: Path) -> list[Path]:
    """Numbered files first, 2 before 10. Editors and macOS leave hidden ones beside them."""
    files = (file for file in folder.glob("*") if file.suffix.lower() == ".toml" and file.is_file())
    return sorted((f for f in files if not f.name.startswith((".", "~"))), key=_number_and_name)


def _number_and_name(file: Path) -> tuple[float, str]:
    number, name = _NUMBERED.findall(file.stem)[0]
    return float(number or "inf"), name


def _convert(fields: dict[str, Any]) -> Lesson:
    """The runs and guesses go first, one by one, so that a message can name the faulty one."""
    for table, shape in ("runs", LessonRun), ("guesses", Guess):
        if isinstance(entries := fields.get(table), dict):
            for key, entry in entries.items():
                convert(entry, shape, f"{table}.{key}.")
    return Lesson(**msgspec.structs.asdict(convert(fields, LessonFields)))


def _check(lesson: Lesson) -> None:
    if lesson.dataset not in BUILT_IN and not Shelf(CLASS).is_taken(lesson.dataset):
        names = [*BUILT_IN, *(dataset.name for dataset in Shelf(CLASS).datasets())]
        raise LabError(f"`dataset` must be one of {', '.join(names)}.")
    if lesson.open not in (None, *lesson.runs):
        raise LabError(f"`open` must be one of {', '.join(lesson.runs)}.")
    for run in lesson.runs:
        with _blaming(f"`points` or `runs.{run}.points`"):
            lesson.dataset_for(run)
        with _blaming(f"`settings` or `runs.{run}.settings`"):
            if problems := lesson.recipe(run).problems():
                raise LabError(problems[0])
    metric, *others = {recipe.metric for _, recipe in lesson.named_recipes()}
    if others:
        raise LabError("its runs cannot share a chart, since their points are scored differently.")
    if lesson.chart not in (quantities := quantities_of(metric)):
        raise LabError(f"for these runs, `chart` must be one of {', '.join(quantities)}.")
    claims = {f"guesses.{key}.right_if": guess.right_if for key, guess in lesson.guesses.items()}
    named = {"reading": lesson.quotes}
    for field, texts in ({"expect": lesson.expect} | claims).items():
        with _blaming(f"`{field}`"):
            named[field] = [n for c in map(parse_claim, texts) for n in (c.result, c.other) if n]
    known = {f"{run}.{name}" for run in lesson.runs for name in metrics_of(metric)}
    for field, names in named.items():
        if unknown := [name for name in names if name not in known]:
            raise LabError(
                f"`{field}` names {unknown[0]}. Write run.metric, with a run out of "
                f"{', '.join(lesson.runs)} and a metric out of {', '.join(metrics_of(metric))}."
            )
    if len(set(lesson.choices.values())) < len(lesson.guesses):
        raise LabError("two of its `guesses` have the same text.")


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except LabError as error:
        raise LabError(f"in {place}: {error}") from error
