"""Cut a program down to one set of constants, and keep its comments and layout.

1. Each constant gets its value.
2. An `if` that the constants decide gives way to the branch that it takes.
3. Of what is defined or imported, only what `main`, or another start, reaches stays.
"""

import ast
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from importlib import import_module
from typing import Literal, NamedTuple

from tenacity import retry, retry_if_exception_type, stop_after_attempt

Constants = Mapping[str, object]
ENDING = 'if __name__ == "__main__":\n    main()\n'


class _Statement(NamedTuple):
    """One at the top of a module."""

    text: str
    defines: set[str]
    uses: set[str]
    place: Literal["import", "value", "body"] = "body"
    module: str = ""  # of MLP Lab's, whose constant `text` names

    def written(self) -> str:
        """Such a module is imported only if it is needed, since some take PyTorch along."""
        if not self.module:
            return self.text
        return f"{self.text} = {_literal(getattr(import_module(self.module), self.text))}"


@retry(retry=retry_if_exception_type(SystemError), stop=stop_after_attempt(20), reraise=True)
def parse(source: str) -> ast.Module:
    """In Python 3.11 it can fail when another thread parses too, as np.load does."""
    return ast.parse(source)


def assemble(sections: Mapping[str, str], constants: Constants, start: str = "main") -> str:
    """`sections` has source under its heading. They must not use one name for two things."""
    parts = {heading: _statements(source, constants) for heading, source in sections.items()}
    everything = [each for statements in parts.values() for each in statements]
    reached = {start}
    while more := {n for each in everything if each.defines & reached for n in each.uses} - reached:
        reached |= more
    imports, blocks = set[str](), list[str]()
    for heading, statements in parts.items():
        kept = {each.written(): each.place for each in statements if each.defines & reached}
        imports |= {text for text in kept if kept[text] == "import"}
        values, body = ([text for text in kept if kept[text] == p] for p in ("value", "body"))
        if values or body:
            head = filter(None, (heading and f"# {heading}", "\n".join(values)))
            blocks += ["\n\n".join(head), *body]
    return _sorted_imports(imports) + "\n\n" + "\n\n\n".join([*blocks, ENDING])


def _statements(source: str, constants: Constants) -> list[_Statement]:
    source = _decided(_untyped(source), constants)
    lines, found = source.split("\n"), []
    for node in parse(source).body:
        text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
        uses = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name):
                found.append(_Statement(text, {name}, uses))
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), value=value):
                if name in constants and value:
                    text = f"{name} = {_literal(constants[name])}{text[value.end_col_offset :]}"
                is_value = not isinstance(value, ast.Call)
                found.append(_Statement(text, {name}, uses, "value" if is_value else "body"))
            case ast.Import(names) | ast.ImportFrom(_, names):
                found += filter(None, (_imported(node, alias) for alias in names))
    return found


def _imported(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> _Statement | None:
    """A constant of MLP Lab's comes by value. The program's own parts need no import."""
    module, name = getattr(node, "module", ""), alias.asname or alias.name
    if module.startswith(__name__.rpartition(".")[0]):
        return None
    if module.startswith("mlp_core"):
        return _Statement(name, {name}, set(), "value", module)
    text = f"from {module} " * bool(module) + f"import {ast.unparse(alias)}"
    return _Statement(text, {name}, set(), "import")


@lru_cache(maxsize=64)
def _untyped(source: str) -> str:
    """Without the signatures' annotations, which would crowd a beginner's page."""
    lines = re.sub(r"  # type: ignore.*", "", source).split("\n")
    for node in ast.walk(parse(source)):
        if isinstance(node, ast.FunctionDef):
            for argument in filter(None, (*node.args.args, node.args.vararg)):
                argument.annotation = None
            assert lines[node.lineno - 1].endswith(":"), "a signature takes one line"
            signature = f"def {node.name}({ast.unparse(node.args)}):"
            lines[node.lineno - 1] = " " * node.col_offset + signature
    return "\n".join(lines)


def _decided(source: str, constants: Constants) -> str:
    lines: list[str | None] = list(source.split("\n"))
    for node in ast.walk(parse(source)):  # the outer ones come first
        if not isinstance(node, ast.If) or (holds := _holds(node.test, constants)) is None:
            continue
        if lines[node.lineno - 1] is None:  # it lies in a branch that was not taken
            continue
        assert node.end_lineno and node.body[-1].end_lineno and node.test.end_lineno
        middle, end = node.body[-1].end_lineno, node.end_lineno
        turn = next((n for n in range(middle, end) if lines[n]), end)  # the line of else or elif
        is_elif = turn < end and str(lines[turn]).lstrip().startswith("elif")
        kept = range(node.test.end_lineno, middle) if holds else range(turn + (not is_elif), end)
        for number in range(node.lineno - 1, end):
            line = lines[number]
            if number not in kept or line is None:
                lines[number] = None
            elif holds or not is_elif:
                lines[number] = line[4:]
    kept_lines = "\n".join(line for line in lines if line is not None)
    return re.sub(r"\n{3,}(?= )", "\n\n", kept_lines)  # between methods that were in a branch


def _holds(test: ast.expr, constants: Constants) -> bool | None:
    """None if only running the program can tell."""
    if all(each.id in constants for each in ast.walk(test) if isinstance(each, ast.Name)):
        return bool(eval(compile(ast.Expression(test), "train.py", "eval"), {}, dict(constants)))
    match test:
        case ast.BoolOp(ast.And(), [first, *_]) if _holds(first, constants) is False:
            return False
    return None


def _literal(value: object) -> str:
    """In ASCII and in double quotes, like the rest of the program."""
    if isinstance(value, str):
        return '"' + ascii(value)[1:-1].replace('"', r"\"") + '"'
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_literal(k)}: {_literal(v)}' for k, v in value.items())}}}"
    return f"[{', '.join(map(_literal, value))}]" if isinstance(value, list) else ascii(value)


def _sorted_imports(imports: Iterable[str]) -> str:
    """Python's own, and then those that pip installs."""
    ordered = sorted(imports, key=lambda line: (line.startswith("from"), line))
    installed = [line for line in ordered if line.split()[1].startswith(("numpy", "torch"))]
    return "\n".join([*(line for line in ordered if line not in installed), "", *installed])
