"""CuPy's functions, with CuPy's signatures. A test looks for each in real CuPy.

An array goes to NumPy through `memory_of`, which refuses a host array, or through `_widened` if
CuPy computes on it. `_uncapturable` is for all that is not known to be safe in a CUDA graph.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from minigraph.core.types import Shape
from minigraph.kernels.devices import DLPACK_CUDA
from minigraph.testing.standin import graphs, traffic
from minigraph.testing.standin.arithmetic import as_filled, matmul_backwards, sum_backwards
from minigraph.testing.standin.array import (
    DeviceArray,
    Order,
    computed,
    derived,
    memory_of,
    operand,
)
from minigraph.tracing import Array

Function = Callable[..., object]


def into(out: DeviceArray | None, result: DeviceArray) -> DeviceArray:
    if out is None:
        return result
    graphs.perform(lambda: np.copyto(memory_of(out), memory_of(result), "same_kind"))
    return out


def _widened(array: object) -> graphs.Memory:
    memory = memory_of(array)
    if memory.dtype.name == "bfloat16":
        raise TypeError(
            "the stand-in for CuPy has no bfloat16 form of this; widen the operand first"
        )
    return memory


def _require_no_capture(name: str) -> None:
    if graphs.is_capturing():
        raise graphs.Corrupted(
            f"the stand-in's {name} was called while a stream was captured; a kernel must call it "
            "through xp, which keeps it out of graphs, and not as a method"
        )


def _uncapturable(
    function: Callable[..., ArrayLike], *args: object, **kwargs: object
) -> DeviceArray:
    """For what CuPy does with an upload, Thrust or cuBLAS, which a graph would get wrong."""
    _require_no_capture(function.__name__)
    return computed(function, *args, **kwargs)


def asarray(a: object, dtype: DTypeLike | None = None, order: Order | None = None) -> DeviceArray:
    if isinstance(a, DeviceArray):
        return a.astype(a.dtype if dtype is None else dtype, order or "K", copy=False)
    array = _uncapturable(np.array, a, dtype=dtype, order=order or "K")
    if array.dtype.kind not in "biufc" and array.dtype.name != "bfloat16":
        raise ValueError(f"a device cannot hold the dtype {array.dtype}")
    traffic.current().uploads.append(array.shape)
    return array if array.ndim else DeviceArray(as_filled(memory_of(array)))


def from_dlpack(array: Array) -> DeviceArray:
    if array.__dlpack_device__() != (DLPACK_CUDA, 0):
        raise ValueError("the array is not on this device")
    return DeviceArray(np.from_dlpack(array))


def empty(shape: Shape, dtype: DTypeLike = float) -> DeviceArray:
    return DeviceArray(graphs.unwritten(np.empty(shape, dtype)))


def where(condition: DeviceArray, x: object, y: object) -> DeviceArray:
    choices = [_widened(v) if isinstance(v, DeviceArray) else operand(v) for v in (x, y)]
    return computed(np.where, memory_of(condition), *choices)


def clip(
    a: DeviceArray, a_min: object, a_max: object, out: DeviceArray | None = None
) -> DeviceArray:
    bounds = [None if bound is None else operand(bound) for bound in (a_min, a_max)]
    return into(out, computed(np.clip, _widened(a), *bounds))


def _reduction(function: Callable[..., ArrayLike]) -> Callable[..., DeviceArray]:
    def call(
        a: DeviceArray, axis: int | Shape | None = None, *, keepdims: bool = False
    ) -> DeviceArray:
        return computed(function, _widened(a), axis, keepdims=keepdims)

    return call


def _is_aligned(array: DeviceArray) -> bool:
    """CUB loads four elements at a time if it can, and then adds them in another order."""
    return array.data.ptr % (4 * array.dtype.itemsize) == 0


def _sum(
    a: DeviceArray,
    axis: int | Shape | None = None,
    dtype: DTypeLike | None = None,
    *,
    keepdims: bool = False,
) -> DeviceArray:
    terms = _widened(a)
    add_up = np.sum if _is_aligned(a) else sum_backwards
    return computed(add_up, terms, axis, dtype, keepdims=keepdims)


def matmul(x: DeviceArray, y: DeviceArray, /, *, out: DeviceArray | None = None) -> DeviceArray:
    """cuBLAS is free to choose its kernel by alignment, so the stand-in does."""
    factors, target = (_widened(x), _widened(y)), None if out is None else memory_of(out)
    multiply = np.matmul if _is_aligned(x) and _is_aligned(y) else matmul_backwards
    product = _uncapturable(multiply, *factors, out=target)
    return product if out is None else out


def as_strided(x: DeviceArray, shape: Shape, strides: Shape) -> DeviceArray:
    windows = np.lib.stride_tricks.as_strided(memory_of(x), shape, strides, writeable=False)
    return DeviceArray(windows, x if x.base is None else x.base)


def _wrapped(indices: DeviceArray | int, source: graphs.Memory, axis: int | None) -> Array:
    """CuPy wraps an index that is out of range, where NumPy raises."""
    size = source.size if axis is None else source.shape[axis]
    return np.remainder(operand(indices), max(size, 1))


def take(a: DeviceArray, indices: DeviceArray | int, axis: int | None = None) -> DeviceArray:
    source = memory_of(a)
    return computed(lambda: np.take(source, _wrapped(indices, source, axis), axis))


def _sorting(function: Callable[..., ArrayLike]) -> Function:
    def call(a: DeviceArray, axis: int | None = -1, kind: str | None = None) -> DeviceArray:
        if kind not in (None, "stable"):
            raise ValueError(f"CuPy, and so its stand-in, has no {kind!r} sort; ask for 'stable'")
        return _uncapturable(function, _widened(a), axis, "stable")

    return call


def put_along_axis(arr: DeviceArray, indices: DeviceArray, values: object, axis: int) -> None:
    target, source = memory_of(arr), operand(values)
    _require_no_capture("put_along_axis")
    np.put_along_axis(target, _wrapped(indices, target, axis), source, axis)


def _like(fill_value: int) -> Function:
    return lambda a, dtype=None: _uncapturable(np.full_like, memory_of(a), fill_value, dtype)


def _view(function: Callable[..., graphs.Memory], a: DeviceArray, *args: object) -> DeviceArray:
    return derived(a, lambda memory: function(memory, *args))


def _waiting(function: Callable[..., Array], a: DeviceArray, *args: object) -> object:
    """The host must learn the size of the result."""
    graphs.wait()
    result = function(_widened(a), *args)
    return tuple(map(DeviceArray, result)) if isinstance(result, tuple) else DeviceArray(result)


def _statistic(function: Callable[..., ArrayLike]) -> Function:
    return lambda a, axis=None, dtype=None, *, keepdims=False: _uncapturable(
        function, _widened(a), axis, dtype, keepdims=keepdims
    )


def _spread(function: Callable[..., ArrayLike]) -> Function:
    return lambda a, axis=None, *, ddof=0, keepdims=False: _uncapturable(
        function, _widened(a), axis, ddof=ddof, keepdims=keepdims
    )


_CREATING: dict[str, Function] = {
    "arange": lambda start, stop=None, step=1, dtype=None: computed(
        np.arange, start, stop, step, dtype=dtype
    ),
    "asarray": asarray,
    "ascontiguousarray": lambda a, dtype=None: asarray(_view(np.atleast_1d, a), dtype, "C"),
    "empty": empty,
    "empty_like": lambda prototype, dtype=None: empty(
        memory_of(prototype).shape, prototype.dtype if dtype is None else dtype
    ),
    "eye": lambda N, M=None, k=0, dtype=float: _uncapturable(np.eye, N, M, k, dtype),
    "from_dlpack": from_dlpack,
    "full": lambda shape, fill_value, dtype=None: computed(
        np.full, shape, operand(fill_value), dtype
    ),
    "full_like": lambda a, fill_value, dtype=None: _uncapturable(
        np.full_like, memory_of(a), operand(fill_value), dtype
    ),
    "linspace": lambda start, stop, num=50, endpoint=True, *, dtype=None: _uncapturable(
        np.linspace, operand(start), operand(stop), num, endpoint, dtype=dtype
    ),
    "ones": lambda shape, dtype=float: _uncapturable(np.ones, shape, dtype),
    "ones_like": _like(1),
    "zeros": lambda shape, dtype=float: computed(np.zeros, shape, dtype),
    "zeros_like": _like(0),
}

_VIEWING: dict[str, Function] = {
    "broadcast_to": lambda array, shape: _view(np.broadcast_to, array, shape),
    "diagonal": lambda a, offset=0, axis1=0, axis2=1: _view(np.diagonal, a, offset, axis1, axis2),
    "expand_dims": lambda a, axis: _view(np.expand_dims, a, axis),
    "flip": lambda a, axis=None: _view(np.flip, a, axis),
    "imag": lambda val: _view(np.imag, val),
    "moveaxis": lambda a, source, destination: _view(np.moveaxis, a, source, destination),
    "ravel": lambda a: _view(np.ravel, a),
    "real": lambda val: _view(np.real, val),
    "reshape": lambda a, newshape: _view(np.reshape, a, newshape),
    "squeeze": lambda a, axis=None: _view(np.squeeze, a, axis),
    "swapaxes": lambda a, axis1, axis2: _view(np.swapaxes, a, axis1, axis2),
    "transpose": lambda a, axes=None: _view(np.transpose, a, axes),
}

_MOVING: dict[str, Function] = {
    "concatenate": lambda tup, axis=0: _uncapturable(np.concatenate, [*map(memory_of, tup)], axis),
    "diag": lambda v, k=0: _uncapturable(np.diag, memory_of(v), k),
    "pad": lambda array, pad_width, mode="constant", **kwargs: _uncapturable(
        np.pad, memory_of(array), pad_width, mode, **kwargs
    ),
    "put_along_axis": put_along_axis,
    "repeat": lambda a, repeats, axis=None: _uncapturable(np.repeat, memory_of(a), repeats, axis),
    "roll": lambda a, shift, axis=None: _uncapturable(np.roll, memory_of(a), shift, axis),
    "stack": lambda tup, axis=0: _uncapturable(np.stack, [*map(memory_of, tup)], axis),
    "take": take,
    "take_along_axis": lambda a, indices, axis: _uncapturable(
        np.take_along_axis, memory_of(a), _wrapped(indices, memory_of(a), axis), axis
    ),
    "tile": lambda A, reps: _uncapturable(np.tile, memory_of(A), reps),
    "tril": lambda m, k=0: _uncapturable(np.tril, _widened(m), k),
    "triu": lambda m, k=0: _uncapturable(np.triu, _widened(m), k),
    "where": where,
}

_SEARCHING: dict[str, Function] = {
    "argsort": _sorting(np.argsort),
    "argwhere": lambda a: _waiting(np.argwhere, a),
    "flatnonzero": lambda a: _waiting(np.flatnonzero, a),
    "nonzero": lambda a: _waiting(np.nonzero, a),
    "searchsorted": lambda a, v, side="left": computed(
        np.searchsorted, memory_of(a), memory_of(v), side
    ),
    "sort": _sorting(np.sort),
    "unique": lambda ar, return_index=False, return_inverse=False, return_counts=False: _waiting(
        np.unique, ar, return_index, return_inverse, return_counts
    ),
}

_COMPUTING: dict[str, Function] = {
    **{name: _reduction(getattr(np, name)) for name in ("all", "any", "max", "min")},
    **{name: _reduction(getattr(np, name)) for name in ("amax", "amin", "argmax", "argmin")},
    **{name: _statistic(getattr(np, name)) for name in ("mean", "nansum", "prod")},
    **{name: _spread(getattr(np, name)) for name in ("std", "var")},
    "clip": clip,
    "count_nonzero": lambda a, axis=None: _uncapturable(np.count_nonzero, _widened(a), axis),
    "cumprod": lambda a, axis=None, dtype=None: _uncapturable(np.cumprod, _widened(a), axis, dtype),
    "cumsum": lambda a, axis=None, dtype=None: _uncapturable(np.cumsum, _widened(a), axis, dtype),
    "diff": lambda a, n=1, axis=-1: _uncapturable(np.diff, _widened(a), n, axis),
    "dot": lambda a, b: _uncapturable(np.dot, _widened(a), _widened(b)),
    "isclose": lambda a, b, rtol=1e-5, atol=1e-8, equal_nan=False: _uncapturable(
        np.isclose, _widened(a), _widened(b), rtol, atol, equal_nan
    ),
    "kron": lambda a, b: _uncapturable(np.kron, _widened(a), _widened(b)),
    "matmul": matmul,
    "outer": lambda a, b: _uncapturable(np.outer, _widened(a), _widened(b)),
    "round": lambda a, decimals=0: _uncapturable(np.round, _widened(a), decimals),
    "sum": _sum,
    "tensordot": lambda a, b, axes=2: _uncapturable(np.tensordot, _widened(a), _widened(b), axes),
    "trace": lambda a, offset=0, axis1=0, axis2=1, dtype=None: _uncapturable(
        np.trace, _widened(a), offset, axis1, axis2, dtype
    ),
}

FUNCTIONS = _CREATING | _VIEWING | _MOVING | _SEARCHING | _COMPUTING

_ALSO_METHODS = """
    all any argmax argmin argsort cumprod cumsum diagonal dot max mean min nonzero prod ravel repeat
    round searchsorted squeeze std sum take trace var
"""
METHODS: dict[str, Function] = {name: FUNCTIONS[name] for name in _ALSO_METHODS.split()} | {
    "__matmul__": matmul,
    "clip": lambda a, min=None, max=None: clip(a, min, max),
    "flatten": lambda a: computed(memory_of(a).flatten),
}
