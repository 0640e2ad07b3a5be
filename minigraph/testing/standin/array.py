"""The stand-in for `cupy.ndarray`: host memory that host code may not touch unasked."""

from collections.abc import Callable
from types import EllipsisType
from typing import Any, Literal, NoReturn

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from minigraph.core.types import Shape
from minigraph.kernels.devices import DLPACK_CUDA
from minigraph.testing.standin import graphs, traffic
from minigraph.testing.standin.arithmetic import as_cupy_computes, as_filled, before_cast
from minigraph.testing.standin.graphs import Memory
from minigraph.testing.standin.pointers import MemoryPointer

Order = Literal["C", "F", "A", "K"]
_Index = int | slice | None | EllipsisType
_Operator = Callable[..., "DeviceArray"]


def not_offered(what: str) -> str:
    return (
        f"the stand-in for CuPy has no {what}. If CuPy has, add it in minigraph/testing/standin/, "
        "most likely as a line of functions.py; if not, the kernel would fail on a GPU too"
    )


def memory_of(array: object) -> Memory:
    if not isinstance(array, DeviceArray):
        raise TypeError(
            f"the stand-in for CuPy expected a device array, but got {_kind(array)}; "
            "make it on the device, as with xp.arange, or upload it with xp.asarray"
        )
    return array._memory


def operand(value: object) -> Memory | complex | np.generic:
    """What an elementwise function may be given: a device array or a scalar."""
    return value if isinstance(value, int | float | complex | np.generic) else memory_of(value)


def computed(function: Callable[..., ArrayLike], *args: object, **kwargs: object) -> "DeviceArray":
    return DeviceArray(graphs.produced(lambda: function(*args, **kwargs)))


def elementwise(name: str, *operands: object) -> "DeviceArray":
    return computed(as_cupy_computes(name), *map(operand, operands))


def derived(source: "DeviceArray", derive: Callable[[Memory], Memory]) -> "DeviceArray":
    """`source` itself, a view of it or a new array. Callers find aliases by this."""
    original = memory_of(source)
    with np.errstate(all="ignore"):
        memory = derive(original)
    if memory is original:
        return source
    if memory.base is not None and any(memory.base is m for m in (original, original.base)):
        return DeviceArray(memory, source if source.base is None else source.base)
    return computed(derive, original)


def _basic(key: _Index | tuple[_Index, ...]) -> tuple[_Index, ...]:
    """An index that gives a view, even of one element."""
    parts = key if isinstance(key, tuple) else (key,)
    if not all(isinstance(part, _Index) for part in parts):
        raise TypeError(
            f"the stand-in for CuPy indexes by ints, slices, None and ... only, not by {key!r}; "
            "use xp.take, xp.take_along_axis, xp.put_along_axis or xp.where"
        )
    return parts if any(part is ... for part in parts) else (*parts, ...)


def _kind(value: object) -> str:
    return f"{type(value).__module__}.{type(value).__name__}"


def _operator(name: str) -> Callable[..., Any]:
    return lambda *operands: elementwise(name, *operands)


def _both_ways(name: str) -> tuple[_Operator, _Operator]:
    return _operator(name), lambda self, other: elementwise(name, other, self)


class DeviceArray:
    """Stricter than CuPy in two ways: NumPy's functions refuse it, and it has no fancy indexing."""

    __slots__ = ("__weakref__", "_memory", "base")

    def __init__(self, memory: Memory | np.generic, base: "DeviceArray | None" = None) -> None:
        self._memory: Memory = np.asarray(memory)  # a 0-D result stays an array
        self.base = base

    @property
    def dtype(self) -> np.dtype[np.generic]:
        return self._memory.dtype

    @property
    def shape(self) -> Shape:
        return self._memory.shape

    @property
    def ndim(self) -> int:
        return self._memory.ndim

    @property
    def size(self) -> int:
        return self._memory.size

    @property
    def strides(self) -> Shape:
        return self._memory.strides

    @property
    def itemsize(self) -> int:
        return self._memory.itemsize

    @property
    def nbytes(self) -> int:
        return self._memory.nbytes

    @property
    def data(self) -> MemoryPointer:
        return MemoryPointer(self._memory, (self if self.base is None else self.base)._memory)

    @property
    def real(self) -> "DeviceArray":
        return derived(self, lambda memory: memory.real)

    @property
    def imag(self) -> "DeviceArray":
        return derived(self, lambda memory: memory.imag)

    @property
    def T(self) -> "DeviceArray":
        return self.transpose()

    @property
    def __cuda_array_interface__(self) -> dict[str, object]:
        # A null pointer, since real CUDA code must never be handed this memory.
        return {"shape": self.shape, "typestr": self.dtype.str, "data": (0, False), "version": 3}

    def __dlpack__(self, **options: Any) -> object:
        numbers: NDArray[Any] = self._memory  # NumPy's stubs export numeric dtypes only
        return numbers.__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CUDA, 0

    def astype(self, dtype: DTypeLike, order: Order = "K", *, copy: bool = True) -> "DeviceArray":
        target = np.dtype(dtype)
        return derived(self, lambda m: before_cast(m, target).astype(target, order, copy=copy))

    def conj(self) -> "DeviceArray":
        return derived(self, lambda memory: memory.conj())

    def copy(self) -> "DeviceArray":
        return computed(self._memory.copy)

    def reshape(self, *shape: Any) -> "DeviceArray":
        return derived(self, lambda memory: memory.reshape(*shape))

    def swapaxes(self, axis1: int, axis2: int) -> "DeviceArray":
        return derived(self, lambda memory: memory.swapaxes(axis1, axis2))

    def transpose(self, *axes: Any) -> "DeviceArray":
        return derived(self, lambda memory: memory.transpose(*axes))

    def view(self, dtype: DTypeLike | None = None) -> "DeviceArray":
        return derived(self, lambda memory: memory.view(memory.dtype if dtype is None else dtype))

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(not_offered(f"{name!r} on an array"))

    def __len__(self) -> int:
        return len(self._memory)

    def __getitem__(self, key: _Index | tuple[_Index, ...]) -> "DeviceArray":
        return derived(self, lambda memory: memory[_basic(key)])

    def __setitem__(self, key: _Index | tuple[_Index, ...], value: object) -> None:
        target, source = self._memory[_basic(key)], operand(value)
        if not isinstance(value, DeviceArray) and target.flags.c_contiguous:
            source = as_filled(np.array(source, target.dtype))
        graphs.perform(lambda: target.__setitem__(..., source))

    def get(self) -> Memory:
        graphs.refuse_in_capture("a download")
        traffic.current().downloads.append(self.shape)
        return self._memory.copy()

    def item(self) -> Any:
        graphs.wait()
        return self._memory.item()

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError(
            "the stand-in for CuPy does not let a device array become a NumPy array implicitly; "
            "compute with xp or, outside a kernel, use get()"
        )

    def __array_function__(self, function: Callable[..., object], *_: object) -> NoReturn:
        raise TypeError(
            f"numpy.{function.__name__} was given a device array of the stand-in for CuPy; "
            "call it through xp"
        )

    # Also makes `numpy_scalar * array` fall to the reflected operators below.
    __array_ufunc__ = None

    __add__, __radd__ = _both_ways("add")
    __sub__, __rsub__ = _both_ways("subtract")
    __mul__, __rmul__ = _both_ways("multiply")
    __truediv__, __rtruediv__ = _both_ways("divide")
    __floordiv__, __rfloordiv__ = _both_ways("floor_divide")
    __mod__, __rmod__ = _both_ways("remainder")
    __pow__, __rpow__ = _both_ways("power")
    __and__, __rand__ = _both_ways("bitwise_and")
    __or__, __ror__ = _both_ways("bitwise_or")
    __xor__, __rxor__ = _both_ways("bitwise_xor")
    __rshift__, __rrshift__ = _both_ways("right_shift")
    __lshift__, __rlshift__ = _both_ways("left_shift")
    __abs__ = _operator("absolute")
    __pos__ = _operator("positive")
    __neg__ = _operator("negative")
    __invert__ = _operator("invert")
    __eq__ = _operator("equal")
    __ne__ = _operator("not_equal")
    __lt__ = _operator("less")
    __le__ = _operator("less_equal")
    __gt__ = _operator("greater")
    __ge__ = _operator("greater_equal")

    def __repr__(self) -> str:
        return f"<stand-in {self._memory!r}>"
