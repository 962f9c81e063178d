"""A training program and its data, as two files or in one ZIP."""

import io
import sys
import zipfile

from mlp_core.errors import LabError
from mlp_core.exports.script.course import Course
from mlp_core.exports.script.data_file import data_name, write_data
from mlp_core.exports.script.writing import training_script

STEM = "train"
IMPORTED = {*sys.stdlib_module_names, "numpy", "torch"}


def script_files(course: Course, stem: str = STEM) -> dict[str, bytes]:
    """By name: the program, then its data."""
    if stem in IMPORTED:
        raise LabError(
            f"{stem}.py would hide Python's own module {stem}. Choose another name, such as "
            f"{STEM}.py."
        )
    write_data(course.recipe, data := io.BytesIO())
    return {f"{stem}.py": training_script(course, stem).encode(), data_name(stem): data.getvalue()}


def script_zip(course: Course) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, file in script_files(course).items():
            archive.writestr(name, file)
    return content.getvalue()
