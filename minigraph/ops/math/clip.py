"""clip."""

import math
from typing import Any

import numpy as np

from minigraph.core import dtypes
from minigraph.core.errors import require_default
from minigraph.ir.common import kinds
from minigraph.kernels.math import clip as k
from minigraph.ops.math.cast import cast
from minigraph.ops.toolkit import (
    ONNX_NUMBERS,
    Build,
    Change,
    DType,
    NewInput,
    OnnxBuilder,
    Operand,
    OpView,
    Scalar,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    require_real,
    require_tensor,
    survives_narrowing,
    to_onnx,
)

_LARGEST = float(np.finfo(np.float32).max)


def _clip(x: Symbol, low: Scalar, high: Scalar) -> Any:
    require_real(min=low, max=high)
    return k.clip(x, low, high)


@legacy_op("clip", api_order="X Min|min Max|max")
def legacy_clip(
    X: Symbol,
    Min: Symbol | None = None,
    Max: Symbol | None = None,
    *,
    min: float = -_LARGEST,
    max: float = _LARGEST,
) -> Any:
    return _clip(X, Min or min, Max or max)


@legacy_clip.gradient_op("X")
def _(
    X: Symbol,
    Out_GRAD: Symbol,
    Min: Symbol | None = None,
    Max: Symbol | None = None,
    *,
    min: float = -_LARGEST,
    max: float = _LARGEST,
) -> Any:
    return k.clip_grad(X, Out_GRAD, Min or min, Max or max)


@pir_op("pd_op.clip")
def pir_clip(x: Symbol, min: Scalar, max: Scalar) -> Any:
    return _clip(x, min, max)


@pir_clip.gradient_op("x")
def _(x: Symbol, out_grad: Symbol, min: Scalar, max: Scalar) -> Any:
    return k.clip_grad(x, out_grad, min, max)


correspond(legacy_clip, pir_clip, x="X", min="Min|min", max="Max|max")
_CHANGES = [Change((3, 1), "an element that equals a bound has a gradient")]
legacy_clip.stored(changes=_CHANGES)
legacy_clip.checkpoint("the bounds may be tensors", NewInput("Min"), NewInput("Max"))
pir_clip.stored(changes=_CHANGES)


@legacy_clip.saved_as
def _(build: Build, op: OpView) -> Any:
    """The attributes are float32, so a bound that needs more goes into a tensor."""
    dtype = op.X.dtype

    def constant(number: Any) -> Any:
        if dtype is dtypes.int64:  # Paddle 2.6 reads a fill_constant's text as a double
            return build("assign_value", shape=(1,), dtype=dtype, int64_values=(int(number),))
        return build("fill_constant", dtype=dtype, str_value=str(number))

    def held(name: str, tensor: Operand | None, bound: float) -> dict[str, Any]:
        if tensor is None and not survives_narrowing(bound, dtype):
            tensor = constant(k.rounded(bound, dtype))
        return {name: bound} if tensor is None else {name.title(): tensor}

    return build(legacy_clip, op.X, **held("min", op.Min, op.min), **held("max", op.Max, op.max))


def _widest(dtype: DType) -> tuple[float, float]:
    if dtype in dtypes.INDICES:
        return np.iinfo(dtype.numpy).min, np.iinfo(dtype.numpy).max
    largest = math.inf if dtype is dtypes.float64 else _LARGEST
    return -largest, largest


def _is_float(name: str, bound: object) -> bool:
    given = kinds.accept(name, kinds.scalar, bound)
    return given.dtype.is_inexact if isinstance(given, Operand) else isinstance(given, float)


@api
def clip(
    x: Operand,
    min: float | Operand | None = None,
    max: float | Operand | None = None,
    name: str | None = None,
    *,
    out: None = None,
) -> Any:
    """`x` confined to [min, max], within which it has a gradient.

    A bound is a number or a tensor of one element. A float one makes float32 of integers.
    """
    require_default("out", out, None)
    given = {key: bound for key, bound in (("min", min), ("max", max)) if bound is not None}
    if require_tensor(x).dtype in dtypes.INDICES and any(map(_is_float, given, given.values())):
        x = cast(x, dtypes.float32)
    low, high = _widest(x.dtype)
    return emit(pir_clip, x, given.get("min", low), given.get("max", high), name=name)


@to_onnx(pir_clip, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    bounds = [k.rounded(onnx.fixed(bound, "bound"), op.x.dtype) for bound in (op.min, op.max)]
    return onnx("Clip", op.x, *(onnx.constant(bound, op.x.dtype) for bound in bounds))
