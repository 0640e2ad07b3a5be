"""uniform and gaussian. With a seed of its own, an op draws the same numbers in every run."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.history import CaseView, Changed, Departure, OtherVersion, Symptom
from minigraph.ir.common.kinds import IntArray, Scalar
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import PLACE, Wide
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, Spelled, op
from minigraph.ir.exports import export
from minigraph.ir.legacy import LegacyOp
from minigraph.kernels.creation import sampling
from minigraph.kernels.philox import Stream
from minigraph.ops.arguments import DTypeLike, IntsLike, ScalarLike, require_one_shape, require_real
from minigraph.tracing import Symbol

_SHAPE = "ShapeTensorList[]|ShapeTensor|shape"
_FLOAT32 = Spelled("dtype", dtypes.float32)


@op(
    "uniform",
    legacy=LegacyForm(
        "uniform_random", fixes={"diag_num": 0}, ignores={"diag_step": 0, "diag_val": 1.0}
    ),
    differentiable=False,
    dtypes=sampling.uniform.dtypes,
    api_order="shape dtype min max seed place",
    ignores=PLACE,
    shape=_SHAPE,
    dtype=_FLOAT32,
    min=Spelled("min", -1.0),
    max=Spelled("max", 1.0),
)
def uniform_op(
    shape: Annotated[IntArray, Wide()],
    min: Scalar,
    max: Scalar,
    *,
    dtype: DType,
    seed: int = 0,
    stream: Stream,
) -> Symbol:
    require_real(min=min, max=max)
    return sampling.uniform(shape, dtype, min, max, Stream.fixed(seed) if seed else stream)


@export("paddle", "tensor.random")
def uniform(
    shape: IntsLike,
    dtype: DTypeLike | None = None,
    min: ScalarLike = 0.0,
    max: ScalarLike = 1.0,
    seed: int = 0,
    name: str | None = None,
) -> Operand:
    """Numbers drawn evenly from [min, max). As in Paddle, rounding to `dtype` can give `max`."""
    return emit(uniform_op, shape, min, max, dtypes.or_default(dtype), seed, name=name)


@export("paddle")
def rand(shape: IntsLike, dtype: DTypeLike | None = None, name: str | None = None) -> Operand:
    require_one_shape(shape, dtype)
    return uniform(shape, dtype, 0.0, 1.0, name=name)


@op(
    "gaussian",
    legacy="gaussian_random",
    differentiable=False,
    dtypes=sampling.gaussian.dtypes,
    api_order="shape mean std seed dtype place",
    ignores=PLACE,
    shape=_SHAPE,
    mean=Spelled("mean", 0.0),
    std=Spelled("std", 1.0),
    seed=Spelled("seed", 0),
    dtype=_FLOAT32,
)
def gaussian_op(
    shape: Annotated[IntArray, Wide()],
    *,
    mean: float,
    std: float,
    seed: int,
    dtype: DType,
    stream: Stream,
) -> Symbol:
    return sampling.gaussian(shape, dtype, mean, std, Stream.fixed(seed) if seed else stream)


def _has_two_shapes(op: OpView | CaseView) -> bool:
    return bool(op.shape) and op.ShapeTensor is not None and not op.ShapeTensorList


_TENSOR_BEFORE_ATTRIBUTE = Changed(
    (3, 0),
    "A random op's `ShapeTensor` overrides its `shape`",
    "legacy_op('uniform_random', ShapeTensor=int32([2]), shape=[1], min=1.0, max=1.0)",
    before="float32 [1]",
    after="float32 [1, 1]",
    shows=(Symptom("differs", _has_two_shapes),),
)


def _with_one_shape(
    definition: Definition, unset: Mapping[str, object], build: Build, op: OpView
) -> Operand | None:
    return build(definition, **{**vars(op), **unset}) if _has_two_shapes(op) else None


def record_two_shapes(legacy: LegacyOp) -> None:
    """For an op that takes its shape as these do, and so has the same history."""
    change = _TENSOR_BEFORE_ATTRIBUTE
    legacy.record(change)
    legacy.read_as(change)(partial(_with_one_shape, legacy, {"ShapeTensor": None}))
    legacy.written_as(change)(partial(_with_one_shape, legacy, {"shape": ()}))


gaussian_op.record(OtherVersion(1))
record_two_shapes(uniform_op.legacy)
record_two_shapes(gaussian_op.legacy)


@export("tensor.random")
def gaussian(
    shape: IntsLike,
    mean: float = 0.0,
    std: float = 1.0,
    seed: int = 0,
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Operand:
    """Numbers drawn from a normal distribution."""
    return emit(gaussian_op, shape, mean, std, seed, dtypes.or_default(dtype), name=name)


@export("paddle")
def normal(
    mean: float = 0.0, std: float = 1.0, shape: IntsLike | None = None, name: str | None = None
) -> Operand:
    return emit(gaussian_op, shape, mean, std, 0, dtypes.or_default(None), name=name)


@export("paddle")
def randn(shape: IntsLike, dtype: DTypeLike | None = None, name: str | None = None) -> Operand:
    require_one_shape(shape, dtype)
    return gaussian(shape, dtype=dtype, name=name)


uniform_op.record(
    Changed(
        (3, 3),
        "`uniform` starts at 0 by default",
        "the least, mean and greatest of many draws of `uniform(shape)`",
        before="float32 [-1, 0, 1]",
        after="float32 [0, 0.5, 1]",
    ),
    Departure(
        "A seed gives other numbers than Paddle's, the same ones in both IRs",
        "paddle.uniform([2], min=0.0, seed=1)",
        paddle2="float32 [0.13387664, 0.13640703]",
        paddle3="float32 [0.13387664, 0.13640703]",
        minigraph="float32 [0.3911128, 0.544619]",
    ),
)
