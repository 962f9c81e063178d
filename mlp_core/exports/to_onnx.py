"""A model as an ONNX graph: the standardisation, then the nodes of each layer."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from mlp_core.data.kinds.table import FAR_FROM_ZERO
from mlp_core.models.arrays import Weights
from mlp_core.models.files import Metadata, tensors_of
from mlp_core.models.layers.rescale import Rescale
from mlp_core.models.model import Model

OPSET, IR_VERSION = 17, 8  # ONNX Runtime has read these since 2022
INPUT, OUTPUT = "input", "logits"


@dataclass
class Graph:
    """The nodes so far, and the weights that they use."""

    weights: Weights
    nodes: list[NodeProto] = field(default_factory=list)
    used: Weights = field(default_factory=dict)
    number: int | None = None  # of a member

    def __call__(self, operator: str, *inputs: str | float, **attributes: Any) -> str:
        name = f"{operator.lower()}{len(self.nodes)}"
        given = list(map(self._named, inputs))
        self.nodes.append(helper.make_node(operator, given, [name], name, **attributes))
        return name

    def member(self, number: int) -> "Graph":
        return replace(self, number=number)

    def _named(self, value: str | float) -> str:
        if not isinstance(value, str):
            self.used[name := f"constant {value}"] = np.array(value)
        elif value not in self.weights:
            name = value
        elif self.number is None:
            self.used[name := value] = self.weights[value]
        else:
            self.used[name := f"members.{self.number}.{value}"] = self.weights[value][self.number]
        return name


def to_onnx(model: Model, notes: Metadata) -> bytes:
    """The layers are in float32, `numpy-mlp`'s too: runtimes lack most operators for float64."""
    dataset, add, (body, *after) = model.dataset, Graph(tensors_of(model)), model.network.layers
    x = add("Div", add("Flatten", INPUT), dataset.scale)
    x = body.onnx(add, add("Div", add("Sub", x, "input.mean"), "input.std"))
    mean, deviation = Rescale().own(model.weights) or (0, 1)
    is_far = bool(abs(mean) > FAR_FROM_ZERO * deviation)  # float32 could not tell amounts apart
    x = add("Cast", x, to=TensorProto.DOUBLE) if is_far else x
    for layer in after:
        x = layer.onnx(add, x)
    add.nodes[-1].output[0] = OUTPUT
    weights = (
        numpy_helper.from_array(w.astype(float if is_far and n in Rescale().names else "f4"), n)
        for n, w in add.used.items()
    )
    answer = TensorProto.DOUBLE if is_far else TensorProto.FLOAT
    graph = helper.make_graph(
        add.nodes,
        model.architecture.model,
        [helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, ["N", *dataset.shape])],
        [helper.make_tensor_value_info(OUTPUT, answer, ["N", dataset.out_size])],
        list(weights),
    )
    file = helper.make_model(
        graph,
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="MLP Lab",
        doc_string=json.loads(notes["input"]),
    )
    helper.set_model_props(file, notes | {"classes": json.dumps(dataset.classes)})
    content: bytes = file.SerializeToString()
    return content
