"""meshgrid and broadcast_tensors, which stretch several tensors to one shape."""

from collections.abc import Sequence

from minigraph.ir.common.building import Build
from minigraph.ir.common.history import CaseView, Changed, Fault, Symptom
from minigraph.ir.common.kinds import Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.manipulation import broadcasting, rearranging
from minigraph.ops.manipulation.concat import numbered
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.provenance import parts_of
from minigraph.tracing import Symbol


@op("meshgrid", inputs="X")
def meshgrid_op(inputs: Symbols) -> list[Symbol]:
    return list(broadcasting.meshgrid(inputs))


@meshgrid_op.grad("inputs")
def _(inputs: Symbols, out_grad: Symbols) -> list[Symbol]:
    return list(map(broadcasting.meshgrid_grad, inputs, out_grad, range(len(inputs))))


@export("paddle")
def meshgrid(
    *args: Operand | Sequence[Operand], indexing: str | None = None, name: str | None = None
) -> list[Operand]:
    """For each vector, a grid that holds it along its own axis. "xy" swaps the first two axes."""
    if indexing not in (None, "ij", "xy"):
        raise ValueError(f"indexing must be 'ij' or 'xy', but is {indexing!r}")
    vectors = args[0] if len(args) == 1 and isinstance(args[0], list | tuple) else args
    swapped = 2 if indexing == "xy" else 0
    grids = emit(meshgrid_op, [*vectors[:swapped][::-1], *vectors[swapped:]])
    return numbered([*grids[:swapped][::-1], *grids[swapped:]], name)


@to_onnx(meshgrid_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.meshgrid) -> list[Wire]:
    sizes = onnx("Concat", *(onnx("Shape", x) if x.ndim else [1] for x in op.inputs), axis=0)
    lines = (
        onnx("Reshape", x, [-1] + [1] * (len(op.inputs) - 1 - axis))
        for axis, x in enumerate(op.inputs)
    )
    return [onnx("Expand", line, sizes) for line in lines]


@op("broadcast_tensors", input="X")
def broadcast_tensors_op(input: Symbols) -> list[Symbol]:
    return list(broadcasting.broadcast(input))


@broadcast_tensors_op.grad("input")
def _(input: Symbols, out_grad: Symbols) -> list[Symbol]:
    return list(map(rearranging.expand_grad, input, out_grad))


@export("paddle")
def broadcast_tensors(input: Sequence[Operand], name: str | None = None) -> list[Operand]:
    """Each of these tensors of one dtype, in the shape that they broadcast to."""
    return numbered(emit(broadcast_tensors_op, input), name)


@to_onnx(broadcast_tensors_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.broadcast_tensors) -> list[Wire]:
    first: Wire = op.input[0]
    for other in op.input[1:]:
        first = onnx("Expand", first, onnx("Shape", other))  # there, both sides broadcast
    return [first, *(onnx("Expand", x, onnx("Shape", first)) for x in op.input[1:])]


def _has_one_input(op: CaseView) -> bool:
    return len(op.X) == 1


_NO_GRADIENT_OF_ONE = Fault(
    "`meshgrid` and `broadcast_tensors` have no gradient for a single tensor",
    "grad(paddle.meshgrid(float32([1, 2]))[0])",
    paddle2="ValueError",
    paddle3="ValueError",
    minigraph="float32 [1, 2]",
    shows=(Symptom("refuses", _has_one_input, kind="gradient", says="larger than 1|at least 2"),),
)
_ONE_VECTOR = Changed(
    (3, 0),
    "`meshgrid` takes a single vector",
    "paddle.meshgrid(float32([1, 2]))",
    before="ValueError",
    after="float32 [1, 2]",
    shows=(Symptom("refuses", _has_one_input, says="at least 2"),),
)
_ONE_TENSOR = Changed(
    (3, 1),
    "`broadcast_tensors` takes a single tensor",
    "paddle.broadcast_tensors([float32([1])])",
    before="ValueError",
    after="float32 [1]",
    shows=(Symptom("refuses", _has_one_input, says="at least 2"),),
)
meshgrid_op.record(
    _ONE_VECTOR,
    _NO_GRADIENT_OF_ONE,
    Changed(
        (3, 3),
        "`meshgrid` heeds `indexing`",
        "paddle.meshgrid(float32([1, 2]), float32([3]), indexing='xy')[0]",
        before="float32 2x1 [1, 2]",
        after="float32 1x2 [1, 2]",
    ),
)
broadcast_tensors_op.record(
    _ONE_TENSOR,
    _NO_GRADIENT_OF_ONE,
    Fault(
        "`broadcast_tensors` has no gradient for more than five axes",
        "grad(paddle.broadcast_tensors([float32(np.ones([1] * 6)), float32(1)])[0])",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x1x1x1x1x1 [1]; float32 0",
        shows=(Symptom("refuses", kind="gradient", says="equal to 5|supported is: 5"),),
    ),
)


@meshgrid_op.legacy.written_as(_ONE_VECTOR)
def _(build: Build, op: Legacy.meshgrid) -> list[Operand] | None:
    return None if len(op.X) > 1 else [in_pir_terms(build)("pd_op.reshape", op.X[0], [-1])]


@broadcast_tensors_op.legacy.written_as(_ONE_TENSOR)
def _(build: Build, op: Legacy.broadcast_tensors) -> list[Operand] | None:
    return None if len(op.X) > 1 else [build("assign", op.X[0])]


@broadcast_tensors_op.written_as(_ONE_TENSOR)
def _(build: Build, op: Pir.broadcast_tensors) -> list[Operand] | None:
    parts = parts_of(op.input)
    return None if len(parts) > 1 else [build("pd_op.assign", parts[0])]
