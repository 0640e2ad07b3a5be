"""grid_sample."""

import numpy as np

from minigraph.core.dtypes import FLOATS, float16, float32
from minigraph.ir.common.history import Changed, Checkpoint, NewAttr, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.vision import warping
from minigraph.kernels.vision.warping import Sampling
from minigraph.tracing import Symbol


@op("grid_sample", legacy=LegacyForm("grid_sampler", "Output"), dtypes=FLOATS)
def grid_sample_op(x: Symbol, grid: Symbol, *, how: Sampling) -> Symbol:
    return warping.grid_sample(x, grid, how)


@grid_sample_op.grad("x", "grid")
def _(x: Symbol, grid: Symbol, out_grad: Symbol, *, how: Sampling) -> tuple[Symbol, Symbol]:
    given = x, grid, out_grad, how
    return warping.grid_sample_x_grad(*given), warping.grid_sample_grid_grad(*given)


grid_sample_op.record(
    Checkpoint("the nearest pixel may be taken", NewAttr("mode", "bilinear")),
    Changed(
        (3, 2),
        "`grid_sample` takes a point that is nan for one outside the image",
        "F.grid_sample(float32([[[[1]]]]), float32([[[[1, nan]]]]))",
        before="crash",
        after="float32 1x1x1x1 [nan]",
        shows=(Symptom("crashes differs", lambda op: not np.isfinite(op.Grid).all()),),
    ),
)


@export("nn.functional")
def grid_sample(
    x: Operand,
    grid: Operand,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool = True,
    name: str | None = None,
) -> Operand:
    """Read images [N, C, H, W] at the points of `grid`, [N, rows, columns, 2]; or the same in 3-D.

    A point is (x, y), each from -1 to 1 across the image. `mode` is "bilinear" or "nearest", and
    what lies outside is "zeros", the "border" or a "reflection".
    """
    return emit(grid_sample_op, x, grid, mode, padding_mode, align_corners, name=name)


@to_onnx(grid_sample_op, (float16, float32), ranks=range(4, 5))
def _(onnx: OnnxBuilder, op: Pir.grid_sample) -> Wire:
    is_reflected_pixel = (op.mode, op.padding_mode) == ("nearest", "reflection")
    onnx.require(not is_reflected_pixel, "engines round a point before they reflect it")
    how = {"mode": op.mode, "padding_mode": op.padding_mode, "align_corners": int(op.align_corners)}
    return onnx("GridSample", op.x, op.grid, **how)
