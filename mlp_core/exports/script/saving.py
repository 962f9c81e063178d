"""A training program and its data, as two files or in one ZIP."""

import io
import sys
import zipfile
from pathlib import Path

from mlp_core.errors import LabError
from mlp_core.exports.script.course import Course
from mlp_core.exports.script.data_file import MARK, data_name, write_data
from mlp_core.exports.script.writing import is_unedited_script, training_script
from mlp_core.paths import write_atomically

STEM = "train"
IMPORTED = {*sys.stdlib_module_names, "numpy", "torch"}


def save_script(course: Course, path: Path, force: bool = False) -> Path:
    """Returns the data's path. Without `force`, only an earlier, unedited export is replaced."""
    if path.stem in IMPORTED:
        raise LabError(
            f"{path.name} would hide Python's own module {path.stem}. Choose another name, such "
            f"as {STEM}.py."
        )
    data_path, data = path.with_name(data_name(path.stem)), io.BytesIO()
    if not force:
        if path.exists() and not is_unedited_script(path.read_bytes()):
            raise in_the_way(path)
        if data_path.exists() and not data_path.read_bytes().endswith(MARK):
            raise in_the_way(data_path)
    write_data(course.recipe, data)
    write_atomically(data_path, data.getbuffer())
    write_atomically(path, training_script(course, path.stem).encode())
    return data_path


def in_the_way(path: Path) -> LabError:
    return LabError(
        f"{path} exists, and is not as MLP Lab wrote it. Choose another name, or replace it "
        "with --force."
    )


def script_zip(course: Course) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        add_script(archive, course, with_data=True)
    return content.getvalue()


def add_script(archive: zipfile.ZipFile, course: Course, with_data: bool) -> None:
    archive.writestr(f"{STEM}.py", training_script(course, STEM))
    if with_data:
        data = io.BytesIO()
        write_data(course.recipe, data)
        archive.writestr(data_name(STEM), data.getbuffer(), zipfile.ZIP_STORED)
