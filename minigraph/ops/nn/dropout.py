"""dropout, and the functions that are made of it."""

from minigraph.core import dtypes
from minigraph.core.types import OPEN
from minigraph.ir.common import kinds
from minigraph.ir.common.history import Changed, Departure, Fault, Symptom
from minigraph.ir.common.kinds import Scalar
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit, named
from minigraph.ir.correspondence import correspond
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.kernels.creation import filling
from minigraph.kernels.nn import dropout as k
from minigraph.kernels.philox import Stream
from minigraph.ops.arguments import IntsLike, overridden, require_real, require_tensor
from minigraph.ops.creation.full import ones, ones_like
from minigraph.ops.math.binary import add, multiply, subtract
from minigraph.ops.math.cast import cast, cast_if_needed
from minigraph.ops.math.pointwise import BLOCKS_ANY_GRADIENT
from minigraph.ops.math.reduce import sum
from minigraph.ops.math.scale import scale
from minigraph.tracing import Symbol

UPSCALE, DOWNGRADE = "upscale_in_train", "downgrade_in_infer"


def _upscales(mode: str) -> bool:
    if mode not in (UPSCALE, DOWNGRADE):
        raise ValueError(f"the op's mode must be {UPSCALE!r} or {DOWNGRADE!r}, but is {mode!r}")
    return mode == UPSCALE


def _forward(x: Symbol, p: Scalar, is_test: bool, mode: str, stream: Stream) -> tuple[Symbol, ...]:
    require_real(p=p)
    if is_test:
        return k.dropout_inference(x, p, _upscales(mode)), filling.full_like(x, 1, dtypes.uint8)
    return k.dropout(x, p, _upscales(mode), stream)


def _backward(mask: Symbol, out_grad: Symbol, p: Scalar, is_test: bool, mode: str) -> Symbol:
    if is_test:
        return k.dropout_inference(out_grad, p, _upscales(mode))
    return k.dropout_grad(out_grad, p, _upscales(mode), mask)


@legacy_op("dropout", "Out Mask", dtypes=dtypes.FLOATS)
def legacy_dropout(
    X: Symbol,
    Seed: Symbol | None = None,
    *,
    dropout_prob: Scalar = 0.5,
    is_test: bool = False,
    dropout_implementation: str = DOWNGRADE,
    seed: int = 0,
    fix_seed: bool = False,
    stream: Stream,
) -> tuple[Symbol, ...]:
    if Seed or fix_seed:
        stream = Stream.fixed(overridden(seed, Seed))
    return _forward(X, dropout_prob, is_test, dropout_implementation, stream)


@legacy_dropout.gradient_op("X")
def _(
    Mask: Symbol,
    Out_GRAD: Symbol,
    *,
    dropout_prob: Scalar = 0.5,
    is_test: bool = False,
    dropout_implementation: str = DOWNGRADE,
) -> Symbol:
    return _backward(Mask, Out_GRAD, dropout_prob, is_test, dropout_implementation)


@pir_op("pd_op.dropout", "out mask")
def pir_dropout(
    x: Symbol,
    seed_tensor: Symbol | None,
    p: Scalar,
    *,
    is_test: bool = False,
    mode: str = DOWNGRADE,
    seed: int = 0,
    fix_seed: bool = False,
    stream: Stream,
) -> tuple[Symbol, ...]:
    if seed_tensor or fix_seed:
        stream = Stream.fixed(overridden(seed, seed_tensor))
    return _forward(x, p, is_test, mode, stream)


@pir_dropout.gradient_op("x")
def _(
    mask: Symbol, out_grad: Symbol, p: Scalar, *, is_test: bool = False, mode: str = DOWNGRADE
) -> Symbol:
    return _backward(mask, out_grad, p, is_test, mode)


correspond(
    legacy_dropout,
    pir_dropout,
    x="X",
    seed_tensor="Seed",
    p="dropout_prob",
    is_test="is_test",
    mode="dropout_implementation",
    seed="seed",
    fix_seed="fix_seed",
)


@export("nn.functional")
def dropout(
    x: Operand,
    p: float | Operand = 0.5,
    axis: IntsLike | None = None,
    training: bool = True,
    inplace: bool = False,
    mode: str = "upscale_in_train",
    name: str | None = None,
) -> Operand:
    """Zero each element with probability `p`, or with `axis`, each slice along those axes.

    "upscale_in_train" divides the survivors by 1 - p; "downscale_in_infer" leaves them, and
    multiplies by 1 - p when not `training`.
    """
    modes = {"upscale_in_train": UPSCALE, "downscale_in_infer": DOWNGRADE}
    if mode not in modes:
        raise ValueError(f"mode must be one of {list(modes)}, but is {mode!r}")
    if inplace:
        raise ValueError(
            f"inplace={inplace!r} is not supported; pass mode by keyword, and use the result"
        )
    dtypes.require(require_tensor(x).dtype, dtypes.FLOATS)
    axes = None if axis is None else _checked_axes(axis, x.ndim)

    def drop(target: Operand, name: str | None = None) -> Operand:
        return emit(pir_dropout, target, None, p, not training, modes[mode], name=name)[0]

    if axes is None or not training or (not isinstance(p, Operand) and p == 1):
        return drop(x, name)
    # Dropping from ones, not comparing a uniform with p, lets clone(for_test) switch it off.
    return named(multiply(x, drop(_ones_along(x, axes))), name)


@export("nn.functional")
def dropout2d(
    x: Operand,
    p: float = 0.5,
    training: bool = True,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Operand:
    """Zero whole channels of each image, with probability `p`."""
    return _drop_channels(x, p, training, data_format, ("NCHW", "NHWC"), name)


@export("nn.functional")
def dropout3d(
    x: Operand,
    p: float = 0.5,
    training: bool = True,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Operand:
    """Zero whole channels of each volume, with probability `p`."""
    return _drop_channels(x, p, training, data_format, ("NCDHW", "NDHWC"), name)


def _drop_channels(
    x: Operand, p: float, training: bool, layout: str, layouts: tuple[str, str], name: str | None
) -> Operand:
    if require_tensor(x).ndim != len(layouts[0]):
        raise ValueError(f"x must be {len(layouts[0])}-D, but is {x.type}")
    if layout not in layouts:
        raise ValueError(f"data_format must be one of {list(layouts)}, but is {layout!r}")
    return dropout(x, p, [0, layout.index("C")], training, name=name)


_SELU_FLOOR = -1.7580993408473766


@export("nn.functional")
def alpha_dropout(
    x: Operand, p: float = 0.5, training: bool = True, name: str | None = None
) -> Operand:
    """Set elements to SELU's floor with probability `p`, and keep a mean of 0 and variance of 1."""
    if not 0 <= (p := kinds.accept("p", kinds.real, p)) <= 1:
        raise ValueError(f"p must be in [0, 1], but is {p}")
    dtypes.require(require_tensor(x).dtype, dtypes.FLOATS)
    if not training:
        return x
    if p in (0, 1):
        return dropout(x, p, name=name)
    # In terms of the op's two results, which clone(for_test) makes ones: that leaves x as it is.
    wide = dtypes.promote(x.dtype, dtypes.float32)
    upscaled, mask = emit(pir_dropout, ones_like(x, wide), None, p, False, UPSCALE)
    kept, gain = cast(mask, wide), ((1 - p) * (1 + p * _SELU_FLOOR**2)) ** -0.5
    factor = add(kept, scale(subtract(upscaled, kept), (gain - 1) * (1 - p) / p))
    shift = scale(upscaled, -gain * _SELU_FLOOR * (1 - p), -1.0, bias_after_scale=False)
    return named(cast_if_needed(add(multiply(x, factor), shift), x.dtype), name)


def _checked_axes(axis: object, rank: int) -> tuple[int, ...]:
    axes = kinds.accept("axis", kinds.ints, [axis] if type(axis) is int else axis)
    if not 0 < len(axes) <= rank or not all(0 <= entry < rank for entry in axes):
        raise ValueError(f"axis must name 1 to {rank} axes, each in [0, {rank - 1}], but is {axis}")
    return axes


def _ones_along(x: Operand, axes: tuple[int, ...]) -> Operand:
    shape = [dim if axis in axes else 1 for axis, dim in enumerate(x.shape)]
    if OPEN not in shape:
        return ones(shape, x.dtype)
    others = [axis for axis in range(x.ndim) if axis not in axes]
    return ones_like(sum(x, others, keepdim=True) if others else x)


@to_onnx(pir_dropout)
def _(onnx: OnnxBuilder, op: Pir.dropout) -> Wire:
    onnx.require(op.is_test, "it is in training")
    return op.x if _upscales(op.mode) else onnx("Mul", op.x, 1 - onnx.fixed(op.p, "probability"))


legacy_dropout.record(
    Changed(
        (3, 0),
        "`dropout` with p = 0 has a gradient",
        "grad(F.dropout(float32(counting(2, 3)), 0.0, mode='upscale_in_train'))",
        before="nothing",
        after="float32 2x3 [1, 2, 3, 4, 5, 6]",
    ),
    Changed(
        (3, 0),
        "`dropout` with `axis` takes p = 1",
        "F.dropout(float32([1, 2]), 1.0, 0)",
        before="ZeroDivisionError",
        after="float32 [0, 0]",
    ),
    Fault(
        "Dropout's p is narrowed to float32",
        "F.dropout(float64([[1]]), 0.1, training=False, mode='downscale_in_infer')",
        paddle2="float64 1x1 [0.8999999761581421]",
        paddle3="float64 1x1 [0.8999999761581421]",
        minigraph="float64 1x1 [0.9]",
        shows=(
            Symptom(
                "differs",
                lambda op: (
                    op.data_type is dtypes.float64
                    and op.is_test != _upscales(op.dropout_implementation)
                ),
                results="Out X",
                within=dtypes.float32,
            ),
        ),
    ),
    Fault(
        "Inference dropout with `downscale_in_infer` fails below rank 2",
        "F.dropout(float32([4]), 0.25, training=False, mode='downscale_in_infer')",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 [3]",
        shows=(
            Symptom(
                "refuses",
                lambda op: op.is_test and op.dropout_implementation == DOWNGRADE and op.X.ndim < 2,
                says="num_col_dims",
            ),
        ),
    ),
    Departure(
        "At inference, dropout's mask is ones, not unset",
        "legacy_op('dropout', 'Out Mask', X=float32([[1]]), is_test=True)",
        paddle2="float32 1x1 [0.5]; None",
        paddle3="float32 1x1 [0.5]; None",
        minigraph="float32 1x1 [0.5]; uint8 1x1 [1]",
        shows=(Symptom("differs", lambda op: op.is_test, results="Mask"),),
    ),
    Departure(
        "Dropout's seed may be an int64 tensor",
        "legacy_op('dropout', 'Out Mask', X=float32([1]), Seed=int64([1]), dropout_prob=0.0)[0]",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 [1]",
        shows=(
            Symptom(
                "refuses",
                lambda op: op.Seed is not None and op.Seed.dtype == "int64",
                says=r"retrieve \(int32\)",
            ),
        ),
    ),
    BLOCKS_ANY_GRADIENT,
    Departure(
        "At p = 1, `dropout` zeroes inf and nan along an `axis` too",
        "F.dropout(float32([inf]), 1.0, 0)",
        paddle2="ZeroDivisionError",
        paddle3="float32 [nan]",
        minigraph="float32 [0]",
    ),
    Departure(
        "`clone(for_test=True)` works in PIR too",
        "the values in `dropout(ones, axis=None)` after `clone(for_test=True)`",
        paddle2="float32 [1]",
        paddle3="TypeError",
        minigraph="float32 [1]",
    ),
    Departure(
        "`clone(for_test=True)` switches off dropout with `axis`",
        "the values in `dropout(ones, axis=0)` after `clone(for_test=True)`",
        paddle2="float32 [0, 2]",
        paddle3="TypeError",
        minigraph="float32 [1]",
    ),
)
