"""Turn the NumPy program into an exercise, by taking out what a student is to write."""

import ast
import textwrap
from typing import Any

from mlp_core.exports.script.assembling import parse

_KEEPS_SLOPE = "Keep its slope at each x in self.slope."
_GRADIENTS = "Set self.gradients to those of weight and bias. Return the inputs' delta."
HINTS = {  # by the function that is left blank; x has a row for each example
    "Linear.forward": "x is (examples, inputs), and weight is (outputs, inputs).",
    "Linear.backward": _GRADIENTS,
    "BatchNorm1d.forward": "In training, use the batch's mean and variance (ddof=1), and move the "
    "running ones towards them by momentum. Otherwise use those. Add 1e-5 under the root.",
    "BatchNorm1d.backward": _GRADIENTS,
    "LayerNorm.forward": "Use each row's own mean and variance (ddof=0). Add 1e-5 under the root.",
    "LayerNorm.backward": _GRADIENTS,
    "Elementwise.backward": "Return the inputs' delta, by way of self.slope.",
    "Tanh.forward": f"Return tanh(x). {_KEEPS_SLOPE}",
    "Sigmoid.forward": f"Return 1 / (1 + exp(-x)). {_KEEPS_SLOPE}",
    "ReLU.forward": f"Return x where it is positive, and 0 elsewhere. {_KEEPS_SLOPE}",
    "ELU.forward": f"Return x where it is positive, and exp(x) - 1 elsewhere. {_KEEPS_SLOPE}",
    "GELU.forward": f"Return x (1 + tanh(GELU_A (x + GELU_B x^3))) / 2. {_KEEPS_SLOPE}",
    "Sequential.forward": "It is a list of layers. Pass x through each in turn.",
    "Sequential.backward": "Return the delta of the first layer's inputs.",
    "Residual.forward": "super().forward gives the output of its layers.",
    "Residual.backward": "The delta comes back by two ways.",
    "loss": "",
    "loss_slope": "",
}


def right_sums(solved: str) -> dict[str, float]:
    """What the program's check expects, which it gets from the solved program itself."""
    names: dict[str, Any] = {"__name__": "solved"}
    exec(compile(solved, "train.py", "exec"), names)
    return {part: round(float(value), 7) for part, value in names["sums"]().items()}


def blanked(program: str) -> str:
    """Docstrings stay."""
    lines, tree = program.split("\n"), parse(program)
    functions = {
        f"{outer.name}.{node.name}" if isinstance(outer, ast.ClassDef) else node.name: node
        for outer in tree.body
        for node in (outer.body if isinstance(outer, ast.ClassDef) else [outer])
        if isinstance(node, ast.FunctionDef)
    }
    for name, node in reversed(functions.items()):
        if name in HINTS:
            indent = " " * (node.col_offset + 4)
            start = node.body[0].end_lineno if ast.get_docstring(node) else node.lineno
            hint = [f"{indent}# {line}" for line in textwrap.wrap(HINTS[name], 88)]
            lines[start : node.end_lineno] = [*hint, f'{indent}raise NotImplementedError("{name}")']
    return "\n".join(lines)
