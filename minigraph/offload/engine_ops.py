"""Making an engine op: of a group of ops, or of someone's own ONNX model."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from minigraph.core import dtypes
from minigraph.core.types import OPEN, TensorType
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.transaction import api
from minigraph.ir.context import emit
from minigraph.ir.pir import Operation, Value
from minigraph.kernels.engines import Engine, Input, ShapeRange, Subgraph
from minigraph.offload.assembly import Cone
from minigraph.offload.libraries import library
from minigraph.offload.onnx_runtime import as_engine
from minigraph.ops.control.engine import onnx_engine_op
from minigraph.passes.rewriter import Rewriter
from minigraph.tracing import Symbol

if TYPE_CHECKING:
    from onnx import ModelProto, ValueInfoProto


def replace_group(
    group: Sequence[Operation],
    cone: Cone,
    engine: Engine,
    feeds: Mapping[Value, ShapeRange],
    ranges: Mapping[Value, ShapeRange],
    rewriter: Rewriter,
) -> Subgraph:
    """Each engine op also takes the `feeds`, to check them against their ranges."""
    sources = list(dict.fromkeys([*cone.inputs, *feeds]))
    inputs = {f"in{number}": value for number, value in enumerate(sources)}
    spans = {name: ranges.get(v) for name, v in inputs.items() if OPEN in v.shape}
    subgraph = Subgraph(
        cone.as_model(inputs),
        engine,
        [
            Input(value.label or name, value.type, feeds.get(value))
            for name, value in inputs.items()
        ],
        [value.symbol for value in cone.outputs],
        {name: span for name, span in spans.items() if span and all(spans.values())},
    )
    results = rewriter.build(onnx_engine_op, list(map(rewriter.latest, sources)), subgraph=subgraph)
    new = dict(zip(cone.outputs, results, strict=True))
    for op in reversed(group):  # the rest are erased once they are dead
        if replacements := {value: new[value] for value in op.values if value in new}:
            rewriter.replace(op, replacements)
        elif rewriter.is_dead(op):  # such as the split of a list that nothing needs
            rewriter.erase(op)
    return subgraph


def subgraph_of(model: "ModelProto", engine: Engine | str = "onnxruntime") -> Subgraph:
    onnx = library("onnx")
    if not isinstance(model, onnx.ModelProto):
        raise TypeError(f"the model must be an onnx.ModelProto, not {type(model).__name__}")
    if not model.graph.output:
        raise ValueError("the model has no output")

    def type_of(info: "ValueInfoProto") -> TensorType:
        declared = info.type.tensor_type
        if not declared.elem_type or not declared.HasField("shape"):
            raise ValueError(f"the model must declare the dtype and the rank of {info.name!r}")
        dims = (dim.dim_value if dim.HasField("dim_value") else OPEN for dim in declared.shape.dim)
        dtype = onnx.helper.tensor_dtype_to_np_dtype(declared.elem_type)
        return TensorType(dtypes.as_dtype(dtype), tuple(dims))

    weights = {weight.name for weight in model.graph.initializer}
    inputs = [Input(x.name, type_of(x)) for x in model.graph.input if x.name not in weights]
    outputs = [Symbol(type_of(y)) for y in model.graph.output]
    return Subgraph(model, as_engine(engine), inputs, outputs, {})


@api
def run_onnx(
    model: "ModelProto", inputs: Sequence[Operand], engine: Engine | str = "onnxruntime"
) -> Any:
    """One engine op that runs an `onnx.ModelProto` on `inputs`. Returns a list of its outputs."""
    return emit(onnx_engine_op, inputs, subgraph=subgraph_of(model, engine))
