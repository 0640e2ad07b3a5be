"""The stand-in for the `cupy` module. Whatever is added here, a test looks for in real CuPy."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from types import ModuleType, SimpleNamespace
from typing import Literal, NoReturn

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
    elementwise,
    memory_of,
    operand,
)
from minigraph.testing.standin.pointers import MemoryPointer
from minigraph.testing.standin.raw import RawModule
from minigraph.tracing import Array, Backend

UFUNCS = {
    **dict.fromkeys(["abs", "cos", "exp", "floor", "isnan", "log", "rint", "sqrt", "tanh"], 1),
    **dict.fromkeys(["ceil", "log1p", "logical_not", "sign"], 1),
    **dict.fromkeys(["logical_and", "logical_or", "fmin"], 2),
    **dict.fromkeys(["add", "subtract", "multiply", "divide", "power"], 2),
    **dict.fromkeys(["floor_divide", "fmod", "remainder", "fmax", "maximum", "minimum"], 2),
    **dict.fromkeys(["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"], 2),
}
"""The elementwise functions, and how many operands each takes."""


def _into(out: DeviceArray | None, result: DeviceArray) -> DeviceArray:
    if out is None:
        return result
    graphs.perform(lambda: np.copyto(memory_of(out), memory_of(result), "same_kind"))
    return out


def _ufunc(name: str) -> Callable[..., DeviceArray]:
    def call(*operands: object, out: DeviceArray | None = None) -> DeviceArray:
        if len(operands) != UFUNCS[name]:
            raise TypeError(f"{name} takes {UFUNCS[name]} operand(s), but got {len(operands)}")
        return _into(out, elementwise(name, *operands))

    vars(call)["nin"] = UFUNCS[name]
    return call


def _widened(array: object) -> graphs.Memory:
    memory = memory_of(array)
    if memory.dtype.name == "bfloat16":
        raise TypeError("CuPy has no bfloat16 form of this function; widen the operand first")
    return memory


def _uncapturable(
    function: Callable[..., ArrayLike], *args: object, **kwargs: object
) -> DeviceArray:
    """For what CuPy does with an upload, Thrust or cuBLAS, which a graph would get wrong."""
    if graphs.is_capturing():
        raise graphs.Corrupted(f"{function.__name__} was called while a stream was captured")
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


def empty(shape: Shape, dtype: DTypeLike) -> DeviceArray:
    return DeviceArray(graphs.unwritten(np.empty(shape, dtype)))


def full(shape: Shape, fill_value: object, dtype: DTypeLike) -> DeviceArray:
    return computed(np.full, shape, operand(fill_value), dtype)


def where(condition: DeviceArray, x: object, y: object) -> DeviceArray:
    choices = [_widened(v) if isinstance(v, DeviceArray) else operand(v) for v in (x, y)]
    return computed(np.where, memory_of(condition), *choices)


def clip(
    a: DeviceArray, a_min: object, a_max: object, out: DeviceArray | None = None
) -> DeviceArray:
    return _into(out, computed(np.clip, _widened(a), operand(a_min), operand(a_max)))


def zeros(shape: Shape, dtype: DTypeLike) -> DeviceArray:
    return computed(np.zeros, shape, dtype)


def arange(start: int, *, dtype: DTypeLike) -> DeviceArray:
    return computed(np.arange, start, dtype=dtype)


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


def stack(tup: Sequence[DeviceArray], axis: int = 0) -> DeviceArray:
    return _uncapturable(np.stack, [memory_of(part) for part in tup], axis)


def concatenate(tup: Sequence[DeviceArray], axis: int = 0) -> DeviceArray:
    return _uncapturable(np.concatenate, [memory_of(part) for part in tup], axis)


def take(a: DeviceArray, indices: DeviceArray, axis: int) -> DeviceArray:
    """CuPy wraps an index that is out of range, where NumPy raises."""
    source, positions = memory_of(a), memory_of(indices)
    size = max(source.shape[axis], 1)
    return computed(lambda: np.take(source, np.remainder(positions, size), axis))


def argsort(a: DeviceArray, *, kind: Literal["stable"]) -> DeviceArray:
    return _uncapturable(np.argsort, memory_of(a), kind=kind)


def searchsorted(a: DeviceArray, v: DeviceArray, side: Literal["left", "right"]) -> DeviceArray:
    return computed(np.searchsorted, memory_of(a), memory_of(v), side)


def broadcast_to(array: DeviceArray, shape: Shape) -> DeviceArray:
    return derived(array, lambda memory: np.broadcast_to(memory, shape))


def moveaxis(a: DeviceArray, source: int, destination: int) -> DeviceArray:
    return derived(a, lambda memory: np.moveaxis(memory, source, destination))


class _Device(nullcontext[None]):
    def __init__(self, device: int) -> None:
        if device != 0:
            raise RuntimeError(f"the stand-in is device 0, and there is no device {device}")
        super().__init__()

    def synchronize(self) -> None:
        graphs.wait()


FUNCTIONS: dict[str, Callable[..., DeviceArray]] = {
    **{name: _reduction(getattr(np, name)) for name in ("all", "any", "argmax", "max", "min")},
    "arange": arange,
    "argsort": argsort,
    "asarray": asarray,
    "broadcast_to": broadcast_to,
    "clip": clip,
    "concatenate": concatenate,
    "empty": empty,
    "from_dlpack": from_dlpack,
    "full": full,
    "matmul": matmul,
    "moveaxis": moveaxis,
    "searchsorted": searchsorted,
    "stack": stack,
    "sum": _sum,
    "take": take,
    "where": where,
    "zeros": zeros,
}


class _Library(ModuleType):
    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(
            f"the stand-in for CuPy has no {name!r}; if CuPy has, add it to {__name__}"
        )


xp: Backend = _Library("standin")
xp.__dict__.update(
    FUNCTIONS | {name: _ufunc(name) for name in UFUNCS},
    ndarray=DeviceArray,
    RawModule=RawModule,
    lib=SimpleNamespace(stride_tricks=SimpleNamespace(as_strided=as_strided)),
    cuda=SimpleNamespace(
        Device=_Device,
        Event=graphs.Event,
        MemoryPointer=MemoryPointer,
        MemoryPool=graphs.MemoryPool,
        Stream=graphs.Stream,
        get_elapsed_time=graphs.get_elapsed_time,
        using_allocator=graphs.using_allocator,
    ),
)
