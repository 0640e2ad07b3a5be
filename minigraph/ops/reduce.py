"""mean and sum."""

from typing import Any

from minigraph.core import dtypes
from minigraph.kernels import reduction
from minigraph.ops.cast import cast_if_needed
from minigraph.ops.toolkit import (
    DType,
    IntArray,
    Link,
    Operand,
    Tensor,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    require_tensor,
)

# PIR says "all axes" with an empty list; a legacy op has a flag that overrides its list.
_AXES = Link(
    ("dim", "reduce_all"),
    read=lambda op: () if op.reduce_all else op.dim,
    write=lambda build, axis: {"dim": axis, "reduce_all": isinstance(axis, tuple) and not axis},
)


@legacy_op("mean")
def legacy_mean(X: Tensor) -> Any:
    return reduction.mean(X, (), False)


@legacy_mean.gradient_op("X")
def _(X: Tensor, Out_GRAD: Tensor) -> Any:
    return reduction.mean_grad(X, Out_GRAD, ())


@pir_op("pd_op.mean_all")
def pir_mean_all(x: Tensor) -> Any:
    return reduction.mean(x, (), False)


@pir_mean_all.gradient_op("x")
def _(x: Tensor, out_grad: Tensor) -> Any:
    return reduction.mean_grad(x, out_grad, ())


correspond(legacy_mean, pir_mean_all, x="X")


@legacy_op("reduce_mean")
def legacy_reduce_mean(
    X: Tensor, *, dim: IntArray = (0,), keep_dim: bool = False, reduce_all: bool = False
) -> Any:
    return reduction.mean(X, () if reduce_all else dim, keep_dim)


@legacy_reduce_mean.gradient_op("X")
def _(X: Tensor, Out_GRAD: Tensor, *, dim: IntArray = (0,), reduce_all: bool = False) -> Any:
    return reduction.mean_grad(X, Out_GRAD, () if reduce_all else dim)


@pir_op("pd_op.mean")
def pir_mean(x: Tensor, axis: IntArray = (), *, keepdim: bool = False) -> Any:
    return reduction.mean(x, axis, keepdim)


@pir_mean.gradient_op("x")
def _(x: Tensor, out_grad: Tensor, axis: IntArray = ()) -> Any:
    return reduction.mean_grad(x, out_grad, axis)


correspond(legacy_reduce_mean, pir_mean, x="X", axis=_AXES, keepdim="keep_dim")


@api
def mean(
    x: Operand,
    axis: object = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    dtype: object = None,
) -> Any:
    """The mean over `axis`, or over everything if that is None or empty. Of nothing, it is nan."""
    if dtype is not None:
        x = cast_if_needed(require_tensor(x), dtypes.as_dtype(dtype))
    return emit(pir_mean, x, () if axis is None else axis, keepdim, name=name)


@legacy_op("reduce_sum", api_order="X dim out_dtype keep_dim reduce_all")
def legacy_reduce_sum(
    X: Tensor,
    *,
    dim: IntArray = (0,),
    keep_dim: bool = False,
    reduce_all: bool = False,
    in_dtype: DType | None = None,
    out_dtype: DType | None = None,
) -> Any:
    if in_dtype not in (None, X.dtype):
        raise TypeError(f"in_dtype is {in_dtype}, but X is {X.dtype}")
    return reduction.sum_over(X, () if reduce_all else dim, keep_dim, out_dtype)


@legacy_reduce_sum.gradient_op("X")
def _(X: Tensor, Out_GRAD: Tensor, *, dim: IntArray = (0,), reduce_all: bool = False) -> Any:
    return reduction.sum_grad(X, Out_GRAD, () if reduce_all else dim)


@pir_op("pd_op.sum")
def pir_sum(
    x: Tensor, axis: IntArray = (), *, dtype: DType | None = None, keepdim: bool = False
) -> Any:
    return reduction.sum_over(x, axis, keepdim, dtype)


@pir_sum.gradient_op("x")
def _(x: Tensor, out_grad: Tensor, axis: IntArray = ()) -> Any:
    return reduction.sum_grad(x, out_grad, axis)


correspond(
    legacy_reduce_sum,
    pir_sum,
    x="X",
    axis=_AXES,
    keepdim="keep_dim",
    # in_dtype only repeats the input's.
    dtype=Link(
        ("out_dtype", "in_dtype"), lambda op: op.out_dtype, lambda build, t: {"out_dtype": t}
    ),
)


@api
def sum(
    x: Operand,
    axis: object = None,
    dtype: object = None,
    keepdim: bool = False,
    name: str | None = None,
) -> Any:
    """The sum over `axis`, of `x` cast to `dtype`. By default bool and int32 sum as int64."""
    return emit(pir_sum, x, () if axis is None else axis, dtype, keepdim, name=name)
