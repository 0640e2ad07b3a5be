"""roi_align."""

import math

import numpy as np
from numpy.typing import NDArray

from minigraph.core.dtypes import FLOATS, float16, float32, int64
from minigraph.ir.common import kinds
from minigraph.ir.common.history import CaseView, Checkpoint, Fault, NewAttr, NewInput, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.vision import regions
from minigraph.kernels.vision.regions import Bins, require_counts
from minigraph.ops.vision.box_counts import counts_boxes_by
from minigraph.tracing import Symbol


@op("roi_align", dtypes=FLOATS, boxes="ROIs", boxes_num="RoisNum")
def roi_align_op(
    x: Symbol, boxes: Symbol, boxes_num: Symbol | None = None, *, bins: Bins
) -> Symbol:
    return regions.roi_align(x, boxes, require_counts(boxes_num, "boxes_num"), bins)


@roi_align_op.grad("x")
def _(x: Symbol, boxes: Symbol, boxes_num: Symbol, out_grad: Symbol, *, bins: Bins) -> Symbol:
    return regions.roi_align_grad(x, boxes, boxes_num, out_grad, bins)


def _steps(op: CaseView) -> NDArray[np.floating]:
    """[box, axis]: how long each box's bins are."""
    bins = Bins._make(getattr(op, name) for name in Bins._fields)
    return np.stack([axis.steps for axis in bins.axes(np, op.ROIs)], 1)


def _is_under_a_pixel(op: CaseView) -> bool:
    return bool(op.aligned and (_steps(op) * (op.pooled_height, op.pooled_width) < 1).any())


counts_boxes_by(roi_align_op, "boxes_num")
roi_align_op.record(
    Checkpoint("the input RpnRoisLod is gone"),
    Checkpoint("a tensor may count each image's boxes", NewInput("RoisNum")),
    Checkpoint("boxes may be moved by half a pixel", NewAttr("aligned", False)),
    Fault(
        "The gradient of `roi_align` widens an aligned box to a pixel, which the op does not",
        "grad(paddle.vision.ops.roi_align(float32([[[[1, 2]]]]), float32([[0.5, 0, 1, 1]]), "
        "int32([1]), 1))",
        paddle2="float32 1x1x1x2 [0.5, 0.5]; None",
        paddle3="float32 1x1x1x2 [0.5, 0.5]; None",
        minigraph="float32 1x1x1x2 [0.75, 0.25]; None",
        shows=(Symptom("differs", _is_under_a_pixel, kind="gradient"),),
    ),
    Fault(
        "`roi_align` counts fewer than no samples in an aligned box that is inside out",
        "paddle.vision.ops.roi_align(float32([[[[1]]]]), float32([[2, 0, 0, 1]]), int32([1]), 1)",
        paddle2="ValueError",
        paddle3="RuntimeError",
        minigraph="float32 1x1x1x1 [nan]",
        shows=(
            Symptom(
                "refuses crashes hangs",
                lambda op: op.sampling_ratio <= 0 and (_steps(op) <= -1).any(),
            ),
        ),
    ),
)


@export("vision.ops")
def roi_align(
    x: Operand,
    boxes: Operand,
    boxes_num: Operand,
    output_size: int | tuple[int, int],
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = True,
    name: str | None = None,
) -> Operand:
    """Pool each box, times `spatial_scale`, into `output_size` bins: [boxes, C, height, width].

    `boxes_num` says how many of the boxes each image has. A bin is the mean of `sampling_ratio`
    squared points, or by default of one for each pixel, which is nan for an `aligned` empty box.
    """
    given = output_size if isinstance(output_size, list | tuple) else (output_size, output_size)
    if len(sizes := kinds.accept("output_size", kinds.ints, given)) != 2:
        raise ValueError(f"output_size must be a height and a width, but is {output_size!r}")
    how = (*sizes, spatial_scale, sampling_ratio, aligned)
    return emit(roi_align_op, x, boxes, boxes_num, *how, name=name)


@to_onnx(roi_align_op, (float16, float32))
def _(onnx: OnnxBuilder, op: Pir.roi_align) -> Wire:
    assert op.boxes_num is not None
    zero, one = (onnx.constant(n, int64) for n in (0, 1))
    every = onnx("Range", zero, onnx("Gather", onnx("Shape", op.boxes), zero), one)
    stops = onnx("Unsqueeze", onnx("CumSum", onnx.cast(op.boxes_num, int64), zero), [1])
    images = onnx("ReduceSum", onnx.cast(onnx("LessOrEqual", stops, every), int64), [0], keepdims=0)
    pooled = onnx(
        "RoiAlign",
        *(op.x, op.boxes, images),
        coordinate_transformation_mode="half_pixel" if op.aligned else "output_half_pixel",
        output_height=op.pooled_height,
        output_width=op.pooled_width,
        sampling_ratio=max(op.sampling_ratio, 0),
        spatial_scale=op.spatial_scale,
    )
    if op.sampling_ratio > 0 or not op.aligned:
        return pooled
    low, high = onnx("Split", onnx("Unsqueeze", op.boxes, [2, 3]), [2, 2], axis=1, outputs=2)
    has_samples = onnx("Greater", onnx("ReduceMin", onnx("Sub", high, low), [1]), 0)
    return onnx("Where", has_samples, pooled, onnx.constant(math.nan, op.x.dtype))
