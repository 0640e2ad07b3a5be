"""affine_grid."""

from minigraph.core.dtypes import FLOATS, float32, float64, int64
from minigraph.ir.common.history import Checkpoint, Departure, NewAttr, Symptom
from minigraph.ir.common.kinds import IntArray, IntsOrTensors
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import Spelled, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.vision import warping
from minigraph.ops.manipulation import integers
from minigraph.tracing import Symbol


@op(
    "affine_grid",
    "output",
    dtypes=FLOATS,
    input="Theta",
    output_shape=Spelled("OutputShape|output_shape", prepare=integers.as_one_tensor),
)
def affine_grid_op(
    input: Symbol, output_shape: IntArray = (), *, align_corners: bool = True
) -> Symbol:
    return warping.affine_grid(input, output_shape, align_corners)


@affine_grid_op.grad("input")
def _(input: Symbol, output_grad: Symbol, *, align_corners: bool) -> Symbol:
    return warping.affine_grid_grad(input, output_grad, align_corners)


affine_grid_op.record(
    Checkpoint("the corners need not align", NewAttr("align_corners", True)),
    Departure(
        "`affine_grid` takes matrices of an open size",
        "F.affine_grid(float32(counting(1, 2, 3), is_open=True), [1, 1, 1, 1], False)",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x1x1x2 [3, 6]",
        shows=(Symptom("refuses", lambda op: op.has_open_sizes, says=r"theta_dims\[1\]:-1"),),
    ),
)


@export("nn.functional")
def affine_grid(
    theta: Operand, out_shape: IntsOrTensors, align_corners: bool = True, name: str | None = None
) -> Operand:
    """The grid on which `grid_sample` gives images of `out_shape`, moved by the matrices `theta`.

    Those are [N, 2, 3] for a shape [N, C, H, W], and [N, 3, 4] for [N, C, D, H, W]. A size of 1 has
    no two corners to align, and with `align_corners` gives nan.
    """
    return emit(affine_grid_op, theta, out_shape, align_corners, name=name)


@to_onnx(affine_grid_op)
def _(onnx: OnnxBuilder, op: Pir.affine_grid) -> Wire:
    """AffineGrid needs opset 20. This adds up each axis's coordinates times its column of theta."""
    real = float64 if op.input.dtype is float64 else float32
    zero, one, two = (onnx.constant(n, real) for n in range(3))
    sizes, axes = onnx.ints(op.output_shape), len(integers.known(op.output_shape)) - 2
    theta = onnx("Unsqueeze", onnx.cast(op.input, real), list(range(1, axes + 1)))
    grid = onnx("Gather", theta, onnx.constant(axes, int64), axis=-1)
    for n in range(axes):
        count = onnx.cast(onnx("Gather", sizes, onnx.constant(-1 - n, int64)), real)
        step = onnx("Div", two, onnx("Sub", count, one) if op.align_corners else count)
        first = (
            onnx("Neg", one) if op.align_corners else onnx("Div", onnx("Sub", one, count), count)
        )
        line = onnx("Add", first, onnx("Mul", onnx("Range", zero, count, one), step))
        column = onnx("Gather", theta, onnx.constant(n, int64), axis=-1)
        grid = onnx("Add", grid, onnx("Mul", onnx("Reshape", line, [-1, *[1] * (n + 1)]), column))
    return onnx.cast(grid, op.input.dtype)
