"""Find the models in a file that a student or a learning platform sent.

Only models, summaries and answers are read, and only into memory. Code is never opened.
"""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from mlp_core.data.archives import is_hidden, open_zip
from mlp_core.data.sources.images.files import File, in_upload, in_zip
from mlp_core.errors import LabError
from mlp_core.exports.handins.making import ANSWER, CLAIMS, MODEL, SUMMARY
from mlp_core.exports.script.data_file import data_name, model_name
from mlp_core.models.files import ZIP_ENTRY, ZIP_START, from_bytes
from mlp_core.models.model import Model
from mlp_core.models.tasks import METRICS

MAX_DEPTH, MAX_FOLDERS = 4, 20  # ZIPs within ZIPs, and folders within folders in each
MAX_ENTRIES = 20_000  # in one ZIP
MAX_READ_MB = 500  # from one file, unpacked. The time to measure models grows with their size
MODELS = (".safetensors", ".npz")
CAUSES = {
    ".pth": "A .pth file can run code, so it is never opened.",
    ".onnx": "An ONNX file cannot be measured here.",
    **dict.fromkeys((".rar", ".7z", ".tar", ".gz", ".tgz"), "Of archives, only a ZIP is opened."),
}
# How learning platforms begin the name of each file or folder of one student.
SENDER = re.compile(
    r".+_attempt_[\d-]+"  # Blackboard
    r"|.+_\d+_assignsubmission"  # Moodle
    r"|[^_]+(_late)?_\d+(?=_\d+_)"  # Canvas
    r"|\d+-\d+ - .+?(?= - )",  # Brightspace
    re.IGNORECASE,
)
NO_MODEL = "There is no .safetensors or .npz model in it."

Claims = tuple[float | None, float | None]  # validation and test


class Sent(NamedTuple):
    path: tuple[str, ...]  # through folders and ZIPs
    model: Model | None = None
    claims: Claims = (None, None)
    problem: str = ""  # why there is no model
    is_stray: bool = False  # a file that is no hand-in, and names no student
    is_extra: bool = False  # a second model in one hand-in
    written: str = ""  # the text of its hand-in's answer file


def find_models(uploads: Sequence[tuple[str, bytes]]) -> Iterator[Sent]:
    """In files that came together. One model is in memory at a time."""
    files = [in_upload(name, content) for name, content in uploads]
    for file in files:  # several may have one name
        if _is_tried(file):
            yield from _Search().open(file.path, file, depth=0)
    tried = {_sender(file.path[0]) for file in files if _is_tried(file)}
    yield from _without_model((), [file for file in files if _sender(file.path[0]) not in tried])


def only_model(name: str, content: bytes) -> Model:
    """The model in a file that is one, or is one hand-in."""
    file = in_upload(name, content)
    found = _Search().open(file.path, file, depth=0, is_students=True)
    first, *others = islice((each for each in found if not (each.is_stray or each.is_extra)), 2)
    if others:
        raise LabError("The ZIP holds several models or hand-ins. Add one of them.")
    if not first.model:
        raise LabError(first.problem)
    return first.model


class _Search:
    def __init__(self) -> None:
        self.bytes_left = MAX_READ_MB * 2**20

    def open(
        self,
        path: tuple[str, ...],
        file: File,
        depth: int,
        summary: File | None = None,
        is_students: bool = False,
    ) -> Iterator[Sent]:
        try:
            if cause := CAUSES.get(_suffix(file)):
                raise LabError(cause)
            content = self._read(file)
            is_zip = content.startswith(ZIP_START) and _suffix(file) != ".npz"
            if is_zip or _suffix(file) == ".zip":
                yield from self._among(path, self._listed(content, depth), depth + 1, is_students)
            else:
                model = from_bytes(content)
                yield Sent(path, model, self._claims(model, summary))
        except LabError as error:
            yield Sent(path, problem=str(error))

    def _among(
        self, path: tuple[str, ...], files: list[File], depth: int, is_students: bool
    ) -> Iterator[Sent]:
        """One folder: a hand-in, a wrapping around one, or a class's hand-ins.

        If it is known to be one student's, what lies beside their one model is theirs too.
        """
        here = {file.path[0]: file for file in files if len(file.path) == 1}
        if MODEL in here:
            written = self._text(here.get(ANSWER))
            found = self.open(path, here[MODEL], depth, here.get(SUMMARY))
            yield from (f._replace(written=written) for f in found)
            for name in here:  # what its train.py saved, perhaps after an edit
                if name.endswith(model_name("")):
                    yield from (
                        f._replace(is_extra=True, written=written)
                        for f in self.open((*path, name), here[name], depth)
                    )
            return
        entries = defaultdict(list)
        for file in files:
            entries[file.path[0]].append(file)
        promising = [name for name, inside in entries.items() if any(map(_may_hold_model, inside))]
        served = set(map(_sender, promising))
        rest = [file for file in files if _sender(file.path[0]) not in served]
        if not promising and not any(map(SENDER.match, entries)):
            yield Sent(path, problem=_why_none(files))
        elif len(promising) != 1 or not is_students:
            yield from _without_model(path, rest)
        hand_ins = {*promising, *(entries.keys() - here.keys())}
        for name in promising:
            is_one = is_students or len(hand_ins) > 1 or bool(SENDER.match(name))
            if name in here:
                yield from self.open((*path, name), here[name], depth, here.get(SUMMARY), is_one)
            else:
                inside = [File(file.path[1:], file.read) for file in entries[name]]
                yield from self._among((*path, name), inside, depth, is_one)

    def _listed(self, content: bytes, depth: int) -> list[File]:
        if depth == MAX_DEPTH:
            raise LabError(f"It is packed in more than {MAX_DEPTH} ZIPs, one inside the other.")
        if content.count(ZIP_ENTRY) > MAX_ENTRIES:  # even listing a million of them takes long
            raise LabError(f"The ZIP holds more than {MAX_ENTRIES:,} files, which is the limit.")
        try:
            files, _ = in_zip(open_zip(io.BytesIO(content)))
        except LabError as error:  # what follows the cause is advice on importing pictures
            raise LabError(str(error).partition(". ")[0].removesuffix(".") + ".") from error
        return [f for f in files if len(f.path) <= MAX_FOLDERS and not any(map(is_hidden, f.path))]

    def _read(self, file: File) -> bytes:
        if self.bytes_left < 0:
            raise LabError(f"Its ZIP unpacks to more than {MAX_READ_MB} MB. Add it by itself.")
        content = file.read()
        self.bytes_left -= len(content)
        return content

    def _text(self, file: File | None) -> str:
        with suppress(LabError):
            return self._read(file).decode("utf-8-sig", errors="replace") if file else ""
        return ""

    def _claims(self, model: Model, summary: File | None) -> Claims:
        """What the summary tells a reader or, without one, what the model's file says."""
        metrics = model.card.metrics
        title, said = METRICS[metrics.metric].title, self._text(summary).replace("−", "-")

        def claimed(part: str, stored: float | None) -> float | None:
            match = re.search(rf"(?m)^{part} {title}: *(-?\d{{1,9}}(?:\.\d+)?) *(%?)", said)
            return float(match[1]) / (100 if match[2] else 1) if match else stored

        return claimed(CLAIMS[0], metrics.val_score), claimed(CLAIMS[1], metrics.test_score)


def _without_model(path: tuple[str, ...], files: list[File]) -> Iterator[Sent]:
    """A result for each student among these files, and one for each file that is nobody's."""
    sent = defaultdict(list)
    for file in files:
        name = file.path[0]
        if len(file.path) > 1 or SENDER.match(name) or _suffix(file) in CAUSES:
            sent[_sender(name)].append(file)
        else:
            yield Sent((*path, name), is_stray=True)
    for student, theirs in sent.items():
        yield Sent((*path, student), problem=_why_none(theirs))


def _sender(name: str) -> str:
    """The same for all that one student sent, where a platform named it."""
    return match[0] if (match := SENDER.match(name)) else name


def _is_tried(file: File) -> bool:
    return _may_hold_model(file) or not _suffix(file)


def _suffix(file: File) -> str:
    return PurePosixPath(file.path[-1]).suffix.lower()


def _may_hold_model(file: File) -> bool:
    is_the_programs = file.path[-1].endswith((data_name(""), "-weights.npz"))
    return _suffix(file) in (*MODELS, ".zip") and not is_the_programs


def _why_none(files: list[File]) -> str:
    causes = (CAUSES.get(_suffix(file)) for file in files)
    return f"{NO_MODEL} {next(filter(None, causes), '')}".strip()
