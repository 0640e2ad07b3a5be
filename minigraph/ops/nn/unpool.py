"""unpool and unpool3d. Only the output's size counts: the window is there for its default."""

from collections.abc import Sequence

import numpy as np

from minigraph.core.dtypes import int32, int64
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.history import CaseView, Changed, Departure, Fault, Symptom
from minigraph.ir.common.kinds import IntArray
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, Spelled, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.nn import unpooling
from minigraph.kernels.nn.windows import has_channels_last, require_images
from minigraph.ops.arguments import IntsLike
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.nn.window_arguments import Row, as_sizes, planes_of
from minigraph.tracing import Ints, Symbol

OutputSize = Sequence[int | Operand] | Operand | None


def _unpool(x: Symbol, indices: Symbol, size: IntArray, ksize: Ints, data_format: str) -> Symbol:
    if has_channels_last(data_format):
        raise ValueError(f"unpooling needs the channels first, not {data_format!r}")
    if len(ksize) != x.ndim - 2:
        raise ValueError(f"ksize must be {x.ndim - 2} sizes, but is {list(ksize)}")
    return unpooling.unpool(x, indices, size)


@op(
    "unpool",
    dtypes=unpooling.DTYPES,
    legacy=LegacyForm(fixes={"unpooling_type": "max"}),
    api_order="x indices ksize strides padding output_size data_format",
    padding="paddings",
    output_size=Spelled("output_size", (0, 0)),
)
def unpool_op(
    x: Symbol,
    indices: Symbol,
    output_size: IntArray,
    *,
    ksize: Ints,
    strides: Ints = (1, 1),
    padding: Ints = (0, 0),
    data_format: str = "NCHW",
) -> Symbol:
    require_images(x.shape, 2)
    return _unpool(x, indices, output_size, ksize, data_format)


@op("unpool3d", dtypes=unpooling.DTYPES, legacy=LegacyForm(ignores={"unpooling_type": None}))
def unpool3d_op(
    x: Symbol,
    indices: Symbol,
    *,
    ksize: Ints,
    strides: Ints = (1, 1, 1),
    paddings: Ints = (0, 0, 0),
    output_size: Ints = (0, 0, 0),
    data_format: str = "NCDHW",
) -> Symbol:
    require_images(x.shape, 3)
    return _unpool(x, indices, output_size, ksize, data_format)


def _gradient(x: Symbol, indices: Symbol, out_grad: Symbol) -> Symbol:
    return unpooling.unpool_grad(x, indices, out_grad)


def _output_size(x: Operand, lengths: Ints, window: Sequence[Ints], given: OutputSize) -> object:
    """A pooling of that size by this window must be able to give `lengths`."""
    axes = zip(lengths, *window, strict=True)
    least = [OPEN if n == OPEN else (n - 1) * step + taps - 2 * pad for n, taps, step, pad in axes]
    if given is None:
        if OPEN in lengths:
            raise ValueError(f"output_size must be given for the open sizes of {list(x.shape)}")
        return least
    if isinstance(given, Operand):
        return given[2:] if list(given.shape) == [x.ndim] else given
    sizes = given[2:] if len(given) == x.ndim else given
    for size, usual, stride in zip(sizes, least, window[1], strict=False):
        if not isinstance(size, Operand) and usual != OPEN and abs(size - usual) >= stride:
            raise ValueError(
                f"output_size has {size}, which must be within {stride - 1} of {usual}"
            )
    return sizes


def _arguments(
    count: int,
    x: Operand,
    kernel_size: object,
    stride: object,
    padding: object,
    data_format: str,
    output_size: OutputSize,
) -> dict[str, object]:
    taps = as_sizes("kernel_size", kernel_size, count)
    strides = taps if stride is None else as_sizes("stride", stride, count)
    window = taps, strides, as_sizes("padding", padding, count)
    size = _output_size(x, planes_of(x, data_format, count)[2:], window, output_size)
    names = "ksize", "strides", "padding" if count == 2 else "paddings"
    return dict(zip(names, window, strict=True), output_size=size, data_format=data_format)


@export("nn.functional")
def max_unpool1d(
    x: Operand,
    indices: Operand,
    kernel_size: IntsLike,
    stride: IntsLike | None = None,
    padding: IntsLike = 0,
    data_format: str = "NCL",
    output_size: Sequence[int | Operand] | None = None,
    name: str | None = None,
) -> Operand:
    """As `max_unpool2d`, along the last of three axes."""
    row = Row(data_format)
    image = max_unpool2d(
        row.image(x),
        row.image(indices),
        row.pair("kernel_size", kernel_size),
        None if stride is None else row.pair("stride", stride),
        row.pair("padding", padding, height=0),
        row.data_format,
        None if output_size is None else [*output_size[:-1], 1, output_size[-1]],
    )
    return row.line(image, name)


@export("nn.functional")
def max_unpool2d(
    x: Operand,
    indices: Operand,
    kernel_size: IntsLike,
    stride: IntsLike | None = None,
    padding: IntsLike = 0,
    data_format: str = "NCHW",
    output_size: OutputSize = None,
    name: str | None = None,
) -> Operand:
    """Zeros, with `x` at the positions that `max_pool2d` gave as its mask.

    `output_size`, which may be a whole shape, is by default the least that the windows cover.
    """
    how = _arguments(2, x, kernel_size, stride, padding, data_format, output_size)
    return emit(unpool_op, x, indices, **how, name=name)


@export("nn.functional")
def max_unpool3d(
    x: Operand,
    indices: Operand,
    kernel_size: IntsLike,
    stride: IntsLike | None = None,
    padding: IntsLike = 0,
    data_format: str = "NCDHW",
    output_size: Sequence[int] | None = None,
    name: str | None = None,
) -> Operand:
    """As `max_unpool2d`, for volumes."""
    how = _arguments(3, x, kernel_size, stride, padding, data_format, output_size)
    return emit(unpool3d_op, x, indices, **how, name=name)


@to_onnx(unpool_op)
@to_onnx(unpool3d_op)
def _(onnx: OnnxBuilder, op: Pir.unpool) -> Wire:
    """ONNX's MaxUnpool would read the indices by its default size, and then pad."""
    planes, size = onnx("Shape", op.x, end=2), onnx.ints(op.output_size)
    zeros = onnx("Expand", 0, onnx("Concat", planes, onnx("ReduceProd", size), axis=0))
    indices, values = (onnx("Reshape", each, [0, 0, -1]) for each in (op.indices, op.x))
    filled = onnx("ScatterElements", zeros, indices, values, axis=2)
    return onnx("Reshape", filled, onnx("Concat", planes, size, axis=0))


def _repeats_an_index(op: CaseView) -> bool:
    planes = (op.Indices[plane] for plane in np.ndindex(op.Indices.shape[:2]))
    return any(np.unique(plane).size < plane.size for plane in planes)


_OVERWRITTEN = Fault(
    "Unpooling gives a gradient to a value that a later one with the same index overwrites",
    "grad(F.max_unpool2d(float32([[[[1, 2]]]]), int32([[[[1, 1]]]]), (1, 2), 1))",
    paddle2="float32 1x1x1x2 [2, 2]",
    paddle3="float32 1x1x1x2 [2, 2]",
    minigraph="float32 1x1x1x2 [0, 2]",
    shows=(Symptom("differs", _repeats_an_index, kind="gradient"),),
)
_LONG_INDICES = Changed(
    (3, 0),
    "Unpooling takes int64 indices",
    "F.max_unpool2d(float32([[[[3]]]]), int64([[[[1]]]]), (1, 2))",
    before="ValueError",
    after="float32 1x1x1x2 [0, 3]",
    shows=(Symptom("refuses", lambda op: op.Indices.dtype == int64.numpy, says="type of data"),),
)


def _with_int32_indices(build: Build, op: OpView) -> object:
    if op.Indices.dtype is int32:
        return None
    indices = in_pir_terms(build)("pd_op.cast", op.Indices, int32)
    definition = unpool_op if op.X.ndim == 4 else unpool3d_op
    return build(definition.legacy, **vars(op) | {"Indices": indices})


for _op in (unpool_op, unpool3d_op):
    _op.grad("x")(_gradient)
    _op.record(_OVERWRITTEN, _LONG_INDICES)
    _op.legacy.written_as(_LONG_INDICES)(_with_int32_indices)
unpool_op.record(
    Changed(
        (3, 0),
        "`max_unpool1d` takes a shape of three sizes for its `output_size`",
        "F.max_unpool1d(float32([[[3]]]), int32([[[1]]]), 2, output_size=[1, 1, 2])",
        before="ValueError",
        after="float32 1x1x2 [0, 3]",
    ),
    Departure(
        "`max_unpool2d` takes a whole shape in one tensor for its `output_size`",
        "F.max_unpool2d(float32([[[[3]]]]), int32([[[[1]]]]), 1, output_size=int32([1, 1, 1, 2]))",
        paddle2="AssertionError",
        paddle3="AssertionError",
        minigraph="float32 1x1x1x2 [0, 3]",
    ),
)
