"""uniform and gaussian. With a seed of its own, an op draws the same numbers in every run."""

from typing import Any

from minigraph.core import dtypes
from minigraph.kernels.creation import sampling
from minigraph.ops.toolkit import (
    DType,
    IntArray,
    Ints,
    Scalar,
    Stream,
    Symbol,
    Symbols,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    require_one_shape,
    require_real,
)

_SHAPE = "ShapeTensor|ShapeTensorList|shape"


@legacy_op("uniform_random", differentiable=False, api_order=f"{_SHAPE} dtype min max seed")
def legacy_uniform(
    ShapeTensor: Symbol | None = None,
    ShapeTensorList: Symbols = (),
    *,
    shape: Ints = (),
    dtype: DType = dtypes.float32,
    min: Scalar = -1.0,
    max: Scalar = 1.0,
    seed: int = 0,
    stream: Stream,
) -> Any:
    require_real(min=min, max=max)
    dims = ShapeTensor or ShapeTensorList or shape
    return sampling.uniform(dims, dtype, min, max, Stream.fixed(seed) if seed else stream)


@pir_op("pd_op.uniform", differentiable=False, api_order="shape dtype min max seed place")
def pir_uniform(
    shape: IntArray, min: Scalar, max: Scalar, *, dtype: DType, seed: int = 0, stream: Stream
) -> Any:
    require_real(min=min, max=max)
    return sampling.uniform(shape, dtype, min, max, Stream.fixed(seed) if seed else stream)


correspond(
    legacy_uniform, pir_uniform, shape=_SHAPE, min="min", max="max", dtype="dtype", seed="seed"
)
legacy_uniform.stored(
    wide="shape", fixed={"diag_num": 0}, ignored={"diag_step": 0, "diag_val": 1.0}
)
pir_uniform.stored(ignored={"place": "any"})


@api
def uniform(
    shape: object,
    dtype: object = None,
    min: object = 0.0,
    max: object = 1.0,
    seed: int = 0,
    name: str | None = None,
) -> Any:
    """Numbers drawn evenly from [min, max). As in Paddle, rounding to `dtype` can give `max`."""
    return emit(pir_uniform, shape, min, max, dtypes.or_default(dtype), seed, name=name)


@api
def rand(shape: object, dtype: object = None, name: str | None = None) -> Any:
    require_one_shape(shape, dtype)
    return uniform(shape, dtype, 0.0, 1.0, name=name)


@legacy_op("gaussian_random", differentiable=False, api_order=f"{_SHAPE} mean std seed dtype")
def legacy_gaussian(
    ShapeTensor: Symbol | None = None,
    ShapeTensorList: Symbols = (),
    *,
    shape: Ints = (),
    mean: float = 0.0,
    std: float = 1.0,
    seed: int = 0,
    dtype: DType = dtypes.float32,
    stream: Stream,
) -> Any:
    dims = ShapeTensor or ShapeTensorList or shape
    return sampling.gaussian(dims, dtype, mean, std, Stream.fixed(seed) if seed else stream)


@pir_op("pd_op.gaussian", differentiable=False, api_order="shape mean std seed dtype place")
def pir_gaussian(
    shape: IntArray, *, mean: float, std: float, seed: int, dtype: DType, stream: Stream
) -> Any:
    return sampling.gaussian(shape, dtype, mean, std, Stream.fixed(seed) if seed else stream)


correspond(
    legacy_gaussian, pir_gaussian, shape=_SHAPE, mean="mean", std="std", seed="seed", dtype="dtype"
)
legacy_gaussian.stored(wide="shape")
legacy_gaussian.version_elsewhere = 1
pir_gaussian.stored(ignored={"place": "any"})


@api
def gaussian(
    shape: object,
    mean: float = 0.0,
    std: float = 1.0,
    seed: int = 0,
    dtype: object = None,
    name: str | None = None,
) -> Any:
    """Numbers drawn from a normal distribution."""
    return emit(pir_gaussian, shape, mean, std, seed, dtypes.or_default(dtype), name=name)


@api
def normal(
    mean: float = 0.0, std: float = 1.0, shape: object = None, name: str | None = None
) -> Any:
    return gaussian(shape, mean, std, name=name)


@api
def randn(shape: object, dtype: object = None, name: str | None = None) -> Any:
    require_one_shape(shape, dtype)
    return gaussian(shape, dtype=dtype, name=name)
