"""Result-type rules that many kernels share."""

from collections.abc import Sequence

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import DType
from minigraph.core.types import TensorType
from minigraph.tracing import Rule, Symbol


def same_dtype(tensors: Sequence[Symbol], supported: tuple[DType, ...]) -> DType:
    if not tensors:
        raise ValueError("there must be at least one input, but got empty list")
    dtype = tensors[0].dtype
    for other in tensors[1:]:
        if other.dtype is not dtype:
            raise TypeError(f"inputs must have one dtype, but got {dtype} and {other.dtype}")
    if dtype not in supported:  # saves a call on a hot path
        dtypes.require(dtype, supported)
    return dtype


def type_of_first(x: Symbol, *_: object) -> TensorType:
    """Checks nothing, so it also serves tensor arrays."""
    return x.type


def type_of_second(x: Symbol, y: Symbol, *_: object) -> TensorType:
    return y.type


def like_first(supported: tuple[DType, ...] = dtypes.ALL) -> Rule[TensorType]:
    """The result has the type of the first argument."""

    def infer(x: Symbol, *_: object) -> TensorType:
        if x.dtype not in supported:  # saves a call on a hot path
            dtypes.require(x.dtype, supported)
        return x.type

    return Rule(infer, supported)


def broadcasting(supported: tuple[DType, ...], result: DType | None = None) -> Rule[TensorType]:
    """The first two arguments share a dtype, and broadcast to the result's shape."""

    def infer(x: Symbol, y: Symbol) -> TensorType:
        dtype = same_dtype((x, y), supported)
        return TensorType(result or dtype, shapes.broadcast(x.shape, y.shape))

    return Rule(infer, supported)
