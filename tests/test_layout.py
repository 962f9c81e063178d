"""The rules of docs/architecture.md."""

import ast

import pytest

from tests.helpers import ROOT

ORDER = ["data", "models", "training", "runs", "analysis", "experiments", "plots", "ui", "cli"]


def imports(folder):
    for file in (ROOT / "mlp_core" / folder).rglob("*.py"):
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
