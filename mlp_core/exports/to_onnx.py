"""A model as an ONNX graph: the standardisation, then a node for each layer."""

import json

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from mlp_core.models.files import Metadata, tensors_of
from mlp_core.models.layers import OnnxNode
from mlp_core.models.model import Model

OPSET, IR_VERSION = 17, 8  # ONNX Runtime has read these since 2022
INPUT, OUTPUT = "input", "logits"


def to_onnx(model: Model, notes: Metadata) -> bytes:
    """All in float32, `numpy-mlp` too: runtimes lack most operators for float64."""
    dataset = model.dataset
    steps = {
        "rows": OnnxNode("Flatten"),
        "scaled": OnnxNode("Div", ["input.scale"]),
        "centred": OnnxNode("Sub", ["input.mean"]),
        "standardised": OnnxNode("Div", ["input.std"]),
    } | {layer.name: layer.onnx_node() for layer in model.architecture.layers}
    values = [INPUT, *list(steps)[:-1], OUTPUT]
    nodes = [
        helper.make_node(node.operator, [x, *node.weights], [y], name, **dict(node.attributes))
        for (name, node), x, y in zip(steps.items(), values, values[1:], strict=False)
    ]
    tensors = tensors_of(model) | {"input.scale": np.array(dataset.scale)}
    graph = helper.make_graph(
        nodes,
        model.architecture.model,
        [helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, ["N", *dataset.shape])],
        [helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, ["N", dataset.out_size])],
        [numpy_helper.from_array(value.astype(np.float32), n) for n, value in tensors.items()],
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
