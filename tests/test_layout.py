"""The rules of docs/architecture.md."""

import ast
from importlib import import_module
from typing import get_args

import pytest

from mlp_core.data.description import KindName
from mlp_core.data.kinds import Kind
from mlp_core.ui.inputs import Look
from tests.helpers import ROOT

ORDER = ["data", "models", "training", "runs", "analysis", "experiments", "plots"]
ORDER += ["exports", "api", "ui", "cli"]


def imports(folder):
    package = ROOT / "mlp_core"
    for file in (*package.glob(f"{folder}/**/*.py"), *package.glob(f"{folder}.py")):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield node.module
            elif isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("folder", ORDER)
def test_a_folder_imports_only_those_before_it_and_only_ui_imports_streamlit(folder):
    barred = [f"mlp_core.{later}" for later in ORDER[ORDER.index(folder) + 1 :]]
    barred += ["streamlit", "mlp_core.ui"] * (folder != "ui")
    found = list(imports(folder))
    assert found
    assert [name for name in found if name.startswith(tuple(barred))] == []


def test_only_the_data_folder_knows_a_data_set_by_name():
    files = [*(ROOT / "mlp_core").rglob("*.py"), *(ROOT / "pages").glob("*.py")]
    named = [
        f"{file.name}:{node.lineno}"
        for file in files
        if not file.is_relative_to(ROOT / "mlp_core" / "data")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and node.value in ("mnist", "cifar10")
    ]
    assert named == []


@pytest.mark.parametrize("kind", get_args(KindName))
def test_a_kind_of_data_is_one_module_in_data_and_one_in_ui(kind):
    for face, package in ((Kind, "data.kinds"), (Look, "ui.inputs")):
        names = {name for name in (*vars(face), *face.__annotations__) if not name.startswith("_")}
        names -= {"ink": {"read"}, "photo": set()}.get(kind, {"augment"})  # as Kind explains
        assert names <= set(vars(import_module(f"mlp_core.{package}.{kind}")))
