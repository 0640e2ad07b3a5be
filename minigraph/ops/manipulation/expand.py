"""expand and expand_as, which broadcast a tensor to a shape, or to another's."""

from functools import partial
from typing import Annotated

from minigraph.core import dtypes, shapes
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.history import CaseView, Changed, Departure, Fault, Symptom
from minigraph.ir.common.kinds import IntArray
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Wide
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.manipulation import layout, rearranging
from minigraph.ops.arguments import IntsLike, require_one_shape, require_tensor
from minigraph.ops.manipulation.integers import LIST_BEFORE_TENSOR, OVERRIDDEN_IS_UNREAD
from minigraph.ops.math.cast import as_sizes
from minigraph.tracing import Ints, Symbol, by_value


@op("expand", legacy="expand_v2", shape="Shape|expand_shapes_tensor[]|shape")
def expand_op(x: Symbol, shape: IntArray = ()) -> Symbol:
    return rearranging.expand(x, shape)


@expand_op.grad("x")
def _(x: Symbol, out_grad: Symbol) -> Symbol:
    return rearranging.expand_grad(x, out_grad)


@export("paddle", method=True, also=["broadcast_to"])
def expand(x: Operand, shape: IntsLike, name: str | None = None) -> Operand:
    """`x` broadcast to `shape`, in which -1 keeps a dimension."""
    require_one_shape(shape, name)
    return emit(expand_op, x, as_sizes(shape), name=name)


@to_onnx(expand_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.expand) -> Wire:
    return onnx("Expand", op.x, onnx("Abs", onnx.ints(op.shape)))  # there a 1 keeps a size


expand_op.record(
    Changed(
        (3, 0),
        "`expand` takes a size of 0",
        "paddle.expand(float32([1, 2, 3]), [0, 3])",
        before="AssertionError",
        after="float32 0x3 []",
    ),
    Changed(
        (3, 1),
        "The gradient of `expand` adds 16-bit floats in float32",
        "grad(paddle.expand(float16([1]), [4]), [4096, 1, -4096, 1])",
        before="float16 [1]",
        after="float16 [2]",
        shows=(Symptom("differs", lambda op: op.data_type.bits == 16, kind="gradient"),),
    ),
    LIST_BEFORE_TENSOR,
    OVERRIDDEN_IS_UNREAD,
)


@op("expand_as", legacy="expand_as_v2")
def expand_as_op(
    x: Symbol, y: Symbol | None = None, *, target_shape: Annotated[Ints, Wide(since=2)] = ()
) -> Symbol:
    if y is not None:
        return rearranging.expand(x, by_value(layout.shape_of(y, dtypes.int64)))
    if OPEN in target_shape:
        raise ValueError(f"without y, target_shape cannot be open, but is {list(target_shape)}")
    return rearranging.expand(x, target_shape)


@expand_as_op.grad("x")
def _(x: Symbol, out_grad: Symbol) -> Symbol:
    return rearranging.expand_grad(x, out_grad)


@export("paddle", method=True)
def expand_as(x: Operand, y: Operand, name: str | None = None) -> Operand:
    """`x` broadcast to the shape of `y`."""
    return emit(expand_as_op, x, y, require_tensor(y, "y").shape, name=name)


@to_onnx(expand_as_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.expand_as) -> Wire:
    return onnx("Expand", op.x, op.target_shape if op.y is None else onnx("Shape", op.y))


def _disagrees_with_y(op: CaseView) -> bool:
    return op.Y is not None and not shapes.compatible(tuple(op.target_shape), op.Y.shape)


_Y_COMES_FIRST = Changed(
    (3, 1),
    "The `Y` of `expand_as` overrides `target_shape`, even if that has no open size",
    "legacy_op('expand_as_v2', X=float32([1]), Y=float32([1, 2, 3]), target_shape=[2])",
    before="float32 [1, 1]",
    after="float32 [1, 1, 1]",
    shows=(Symptom("differs", _disagrees_with_y),),
)
expand_as_op.record(
    _Y_COMES_FIRST,
    Departure(
        "A `target_shape` that `Y` overrides need not be valid",
        "legacy_op('expand_as_v2', X=float32([1]), Y=float32([1, 2]), target_shape=[])",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 [1, 1]",
        shows=(Symptom("refuses crashes", _disagrees_with_y),),
    ),
    Changed(
        (3, 1),
        "The gradient of `expand_as` is right for an open size",
        "grad(paddle.expand_as(float32([1]), int32([1, 2], is_open=True)))",
        before="float32 [0]",
        after="float32 [3]",
        shows=(Symptom("differs", lambda op: OPEN in op.target_shape, kind="gradient"),),
    ),
    Fault(
        "`expand_as` fails on an open size that is 0",
        "paddle.expand_as(float32([1]), int32([], is_open=True))",
        paddle2="ValueError",
        paddle3="RuntimeError",
        minigraph="float32 []",
        shows=(
            Symptom(
                "refuses",
                lambda op: OPEN in op.target_shape and not op.Y.size,
                says="meta data must be valid",
            ),
        ),
    ),
)


def _without_y(definition: Definition, build: Build, op: OpView) -> object:
    x, y, target_shape = vars(op).values()
    if y is None or OPEN in target_shape or y.type.shape == target_shape:
        return None
    return build(definition, x, None, target_shape)


def _with_the_shape_of_y(definition: Definition, build: Build, op: OpView) -> object:
    """Paddle infers the result's shape from the attribute alone."""
    x, y, _ = vars(op).values()
    return None if y is None else build(definition, x, y, y.shape)


for _op in (expand_as_op, expand_as_op.legacy):
    _op.read_as(_Y_COMES_FIRST)(partial(_without_y, _op))
    _op.saved_as(partial(_with_the_shape_of_y, _op))
