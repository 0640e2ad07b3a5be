"""clip."""

import math

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.core.errors import require_default
from minigraph.ir.common import kinds
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import CaseView, Changed, Checkpoint, Fault, NewInput, Symptom
from minigraph.ir.common.kinds import Scalar
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import survives_narrowing
from minigraph.ir.context import emit
from minigraph.ir.declaration import Spelled, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.onnx_rules import ONNX_NUMBERS, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.math import clip as k
from minigraph.ops.arguments import require_real, require_tensor
from minigraph.ops.math.cast import cast
from minigraph.tracing import Symbol

_LARGEST = float(np.finfo(np.float32).max)


@op(
    "clip",
    dtypes=k.clip.dtypes,
    min=Spelled("Min|min", -_LARGEST),
    max=Spelled("Max|max", _LARGEST),
)
def clip_op(x: Symbol, min: Scalar, max: Scalar) -> Symbol:
    require_real(min=min, max=max)
    return k.clip(x, min, max)


@clip_op.grad("x")
def _(x: Symbol, out_grad: Symbol, min: Scalar, max: Scalar) -> Symbol:
    return k.clip_grad(x, out_grad, min, max)


def _bounds(op: CaseView) -> list[float]:
    pairs = (op.Min, op.min), (op.Max, op.max)
    return [number if tensor is None else tensor.item() for tensor, number in pairs]


def _narrowed(bound: float) -> float:
    with np.errstate(over="ignore"):
        return float(np.float32(bound))


def _touches(op: CaseView) -> bool:
    """Whether an element is at a bound, in the precision of either."""
    bounds = np.array([*_bounds(op), *map(_narrowed, _bounds(op))])
    with np.errstate(over="ignore"):
        return bool(np.isin(op.X, bounds.astype(op.X.dtype)).any())


def _changes_sides(op: CaseView) -> bool:
    """Whether narrowing a bound moves it onto, off or past an element."""
    x = op.X.astype(float)
    sides = (((x < b, x > b), (x < _narrowed(b), x > _narrowed(b))) for b in _bounds(op))
    return op.data_type is dtypes.float64 and not all(np.array_equal(*pair) for pair in sides)


def _is_out_of_range(op: CaseView) -> bool:
    limit = 2 ** (op.data_type.bits - 1)
    return op.data_type in dtypes.INDICES and any(abs(_narrowed(b)) >= limit for b in _bounds(op))


clip_op.record(
    Checkpoint("the bounds may be tensors", NewInput("Min"), NewInput("Max")),
    Changed(
        (3, 1),
        "`clip` has a gradient at its bounds",
        "grad(float32([0, 1]).clip(0, 1))",
        before="float32 [0, 0]",
        after="float32 [1, 2]",
        shows=(Symptom("differs", _touches, kind="gradient"),),
    ),
    Changed(
        (3, 2),
        "A float bound makes `clip` of integers float32",
        "int32([-4, 0, 4]).clip(-1.5, 1.5)",
        before="int32 [-1, 0, 1]",
        after="float32 [-1.5, 0, 1.5]",
    ),
    Changed(
        (3, 1),
        "A missing bound leaves a float64 `clip` open",
        "float64([1e300]).clip(0)",
        before="float64 [3.4028234663852886e+38]",
        after="float64 [1e+300]",
    ),
    Fault(
        "`clip`'s bounds and `hardsigmoid`'s numbers are narrowed to float32",
        "float64([0]).clip(0.1)",
        paddle2="float64 [0.10000000149011612]",
        paddle3="float64 [0.10000000149011612]",
        minigraph="float64 [0.1]",
        shows=(Symptom("differs", _changes_sides, kind="gradient"),),
    ),
    Fault(
        "`clip` to a single point has a gradient there, though it is constant",
        "grad(float32([1]).clip(1, 1))",
        paddle2="float32 [0]",
        paddle3="float32 [1]",
        minigraph="float32 [0]",
        shows=(
            Symptom(
                "differs",
                lambda op: len(set(_bounds(op))) == 1 and _touches(op),
                kind="gradient",
                since=(3, 1),
            ),
        ),
    ),
    Fault(
        "`clip` of integers wraps a bound that, as a float32, is out of their range",
        "int32([1]).clip(0, 2**31 - 1)",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="int32 [1]",
        shows=(
            Symptom("differs", _is_out_of_range),
            Symptom("refuses", _is_out_of_range, says="max should be greater"),
        ),
    ),
    Fault(
        "`clip` with no upper bound lowers the largest integers",
        "int32([2**31 - 1]).clip(0)",
        paddle2="int32 [2147483520]",
        paddle3="int32 [2147483520]",
        minigraph="int32 [2147483647]",
    ),
)


@clip_op.legacy.saved_as
def _(build: Build, op: Legacy.clip) -> Operand:
    """The attributes are float32, so a bound that needs more goes into a tensor."""
    dtype = op.X.dtype

    def constant(number: np.integer | np.floating) -> Operand:
        if dtype is dtypes.int64:  # Paddle 2.6 reads a fill_constant's text as a double
            return build("assign_value", shape=(1,), dtype=dtype, int64_values=(int(number),))
        return build("fill_constant", dtype=dtype, str_value=str(number))

    def held(name: str, tensor: Operand | None, bound: float) -> dict[str, object]:
        if tensor is None and not survives_narrowing(bound, dtype):
            tensor = constant(k.rounded(bound, dtype))
        return {name: bound} if tensor is None else {name.title(): tensor}

    return build(clip_op.legacy, op.X, **held("min", op.Min, op.min), **held("max", op.Max, op.max))


def _widest(dtype: DType) -> tuple[float, float]:
    if dtype in dtypes.INDICES:
        return np.iinfo(dtype.numpy).min, np.iinfo(dtype.numpy).max
    largest = math.inf if dtype is dtypes.float64 else _LARGEST
    return -largest, largest


def _is_float(name: str, bound: object) -> bool:
    given = kinds.accept(name, kinds.scalar, bound)
    return given.dtype.is_inexact if isinstance(given, Operand) else isinstance(given, float)


@export("paddle", method=True)
def clip(
    x: Operand,
    min: float | Operand | None = None,
    max: float | Operand | None = None,
    name: str | None = None,
    *,
    out: None = None,
) -> Operand:
    """`x` confined to [min, max], within which it has a gradient.

    A bound is a number or a tensor of one element. A float one makes float32 of integers.
    """
    require_default("out", out, None)
    given = {key: bound for key, bound in (("min", min), ("max", max)) if bound is not None}
    if require_tensor(x).dtype in dtypes.INDICES and any(map(_is_float, given, given.values())):
        x = cast(x, dtypes.float32)
    low, high = _widest(x.dtype)
    return emit(clip_op, x, given.get("min", low), given.get("max", high), name=name)


@to_onnx(clip_op, ONNX_NUMBERS)
def _(onnx: OnnxBuilder, op: Pir.clip) -> Wire:
    bounds = [k.rounded(onnx.fixed(bound, "bound"), op.x.dtype) for bound in (op.min, op.max)]
    return onnx("Clip", op.x, *(onnx.constant(bound, op.x.dtype) for bound in bounds))
