"""Torch to ONNX and back.

The graph holds each weight once, in half precision and under its torch name, so the same file
runs the model and starts a fine-tuning.
"""

import io
import warnings
from collections.abc import Mapping, Sequence

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from seqmatch.runtime.folder import Folder

_HALF = ":half"


def export(network: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str]) -> bytes:
    """Trace `network`, which is on the CPU, on example `inputs`. Every input axis may vary."""
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The tracing exporter takes a fraction of a second, and keeps the weights' names.
        torch.onnx.export(
            network.eval(),
            tuple(inputs.values()),
            buffer,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=17,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: list(range(value.dim())) for name, value in inputs.items()},
            do_constant_folding=False,
            keep_initializers_as_inputs=True,
        )
    model = onnx.load_from_string(buffer.getvalue())
    _halve(model.graph)
    content: bytes = model.SerializeToString()
    return content


def read_weights(folder: Folder) -> dict[str, Tensor]:
    """The weights in a model's graphs, by their torch names."""
    return {
        weight.name.removesuffix(_HALF): torch.tensor(numpy_helper.to_array(weight)).float()
        for name in folder.config["files"]
        if name.endswith(".onnx")
        for weight in onnx.load_from_string(folder.read(name)).graph.initializer
    }


def _halve(graph: onnx.GraphProto) -> None:
    def widen(source: str, target: str) -> onnx.NodeProto:
        return helper.make_node("Cast", [source], [target], to=onnx.TensorProto.FLOAT)

    names = {weight.name for weight in graph.initializer}
    for weight in graph.initializer:
        half = numpy_helper.to_array(weight).astype(np.float16)
        weight.CopyFrom(numpy_helper.from_array(half, weight.name + _HALF))
    nodes = []
    for node in graph.node:
        nodes.append(node)
        if node.op_type == "Gather" and node.input[0] in names:
            # Widening after the look-up keeps big tables half-size in memory and quick to load.
            node.input[0] += _HALF
            nodes.append(widen(node.output[0] + _HALF, node.output[0]))
            node.output[0] += _HALF
    used = names & {name for node in nodes for name in node.input}
    nodes = [widen(name + _HALF, name) for name in sorted(used)] + nodes
    inputs = [value for value in graph.input if value.name not in names]
    graph.CopyFrom(helper.make_graph(nodes, "seqmatch", inputs, graph.output, graph.initializer))
