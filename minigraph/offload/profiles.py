"""The ranges of a model's inner tensors, for TensorRT.

The runtime cuts a model where TensorRT declines a node, and wants a range for what is open there.
"""

from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import TYPE_CHECKING

from minigraph.core.types import Shape
from minigraph.kernels.engines import ShapeRange

if TYPE_CHECKING:
    from onnx import ModelProto

OutputShapes = Callable[["ModelProto"], Mapping[str, Shape]]
"""Works out the shapes of a model's outputs, as far as it can without running it."""


def inner_ranges(
    model: "ModelProto", inputs: Mapping[str, ShapeRange], infer: OutputShapes
) -> dict[str, ShapeRange]:
    """Of each open result of a node, if its shape follows from the inputs' shapes.

    A tensor of fixed shape gets none: if it holds sizes, TensorRT would read a range as its values.
    """
    exposed = deepcopy(model)
    ends = {y.name for y in model.graph.output}
    for name in (name for node in model.graph.node for name in node.output):
        if name and name not in ends:
            exposed.graph.output.add(name=name)
    declared = infer(exposed)
    at = [
        infer(_with_input_shapes(exposed, {x: span[n] for x, span in inputs.items()}))
        for n in range(3)
    ]
    spans = {name: ShapeRange.around([shapes[name] for shapes in at]) for name in declared}
    return {name: span for name, span in spans.items() if span and declared[name] != span.opt}


def _with_input_shapes(model: "ModelProto", shapes: Mapping[str, Shape]) -> "ModelProto":
    fixed = deepcopy(model)
    for x in fixed.graph.input:
        for dim, size in zip(x.type.tensor_type.shape.dim, shapes.get(x.name, ()), strict=False):
            dim.dim_value = size
    return fixed
