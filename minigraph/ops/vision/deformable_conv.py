"""Deformable convolution. PIR's op has an optional mask; the legacy IR has an op for each case."""

import numpy as np

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.history import Departure, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit, named
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.kernels.vision import deformable
from minigraph.kernels.vision.deformable import Windows
from minigraph.ops.nn.window_arguments import as_pair, with_channel_bias
from minigraph.tracing import Ints, Symbol, tensors_in

_ONE_AT_A_TIME = {"im2col_step": 1}
"""How many images Paddle unfolds at once. It refuses a larger batch that is no multiple."""
_ATTRIBUTES = " ".join([*Windows._fields, *_ONE_AT_A_TIME])


def _gradients(
    x: Symbol, offset: Symbol, filter: Symbol, mask: Symbol | None, grad: Symbol, how: Windows
) -> tuple[Symbol, ...]:
    arguments = x, offset, filter, tensors_in(mask), how, grad
    offset_grad, mask_grad = deformable.offset_and_mask_grads(*arguments)
    return deformable.x_grad(*arguments), offset_grad, deformable.filter_grad(*arguments), mask_grad


@legacy_op(
    "deformable_conv",
    "Output",
    dtypes=FLOATS,
    ignores=_ONE_AT_A_TIME,
    api_order=f"Input Offset Filter Mask {_ATTRIBUTES}",
)
def legacy_masked(
    Input: Symbol, Offset: Symbol, Filter: Symbol, Mask: Symbol, *, how: Windows
) -> Symbol:
    return deformable.convolve(Input, Offset, Filter, [Mask], how)


@legacy_masked.gradient_op("Input", "Offset", "Filter", "Mask")
def legacy_masked_grad(
    Input: Symbol,
    Offset: Symbol,
    Filter: Symbol,
    Mask: Symbol,
    Output_GRAD: Symbol,
    *,
    how: Windows,
) -> tuple[Symbol, ...]:
    return _gradients(Input, Offset, Filter, Mask, Output_GRAD, how)


@legacy_op(
    "deformable_conv_v1",
    "Output",
    dtypes=FLOATS,
    ignores=_ONE_AT_A_TIME,
    api_order=f"Input Offset Filter Mask {_ATTRIBUTES}",
)
def legacy_plain(Input: Symbol, Offset: Symbol, Filter: Symbol, *, how: Windows) -> Symbol:
    return deformable.convolve(Input, Offset, Filter, [], how)


@legacy_plain.gradient_op("Input", "Offset", "Filter")
def legacy_plain_grad(
    Input: Symbol, Offset: Symbol, Filter: Symbol, Output_GRAD: Symbol, *, how: Windows
) -> tuple[Symbol, ...]:
    return _gradients(Input, Offset, Filter, None, Output_GRAD, how)[:3]


@pir_op(
    "pd_op.deformable_conv", ignores=_ONE_AT_A_TIME, api_order=f"x offset filter mask {_ATTRIBUTES}"
)
def pir_deformable_conv(
    x: Symbol, offset: Symbol, filter: Symbol, mask: Symbol | None, *, how: Windows
) -> Symbol:
    return deformable.convolve(x, offset, filter, tensors_in(mask), how)


@pir_deformable_conv.gradient_op("x", "offset", "filter", "mask")
def pir_grad(
    x: Symbol,
    offset: Symbol,
    filter: Symbol,
    mask: Symbol | None,
    out_grad: Symbol,
    *,
    how: Windows,
) -> tuple[Symbol, ...]:
    return _gradients(x, offset, filter, mask, out_grad, how)


def _windows(op: OpView) -> Windows:
    return Windows._make(getattr(op, name) for name in Windows._fields)


@to_pir(legacy_masked, pir_deformable_conv)
def _(build: Build, op: Legacy.deformable_conv) -> Operand:
    return build(pir_deformable_conv, op.Input, op.Offset, op.Filter, op.Mask, *_windows(op))


@to_pir(legacy_plain, pir_deformable_conv)
def _(build: Build, op: Legacy.deformable_conv_v1) -> Operand:
    return build(pir_deformable_conv, op.Input, op.Offset, op.Filter, None, *_windows(op))


@to_legacy(pir_deformable_conv)
def _(build: Build, op: Pir.deformable_conv) -> Operand:
    if op.mask is None:
        return build(legacy_plain, op.x, op.offset, op.filter, *_windows(op))
    return build(legacy_masked, op.x, op.offset, op.filter, op.mask, *_windows(op))


@to_pir(legacy_masked_grad, pir_grad)
def _(build: Build, op: Legacy.deformable_conv_grad) -> tuple[Operand, ...]:
    return build(pir_grad, op.Input, op.Offset, op.Filter, op.Mask, op.Output_GRAD, *_windows(op))


@to_pir(legacy_plain_grad, pir_grad)
def _(build: Build, op: Legacy.deformable_conv_v1_grad) -> tuple[Operand, ...]:
    return build(pir_grad, op.Input, op.Offset, op.Filter, None, op.Output_GRAD, *_windows(op))[:3]


@to_legacy(pir_grad)
def _(build: Build, op: Pir.deformable_conv_grad) -> tuple[Operand, ...]:
    forward = op.x, op.offset, op.filter
    if op.mask is not None:
        return build(legacy_masked_grad, *forward, op.mask, op.out_grad, *_windows(op))
    grads = build(legacy_plain_grad, *forward, op.out_grad, *_windows(op))
    return *grads, build("fill_constant", shape=(), dtype=op.x.dtype, value=0.0)


@export("vision.ops")
def deform_conv2d(
    x: Operand,
    offset: Operand,
    weight: Operand,
    bias: Operand | None = None,
    stride: int | Ints = 1,
    padding: int | Ints = 0,
    dilation: int | Ints = 1,
    deformable_groups: int = 1,
    groups: int = 1,
    mask: Operand | None = None,
    name: str | None = None,
) -> Operand:
    """`conv2d` of NCHW images, with each tap moved by an offset and then weighted by a mask.

    Both have the result's batch, height and width. Along the channels, for each deformable group
    and each tap in it, `offset` has a move down and a move right, and `mask` has a factor.
    """
    pairs = as_pair("stride", stride), as_pair("padding", padding), as_pair("dilation", dilation)
    out = emit(pir_deformable_conv, x, offset, weight, mask, *pairs, deformable_groups, groups)
    return named(with_channel_bias(out, bias, "NCHW"), name)


_ONE_PIXEL = "float32([[[[1]]]]), {}, paddle.ones([1, 1, 1, 1])"
_UNMOVED = _ONE_PIXEL.format("paddle.zeros([1, 2, 1, 1])")

_NAN_OFFSET = Fault(
    "The gradient of `deform_conv2d` crashes on an offset of nan",
    f"grad(paddle.vision.ops.deform_conv2d({_ONE_PIXEL.format('float32([[[[nan]], [[0]]]])')}))",
    paddle2="crash",
    paddle3="crash",
    minigraph="float32 1x1x1x1 [0]; float32 1x2x1x1 [0, 0]",
    shows=(Symptom("crashes", lambda op: np.isnan(op.Offset).any(), kind="gradient"),),
)
_OPEN_CHANNELS = Departure(
    "The channels and the filters of `deform_conv2d` may be open",
    "paddle.vision.ops.deform_conv2d(paddle.ones([1, 2, 1, 1]), paddle.zeros([1, 4, 1, 1]), "
    "float32(np.ones((2, 2, 1, 1)), is_open=True), deformable_groups=2)",
    paddle2="ValueError",
    paddle3="ValueError",
    minigraph="float32 1x2x1x1 [2, 2]",
    shows=(
        Symptom("refuses", lambda op: op.has_open_sizes, says="(in|out)put (channels|num_filter)"),
    ),
)
legacy_masked.record(
    _NAN_OFFSET,
    _OPEN_CHANNELS,
    Fault(
        "The gradient of `deform_conv2d` crashes if its mask needs none",
        f"grad(paddle.vision.ops.deform_conv2d({_UNMOVED}, mask=paddle.ones([1, 1, 1, 1])))",
        paddle2="crash",
        paddle3="crash",
        minigraph="float32 1x1x1x1 [1]",
    ),
)
legacy_plain.record(
    _NAN_OFFSET,
    _OPEN_CHANNELS,
    Fault(
        "The translator refuses the gradient of `deformable_conv_v1`",
        "grad(legacy_op('deformable_conv_v1', 'Output', Input=float32([[[[1]]]]), "
        "Offset=paddle.zeros([1, 2, 1, 1]), Filter=paddle.ones([1, 1, 1, 1]), im2col_step=1))",
        paddle2="float32 1x1x1x1 [1]",
        paddle3="ValueError",
        minigraph="float32 1x1x1x1 [1]",
        shows=(Symptom("refuses", kind="gradient", routes="pir_translated", says="Mask@GRAD"),),
    ),
)
