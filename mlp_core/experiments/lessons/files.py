"""Finding lessons' files and reading them. A mistake in one is named."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, get_args

import msgspec

from mlp_core.data.datasets import BUILT_IN
from mlp_core.errors import LabError
from mlp_core.experiments.lessons.claims import METRICS, parse_claim
from mlp_core.experiments.lessons.lesson import Lesson
from mlp_core.models.activations import ACTIVATIONS
from mlp_core.models.architecture import NETWORKS
from mlp_core.paths import ASSETS, home
from mlp_core.runs.run import Quantity

MAX_FILE_BYTES = 64 * 1024
CURLY_QUOTES = "“”„‘’"

_NUMBERED = re.compile(r"(?:(\d+)-(?=.))?(.*)", re.DOTALL)
_CHOICES = {"chart": get_args(Quantity), "model": NETWORKS, "by_hand.activation": ACTIVATIONS}


def lesson_files() -> dict[str, Path]:
    """By the name in their link: the lessons that ship, then a teacher's own.

    Of files that would share a name, the last keeps it, so a teacher can take over a shipped link.
    The others stay in the list, as NAME-2 and so on.
    """
    files = [file for folder in (ASSETS, home()) for file in _in_order(folder / "lessons")]
    names = [_number_and_name(file)[1] for file in files]
    for place in reversed(range(len(names))):
        if (name := names[place]) in names[place + 1 :]:
            names[place] = next(f"{name}-{n}" for n in count(2) if f"{name}-{n}" not in names)
    return dict(zip(names, files, strict=True))


def load_lesson(path: Path) -> Lesson:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise LabError(f"it is larger than {MAX_FILE_BYTES // 1024} KB.")
        lesson = msgspec.convert(_parse_toml(path.read_text(encoding="utf-8-sig")), Lesson)
        _check(lesson)
    except UnicodeDecodeError as error:
        raise LabError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise LabError(f"{path.name}: its brackets are nested too deeply.") from error
    except (OSError, ValueError, msgspec.ValidationError) as error:
        message = f"{path.name}: {error}".replace("`$.", "`")
        for field, choices in _CHOICES.items():
            message += f". Choose one of {', '.join(choices)}." * message.endswith(f"`{field}`")
        raise LabError(message) from error
    return lesson


def _in_order(folder: Path) -> list[Path]:
    """Numbered files first, 2 before 10. Editors and macOS leave hidden ones beside them."""
    files = (file for file in folder.glob("*") if file.suffix.lower() == ".toml" and file.is_file())
    return sorted((f for f in files if not f.name.startswith((".", "~"))), key=_number_and_name)


def _number_and_name(file: Path) -> tuple[float, str]:
    number, name = _NUMBERED.findall(file.stem)[0]
    return float(number or "inf"), name


def _parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        # Within a text a curly quote does no harm. One beside an = or at a line's end does.
        misplaced = re.compile(rf"[=\[,]\s*[{CURLY_QUOTES}]|[{CURLY_QUOTES}]\s*[,\]}}]?\s*$")
        lines = text.split("\n")
        place = re.search(r"line (\d+)", str(error))
        number = int(place[1]) if place else len(lines)
        if misplaced.search(lines[number - 1]):
            raise LabError(
                f"line {number} has a curly quote, as word processors write them. Type a plain "
                '" in its place.'
            ) from error
        raise


def _check(lesson: Lesson) -> None:
    if lesson.dataset not in BUILT_IN:
        raise LabError(f"`dataset` must be one of {', '.join(BUILT_IN)}.")
    if lesson.open not in (None, *lesson.runs):
        raise LabError(f"`open` must be one of {', '.join(lesson.runs)}.")
    for run in lesson.runs:
        with _blaming(f"`points` or `runs.{run}.points`"):
            lesson.dataset_for(run)
        with _blaming(f"`settings` or `runs.{run}.settings`"):
            if problems := lesson.recipe(run).problems():
                raise LabError(problems[0])
    claims = {f"guesses.{key}.right_if": guess.right_if for key, guess in lesson.guesses.items()}
    named = {"reading": lesson.quotes}
    for field, texts in ({"expect": lesson.expect} | claims).items():
        with _blaming(f"`{field}`"):
            named[field] = [n for c in map(parse_claim, texts) for n in (c.figure, c.other) if n]
    known = {f"{run}.{metric}" for run in lesson.runs for metric in METRICS}
    for field, names in named.items():
        if unknown := [name for name in names if name not in known]:
            raise LabError(
                f"`{field}` names {unknown[0]}. Write run.metric, with a run out of "
                f"{', '.join(lesson.runs)} and a metric out of {', '.join(METRICS)}."
            )
    if len(set(lesson.choices.values())) < len(lesson.guesses):
        raise LabError("two of its `guesses` have the same text.")


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except LabError as error:
        raise LabError(f"in {place}: {error}") from error
