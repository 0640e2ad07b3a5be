"""Nearest, linear and cubic interpolation.

The size comes from the first that is given of a list of tensors, a tensor, a scale and the
attributes. As in Paddle, `interp_method` chooses the method, whatever the op is called.
"""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from minigraph.core import dtypes
from minigraph.core.errors import require_default
from minigraph.ir.common import kinds
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.kinds import Symbols
from minigraph.ir.common.operand import Operand, operands_in
from minigraph.ir.common.storage import Mark, Wide
from minigraph.ir.context import emit, named
from minigraph.ir.declaration import LegacyForm, RegularOp, Spelled, op
from minigraph.ir.exports import export
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from minigraph.kernels.math import unary
from minigraph.kernels.vision import resampling
from minigraph.kernels.vision.resampling import Sampling, Scale
from minigraph.ops.arguments import IntsLike, overridden, require_tensor
from minigraph.ops.creation.assign import pir_assign_value
from minigraph.ops.creation.full import full
from minigraph.ops.math.cast import cast_if_needed, legacy_cast
from minigraph.ops.nn.pool_functions import adaptive_avg_pool2d, adaptive_avg_pool3d
from minigraph.ops.nn.window_arguments import Row
from minigraph.ops.vision.interpolate_history import HISTORY, is_short
from minigraph.tracing import Symbol


def _scale(size_list: Symbols, tensor: Symbol | None, scale: Scale) -> tuple[Symbols, Scale]:
    """The scale that spaces the pixels. A list of sizes overrides it, but a tensor of them not."""
    if size_list:
        return (), ()
    if tensor:
        dtypes.require(tensor.dtype, dtypes.FLOATS, "the tensor for the scale")
        return [unary.cast(tensor, dtypes.float64)], ()
    return (), scale


def _resize(
    x: Symbol,
    out_size: Symbol | None = None,
    size_tensor: Symbols = (),
    scale_tensor: Symbol | None = None,
    *,
    data_format: str = "NCHW",
    out_d: int = 0,
    out_h: int = 0,
    out_w: int = 0,
    scale: Annotated[Scale, kinds.numbers, Wide(since=4), Mark.EXACT] = (),
    interp_method: str = "bilinear",
    align_corners: bool = True,
    align_mode: int = 1,
) -> Symbol:
    factors = _scale(size_tensor, scale_tensor, scale)
    size = size_tensor or out_size
    if not size and any(factors):
        size = resampling.scaled_size(x, *factors, data_format)
    how = Sampling(data_format, interp_method, align_corners, align_mode)
    return resampling.resize(
        x, overridden((out_d, out_h, out_w)[2 - x.ndim :], size), *factors, how
    )


def _resize_grad(
    x: Symbol,
    output_grad: Symbol,
    size_tensor: Symbols,
    scale_tensor: Symbol | None,
    data_format: str,
    scale: Annotated[Scale, kinds.numbers],
    interp_method: str,
    align_corners: bool,
    align_mode: int,
) -> Symbol:
    how = Sampling(data_format, interp_method, align_corners, align_mode)
    return resampling.resize_grad(x, output_grad, *_scale(size_tensor, scale_tensor, scale), how)


def _as_int32(build: Build, sizes: Sequence[Operand] | None) -> list[Operand]:
    """Paddle 3 takes int64 in a list of sizes, and Paddle 2 does not."""
    return [
        size if size.dtype is dtypes.int32 else build(legacy_cast, size, size.dtype, dtypes.int32)
        for size in sizes or ()
    ]


_ALIGNMENT = ("interp_method", "align_corners", "align_mode")


def _portable(
    definition: LegacyOp[..., Symbol] | PirOp[..., Symbol], build: Build, op: OpView
) -> Operand | None:
    """The op in a form that depends less on the scale's precision, where its sizes are known."""
    x, *tensors = (getattr(op, name) for name in definition.signature.inputs)
    layout, *_ = (getattr(op, name) for name in definition.signature.attributes)
    if all(map(is_short, op.scale)) or operands_in(tensors):
        return None
    size = resampling.scaled_size(x.symbol, [], op.scale, layout).known
    if size is None or None in size:
        return None
    how = Sampling(layout, op.interp_method, op.align_corners, op.align_mode)
    scale = resampling.narrowest_scale(x.symbol, size, op.scale, how)
    # Never both: Paddle would go by the scale, and OpenVINO by the size.
    arguments = vars(op) | {"scale": scale} | ({} if scale else _size_arguments(size, len(size)))
    if scale and isinstance(definition, PirOp):  # or Paddle 3.3 may round the size down further
        arguments["out_size"] = build(pir_assign_value, (len(size),), dtypes.int32, size)
    return build(definition, **arguments)


def _define(method: str) -> RegularOp[..., Symbol]:
    resize = op(
        f"{method}_interp",
        "output",
        legacy=LegacyForm(f"{method}_interp_v2", outputs="Out"),
        dtypes=resampling.DTYPES[method],
        size_tensor=Spelled("SizeTensor", prepare=_as_int32),
        scale_tensor="Scale",
        data_format="data_layout",
    )(_resize)
    resize.grad("x")(_resize_grad)
    resize.record(*HISTORY)
    for definition in (resize, resize.legacy):
        definition.saved_as(partial(_portable, definition))
    return resize


BY_METHOD = {method: _define(method) for method in resampling.DTYPES}
_FORMATS = {3: ("NCW", "NWC"), 4: ("NCHW", "NHWC"), 5: ("NCDHW", "NDHWC")}


def _layout(rank: int, data_format: str | None) -> str:
    """What the op calls `data_format`, at any rank."""
    if rank not in _FORMATS:
        raise ValueError(f"x must be 3-D, 4-D or 5-D, but is {rank}-D")
    first, last = _FORMATS[rank]
    chosen = first if data_format is None else str(data_format).upper()
    if chosen not in (first, last):
        raise ValueError(f"data_format must be {first!r} or {last!r}, but is {data_format!r}")
    return "NCHW" if chosen == first else "NHWC"


def _size_arguments(size: object, count: int) -> dict[str, object]:
    sizes = kinds.accept("size", kinds.int_array, size)
    if isinstance(sizes, Operand):
        return {"out_size": _index(sizes)}
    if len(sizes) != count:
        raise ValueError(f"size must have {count} entries, but has {len(sizes)}")
    if isinstance(sizes, list):
        return {"size_tensor": list(map(_index, sizes))}
    return dict(zip(("out_d", "out_h", "out_w")[-count:], sizes, strict=True))


def _index(size: int | Operand) -> Operand:
    if not isinstance(size, Operand):
        return full([1], size, dtypes.int32)
    dtypes.require(size.dtype, dtypes.INDICES, "a tensor for size")
    return cast_if_needed(size, dtypes.int32)


def _scale_arguments(scale: object, count: int) -> dict[str, object]:
    if isinstance(scale, Operand):
        return {"scale_tensor": cast_if_needed(scale, dtypes.float32)}
    factors = scale if isinstance(scale, list | tuple) else [scale] * count
    return {"scale": [float(kinds.accept("scale_factor", kinds.real, f)) for f in factors]}


def _averaged(x: Operand, size: IntsLike | None, layout: str) -> Operand:
    if size is None:
        raise ValueError("the mode 'area' needs a size")
    if x.ndim == 4:
        return adaptive_avg_pool2d(x, size, layout)
    if x.ndim == 5:
        return adaptive_avg_pool3d(x, size, layout.replace("H", "DH"))
    row = Row(layout.replace("HW", "L"))
    return row.line(adaptive_avg_pool2d(row.image(x), row.pair("size", size), layout))


@export("nn.functional")
def interpolate(
    x: Operand,
    size: IntsLike | None = None,
    scale_factor: float | Sequence[float] | Operand | None = None,
    mode: str = "nearest",
    align_corners: bool = False,
    align_mode: int = 0,
    data_format: str | None = None,
    recompute_scale_factor: bool | None = None,
    name: str | None = None,
    *,
    antialias: bool = False,
) -> Operand:
    """Resize images to `size`, or by `scale_factor`.

    The mode "linear" is for one axis, "bilinear" and "bicubic" for two, "trilinear" for three, and
    "nearest" for two or three. "area" is adaptive average pooling.

    A blend lines up the corner pixels if `align_corners`, and otherwise the images' outer edges.
    With `align_mode` 1, the linear modes line up their first pixels instead.
    """
    require_default("recompute_scale_factor", bool(recompute_scale_factor), False)
    require_default("antialias", antialias, False)
    method, rank = str(mode).lower(), require_tensor(x).ndim
    if method not in (modes := [*BY_METHOD, "area"]):
        raise ValueError(f"mode must be one of {modes}, but is {mode!r}")
    if align_corners and method == "nearest":
        raise ValueError("align_corners does not apply to the mode 'nearest'")
    if (size is None) == (scale_factor is None):
        raise ValueError("give either size or scale_factor")
    layout = _layout(rank, data_format)
    if method == "area":
        return named(_averaged(x, size, layout), name)
    arguments: dict[str, object] = {
        "data_format": layout,
        **dict.fromkeys(("out_d", "out_h", "out_w"), -1),
        **dict(zip(_ALIGNMENT, (method, align_corners, align_mode), strict=True)),
    }
    if size is None:
        arguments |= _scale_arguments(scale_factor, rank - 2)
    else:
        arguments |= _size_arguments(size, rank - 2)
    return emit(BY_METHOD[method], x, **arguments, name=name)


@export("nn.functional")
def upsample(
    x: Operand,
    size: IntsLike | None = None,
    scale_factor: float | Sequence[float] | Operand | None = None,
    mode: str = "nearest",
    align_corners: bool = False,
    align_mode: int = 0,
    data_format: str | None = None,
    name: str | None = None,
) -> Operand:
    """`interpolate` by another name."""
    how = (mode, align_corners, align_mode, data_format)
    return interpolate(x, size, scale_factor, *how, name=name)
