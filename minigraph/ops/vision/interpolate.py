"""Nearest and bilinear interpolation.

The size comes from the first that is given of a list of tensors, a tensor, a scale and the
attributes. As in Paddle, `interp_method` chooses the method, whatever the op is called.
"""

from functools import partial
from typing import Any

from minigraph.core import dtypes
from minigraph.core.errors import require_default, unsupported_value
from minigraph.ir.common import kinds
from minigraph.ir.common.operand import operands_in
from minigraph.kernels.math import unary
from minigraph.kernels.vision import resampling
from minigraph.kernels.vision.resampling import Sampling
from minigraph.ops.creation.assign import pir_assign_value
from minigraph.ops.creation.full import full
from minigraph.ops.math.cast import cast_if_needed, legacy_cast
from minigraph.ops.toolkit import (
    Build,
    Change,
    LegacyOp,
    Link,
    Numbers,
    Operand,
    OpView,
    PirOp,
    Symbol,
    Symbols,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    require_tensor,
)


def _scale(size_list: Symbols, tensor: Symbol | None, scale: Numbers) -> tuple[Symbols, Numbers]:
    """The scale that spaces the pixels. A list of sizes overrides it, but a tensor of them not."""
    if size_list:
        return (), ()
    if tensor:
        dtypes.require(tensor.dtype, dtypes.FLOATS, "the tensor for the scale")
        return [unary.cast(tensor, dtypes.float64)], ()
    return (), scale


def _size(x: Symbol, fixed: tuple[int, ...], tensor: Symbols, scale: Numbers, layout: str) -> Any:
    if tensor or scale:
        return resampling.scaled_size(x, tensor, scale, layout)
    return fixed[2 - x.ndim :]


def _legacy(
    X: Symbol,
    OutSize: Symbol | None = None,
    SizeTensor: Symbols = (),
    Scale: Symbol | None = None,
    *,
    data_layout: str = "NCHW",
    out_d: int = 0,
    out_h: int = 0,
    out_w: int = 0,
    scale: Numbers = (),
    interp_method: str = "bilinear",
    align_corners: bool = True,
    align_mode: int = 1,
) -> Any:
    factors = _scale(SizeTensor, Scale, scale)
    size = SizeTensor or OutSize or _size(X, (out_d, out_h, out_w), *factors, data_layout)
    how = Sampling(data_layout, interp_method, align_corners, align_mode)
    return resampling.resize(X, size, *factors, how)


def _legacy_grad(
    X: Symbol,
    Out_GRAD: Symbol,
    SizeTensor: Symbols = (),
    Scale: Symbol | None = None,
    *,
    data_layout: str = "NCHW",
    scale: Numbers = (),
    interp_method: str = "bilinear",
    align_corners: bool = True,
    align_mode: int = 1,
) -> Any:
    how = Sampling(data_layout, interp_method, align_corners, align_mode)
    return resampling.resize_grad(X, Out_GRAD, *_scale(SizeTensor, Scale, scale), how)


def _pir(
    x: Symbol,
    out_size: Symbol | None = None,
    size_tensor: Symbols = (),
    scale_tensor: Symbol | None = None,
    *,
    data_format: str = "NCHW",
    out_d: int = 0,
    out_h: int = 0,
    out_w: int = 0,
    scale: Numbers = (),
    interp_method: str = "bilinear",
    align_corners: bool = True,
    align_mode: int = 1,
) -> Any:
    factors = _scale(size_tensor, scale_tensor, scale)
    size = size_tensor or out_size or _size(x, (out_d, out_h, out_w), *factors, data_format)
    how = Sampling(data_format, interp_method, align_corners, align_mode)
    return resampling.resize(x, size, *factors, how)


def _pir_grad(
    x: Symbol,
    output_grad: Symbol,
    size_tensor: Symbols = (),
    scale_tensor: Symbol | None = None,
    *,
    data_format: str = "NCHW",
    scale: Numbers = (),
    interp_method: str = "bilinear",
    align_corners: bool = True,
    align_mode: int = 1,
) -> Any:
    how = Sampling(data_format, interp_method, align_corners, align_mode)
    return resampling.resize_grad(x, output_grad, *_scale(size_tensor, scale_tensor, scale), how)


def _as_int32(build: Build, size: Operand) -> Any:
    """Paddle 3 takes int64 in a list of sizes, and Paddle 2 does not."""
    if size.dtype is dtypes.int32:
        return size
    return build(legacy_cast, size, in_dtype=size.dtype, out_dtype=dtypes.int32)


_SIZE_LIST = Link(
    ("SizeTensor",),
    read=lambda op: op.SizeTensor,
    write=lambda build, sizes: {"SizeTensor": [_as_int32(build, size) for size in sizes or ()]},
)
_ALIGNMENT = ("interp_method", "align_corners", "align_mode")


def _is_short(factor: float) -> bool:
    """A multiple of 1/256 is the same number, and gives the same sizes, in either precision."""
    return factor * 256 % 1 == 0


_DOUBLE_SCALE = Change(
    (3, 3),
    "the scale has a double's precision, which can make the result a pixel smaller",
    lambda op: op.scale_tensor is not None or not all(map(_is_short, op.scale)),
)


def _portable(definition: LegacyOp | PirOp, build: Build, op: OpView) -> Any:
    """The op in a form that depends less on the scale's precision, where its sizes are known."""
    x, *tensors = (getattr(op, name) for name in definition.signature.inputs)
    layout, *_ = (getattr(op, name) for name in definition.signature.attributes)
    if all(map(_is_short, op.scale)) or operands_in(tensors):
        return None
    size = resampling.scaled_size(x.symbol, [], op.scale, layout).known
    if None in size:
        return None
    how = Sampling(layout, op.interp_method, op.align_corners, op.align_mode)
    scale = resampling.narrowest_scale(x.symbol, size, op.scale, how)
    # Never both: Paddle would go by the scale, and OpenVINO by the size.
    arguments = vars(op) | {"scale": scale} | ({} if scale else _size_arguments(size, len(size)))
    if scale and isinstance(definition, PirOp):  # or Paddle 3.3 may round the size down further
        arguments["out_size"] = build(pir_assign_value, (len(size),), dtypes.int32, size)
    return build(definition, **arguments)


def _define(method: str) -> PirOp:
    legacy = legacy_op(f"{method}_interp_v2")(_legacy)
    legacy.gradient_op("X")(_legacy_grad)
    legacy.stored(exact="scale")

    pir = pir_op(f"pd_op.{method}_interp", "output")(_pir)
    pir.gradient_op("x")(_pir_grad)
    pir.stored(wide="scale@4", exact="scale", changes=[_DOUBLE_SCALE])

    for definition in (legacy, pir):
        definition.saved_as(partial(_portable, definition))
    correspond(
        legacy,
        pir,
        x="X",
        out_size="OutSize",
        size_tensor=_SIZE_LIST,
        scale_tensor="Scale",
        data_format="data_layout",
        **{name: name for name in ("out_d", "out_h", "out_w", "scale", *_ALIGNMENT)},
    )
    return pir


BY_METHOD = {method: _define(method) for method in ("nearest", "bilinear")}
_FORMATS = {4: ("NCHW", "NHWC"), 5: ("NCDHW", "NDHWC")}


def _layout(rank: int, data_format: str | None) -> str:
    """What the op calls `data_format`, at any rank."""
    if rank not in _FORMATS:
        raise ValueError(f"x must be 4-D or 5-D, but is {rank}-D")
    first, last = _FORMATS[rank]
    chosen = first if data_format is None else str(data_format).upper()
    if chosen not in (first, last):
        raise ValueError(f"data_format must be {first!r} or {last!r}, but is {data_format!r}")
    return "NCHW" if chosen == first else "NHWC"


def _size_arguments(size: object, count: int) -> dict[str, Any]:
    sizes = kinds.accept("size", kinds.int_array, size)
    if isinstance(sizes, Operand):
        return {"out_size": _index(sizes)}
    if len(sizes) != count:
        raise ValueError(f"size must have {count} entries, but has {len(sizes)}")
    if isinstance(sizes, list):
        return {"size_tensor": list(map(_index, sizes))}
    return dict(zip(("out_d", "out_h", "out_w")[-count:], sizes, strict=True))


def _index(size: int | Operand) -> Any:
    if not isinstance(size, Operand):
        return full([1], size, dtypes.int32)
    dtypes.require(size.dtype, dtypes.INDICES, "a tensor for size")
    return cast_if_needed(size, dtypes.int32)


def _scale_arguments(scale: object, count: int) -> dict[str, Any]:
    if isinstance(scale, Operand):
        return {"scale_tensor": cast_if_needed(scale, dtypes.float32)}
    factors = scale if isinstance(scale, list | tuple) else [scale] * count
    return {"scale": [float(kinds.accept("scale_factor", kinds.real, f)) for f in factors]}


@api
def interpolate(
    x: Operand,
    size: object = None,
    scale_factor: object = None,
    mode: str = "nearest",
    align_corners: bool = False,
    align_mode: int = 0,
    data_format: str | None = None,
    recompute_scale_factor: bool | None = None,
    name: str | None = None,
    *,
    antialias: bool = False,
) -> Any:
    """Resize images to `size`, or by `scale_factor`. The mode "nearest" also resizes volumes.

    Bilinear interpolation lines up the corner pixels if `align_corners`; otherwise the images'
    outer edges for `align_mode` 0, and their first pixels for 1.
    """
    require_default("recompute_scale_factor", bool(recompute_scale_factor), False)
    require_default("antialias", antialias, False)
    method, rank = str(mode).lower(), require_tensor(x).ndim
    if method in ("linear", "trilinear", "bicubic", "area"):
        raise unsupported_value("mode", mode, f"use one of {list(BY_METHOD)}")
    if method not in BY_METHOD:
        raise ValueError(f"mode must be one of {list(BY_METHOD)}, but is {mode!r}")
    if align_corners and method == "nearest":
        raise ValueError("align_corners does not apply to the mode 'nearest'")
    if (size is None) == (scale_factor is None):
        raise ValueError("give either size or scale_factor")
    arguments: dict[str, Any] = {
        "data_format": _layout(rank, data_format),
        **dict.fromkeys(("out_d", "out_h", "out_w"), -1),
        **dict(zip(_ALIGNMENT, (method, align_corners, align_mode), strict=True)),
    }
    if size is None:
        arguments |= _scale_arguments(scale_factor, rank - 2)
    else:
        arguments |= _size_arguments(size, rank - 2)
    return emit(BY_METHOD[method], x, **arguments, name=name)


@api
def upsample(
    x: Operand,
    size: object = None,
    scale_factor: object = None,
    mode: str = "nearest",
    align_corners: bool = False,
    align_mode: int = 0,
    data_format: str | None = None,
    name: str | None = None,
) -> Any:
    """`interpolate` by another name."""
    how = (mode, align_corners, align_mode, data_format)
    return interpolate(x, size, scale_factor, *how, name=name)
