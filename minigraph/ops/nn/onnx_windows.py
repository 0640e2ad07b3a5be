"""What the ONNX rules of ops on images share."""

from collections.abc import Callable
from typing import Any, Protocol

from minigraph.core.types import OPEN
from minigraph.ir.common.operand import Operand
from minigraph.ir.onnx_rules import OnnxBuilder, Wire
from minigraph.kernels.nn.windows import has_channels_last, nchw_shape, sweeps
from minigraph.tracing import Ints


def channels_first(
    onnx: OnnxBuilder, x: Operand, layout: str, apply: Callable[[Wire], Wire]
) -> Wire:
    """`apply` gets `x` in the one layout that ONNX has."""
    if not has_channels_last(layout):
        return apply(x)
    result = apply(onnx("Transpose", x, perm=[0, x.ndim - 1, *range(1, x.ndim - 1)]))
    return onnx("Transpose", result, perm=[0, *range(2, x.ndim), 1])


class Windowed(Protocol):
    """A rule's view of any op that moves a window over an image."""

    @property
    def strides(self) -> Ints: ...
    @property
    def paddings(self) -> Ints: ...
    @property
    def padding_algorithm(self) -> str: ...
    @property
    def data_format(self) -> str: ...


def window_attributes(
    onnx: OnnxBuilder,
    op: Windowed,
    x: Operand,
    taps: Ints,
    dilations: Ints,
    round_up: bool = False,
    must_fit: bool = True,
) -> dict[str, Any]:
    onnx.require(OPEN not in taps, "the size of its window is open")
    lengths = nchw_shape(x.shape, op.data_format)[2:]
    axes = sweeps(lengths, taps, op.strides, dilations, op.paddings, op.padding_algorithm)
    how = {"kernel_shape": taps, "strides": op.strides, "dilations": [a.dilation for a in axes]}
    depends_on_size = any(axis.is_open and axis.stride > 1 for axis in axes)
    if op.padding_algorithm == "SAME" and depends_on_size:
        onnx.require(not round_up, "it both pads an open size and rounds it up")
        onnx.require(all(a.taps >= a.stride for a in axes), "it has gaps, and pads an open size")
        return how | {"auto_pad": "SAME_UPPER"}
    afters = []
    for axis in axes:
        overhang = axis.stride - 1 if round_up else 0
        if must_fit and not axis.is_open:
            reach = (axis.counted(round_up).stops - 1) * axis.stride + axis.span
            overhang = max(reach - axis.before - axis.length - axis.after, 0)
        afters.append(axis.after + overhang)
    return how | {"pads": [axis.before for axis in axes] + afters}
