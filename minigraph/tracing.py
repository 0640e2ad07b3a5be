"""Kernels, and the symbolic tensors that they are called on.

Calling a kernel computes nothing: it checks its arguments and returns a `Symbol` that remembers
the call. So the one function that says what an op means gives both its result types, when the
op is built, and its steps, when the program is planned.
"""

import inspect
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Annotated, Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar, overload

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import ALL, DType
from minigraph.core.errors import Location
from minigraph.core.types import OPEN, TensorType

Backend = Any
"""The `numpy` or `cupy` module."""
Array = Annotated[Any, "an array on the kernel's device"]
Arrays = Sequence[Array]
Shaped = Annotated[Any, "an array on any device, of which only shape and dtype are read"]
Ints = tuple[int, ...]
Results = Array | Arrays
"""What a kernel with a varying number of results computes: the array itself if there is one."""

Known = tuple[Any, ...]
"""A small tensor's elements as far as they are known before it runs, with None for the rest."""

P = ParamSpec("P")
R_co = TypeVar("R_co", bound="Symbol | tuple[Symbol, ...]", covariant=True)
Types_co = TypeVar("Types_co", bound=TensorType | Sequence[TensorType], covariant=True)
Infer = Callable[..., TensorType | Sequence[TensorType]]
Fold = Callable[..., Known | None]


class Passing(Enum):
    """How an argument reaches a kernel, as the annotation of its parameter says."""

    ARRAY = "array"
    ARRAYS = "arrays"
    SHAPED = "shaped"
    INTS = "ints"
    SCALAR = "scalar"

    def __init__(self, value: str) -> None:
        self.is_by_value = value in ("ints", "scalar")
        """Whether a tensor given for the parameter arrives as Python numbers."""


_PASSING: dict[object, Passing] = {
    Array: Passing.ARRAY,
    Arrays: Passing.ARRAYS,
    Shaped: Passing.SHAPED,
    Ints: Passing.INTS,
}


class Symbol:
    """A value that a kernel call will produce or, without a call, one that is given."""

    __slots__ = ("call", "dtype", "is_constant", "known", "shape", "type")

    def __init__(
        self, type: TensorType, known: Known | None = None, call: "Call | None" = None
    ) -> None:
        self.type = type
        self.dtype, self.shape = type
        self.known = known
        self.call = call
        self.is_constant = False

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def detached(self) -> "Symbol":
        """Its type and known elements, without the call that produces it."""
        return Symbol(self.type, self.known)


class Call:
    """One application of a kernel. Sorting calls by `order` puts producers first."""

    __slots__ = ("args", "inputs", "kernel", "order", "origin", "results")
    _orders = itertools.count()

    def __init__(self, kernel: "AnyKernel", args: tuple[Any, ...]) -> None:
        self.kernel = kernel
        self.args = args
        self.inputs: list[tuple[Symbol, Passing]] = []
        for arg, passing in zip(args, kernel.passing, strict=True):
            if type(arg) is Symbol:
                self.inputs.append((arg, passing))
            elif isinstance(arg, _SEQUENCES) and Symbol in map(type, arg):
                self.inputs += [(item, passing) for item in arg if type(item) is Symbol]
        self.order = next(self._orders)
        self.results: tuple[Symbol, ...] = ()
        self.origin: tuple[str, Location] | None = None

    @classmethod
    def next_order(cls) -> int:
        return next(cls._orders)

    def through(self, kernel: "AnyKernel", results: tuple[Symbol, ...]) -> "Call":
        """This call with another kernel, for one plan. Its results still point to the original."""
        call = Call(kernel, self.args)
        call.results, call.origin = results, self.origin
        return call

    def needs(self) -> list[Symbol]:
        """The inputs that must be computed: all but the constants that it takes by value."""
        return [t for t, passing in self.inputs if not (t.is_constant and passing.is_by_value)]


_SEQUENCES = (list, tuple)
_OF_ONE_ELEMENT = {1, OPEN}


def tensors_in(arg: object) -> Sequence[Symbol]:
    if isinstance(arg, Symbol):
        return (arg,)
    if isinstance(arg, _SEQUENCES):
        return [item for item in arg if isinstance(item, Symbol)]
    return ()


@dataclass(frozen=True)
class Rule(Generic[Types_co]):
    """An `infer` function that checks dtypes itself, and the dtypes that it accepts."""

    infer: Callable[..., Types_co]
    dtypes: tuple[DType, ...]

    def __call__(self, *args: object) -> Types_co:
        return self.infer(*args)


class Kernel(Generic[P, R_co]):
    """An array function, `compute(xp, *args)`, with `infer(*args)` for its result types.

    A call takes the parameters of `compute` after `xp`, and gives a symbol for each result.
    `infer` sees a `Symbol` for each array, and None for each number that a tensor will supply.
    `fold`, if given, sees the same and returns what is known of the result's elements.
    `on_host` marks a kernel that reads no elements, and whose result is wanted on the host.

    `dtypes` are those that its first array may have (for a tensor array, its elements) or, if it
    takes no array, its `dtype` argument. If they are given, each call checks them before `infer`.
    Otherwise they are those of a `Rule`, or all.
    """

    def __init__(
        self,
        compute: Callable[Concatenate[Backend, P], Array],
        infer: Infer,
        fold: Fold | None = None,
        on_host: bool = False,
        dtypes: tuple[DType, ...] | None = None,
    ) -> None:
        rule = infer if isinstance(infer, Rule) else Rule(infer, ALL)
        self.compute = compute
        self.infer: Infer = rule.infer
        self.dtypes: tuple[DType, ...] = rule.dtypes if dtypes is None else dtypes
        self.fold = fold
        self.on_host = on_host
        self._checks_dtype = dtypes is not None
        self._declared = compute  # a wrapper that replaces `compute` need not have its signature

    @cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        """Read when first needed, since that would be a fifth of the time of an import."""
        return list(inspect.signature(self._declared, eval_str=True).parameters.values())[1:]

    @cached_property
    def names(self) -> list[str]:
        return [parameter.name for parameter in self._parameters]

    @cached_property
    def passing(self) -> list[Passing]:
        return [_PASSING.get(p.annotation, Passing.SCALAR) for p in self._parameters]

    @cached_property
    def _by_value(self) -> list[tuple[int, Passing, str]]:
        pairs = enumerate(zip(self.passing, self.names, strict=True))
        return [(at, passing, name) for at, (passing, name) in pairs if passing.is_by_value]

    @cached_property
    def _dtype_position(self) -> int:
        """Of the argument that `dtypes` describes."""
        arrays = [at for at, passing in enumerate(self.passing) if not passing.is_by_value]
        if not arrays and "dtype" not in self.names:
            raise TypeError("a kernel that declares dtypes must take an array or a `dtype`")
        return arrays[0] if arrays else self.names.index("dtype")

    def _require_dtype(self, arg: object) -> None:
        if isinstance(arg, DType):
            dtypes.require(arg, self.dtypes, "dtype")
        elif tensors := tensors_in(arg):
            dtypes.require(tensors[0].dtype, self.dtypes)

    def __call__(self, /, *args: P.args, **kwargs: P.kwargs) -> R_co:
        if kwargs:
            bound = inspect.Signature(self._parameters).bind(*args, **kwargs)
            return self(*bound.args)  # type: ignore[call-arg]
        call, static_args = Call(self, args), list(args)
        for at, passing, name in self._by_value:
            static_args[at] = static_argument(args[at], passing, name)
        if self._checks_dtype:
            arg = args[self._dtype_position]
            if type(arg) is not Symbol or arg.dtype not in self.dtypes:
                self._require_dtype(arg)
        types = self.infer(*static_args)
        if not isinstance(types, TensorType):
            call.results = tuple([Symbol(each, None, call) for each in types])
            return call.results  # type: ignore[return-value]
        result = Symbol(types, self.fold(*static_args) if self.fold else None, call)
        if result.known is not None:
            result.is_constant = not call.inputs or all(t.is_constant for t, _ in call.inputs)
        call.results = (result,)
        return result  # type: ignore[return-value]


AnyKernel = Kernel[..., Any]
UnaryKernel = Kernel[[Symbol], Symbol]
BinaryKernel = Kernel[[Symbol, Symbol], Symbol]
TernaryKernel = Kernel[[Symbol, Symbol, Symbol], Symbol]


class KernelDecorator(Protocol[R_co]):
    def __call__(self, compute: Callable[Concatenate[Backend, P], Array], /) -> Kernel[P, R_co]: ...


@overload
def kernel(
    infer: Callable[..., TensorType],
    *,
    fold: Fold | None = None,
    on_host: bool = False,
    dtypes: tuple[DType, ...] | None = None,
) -> KernelDecorator[Symbol]: ...
@overload
def kernel(
    infer: Callable[..., Sequence[TensorType]],
    *,
    on_host: bool = False,
    dtypes: tuple[DType, ...] | None = None,
) -> KernelDecorator[tuple[Symbol, ...]]: ...
def kernel(
    infer: Infer,
    *,
    fold: Fold | None = None,
    on_host: bool = False,
    dtypes: tuple[DType, ...] | None = None,
) -> Callable[[Callable[..., Array]], AnyKernel]:
    """Make a `Kernel` of the decorated function, which must not write to its arguments."""
    return lambda compute: Kernel(compute, infer, fold, on_host, dtypes)


def by_value(arg: complex | Symbol | Sequence[int | Symbol]) -> Any:
    """`arg` itself, typed for a parameter that the kernel gets as Python numbers."""
    return arg


def static_argument(arg: Any, passing: Passing, name: str) -> Any:
    """What is known, before anything runs, of an argument that is passed by value."""
    if type(arg) is Symbol:
        return (_known_ints if passing is Passing.INTS else _known_scalar)(arg, name)
    if passing is Passing.INTS:
        return tuple([_known_int(item, name) if type(item) is Symbol else item for item in arg])
    return arg


def _known_ints(tensor: Symbol, name: str) -> Known:
    dtypes.require(tensor.dtype, dtypes.INDICES, f"the tensor for {name}")
    if tensor.ndim > 1 or OPEN in tensor.shape:
        raise ValueError(
            f"the tensor for {name} must be 0-D, or 1-D with a fixed length, but is {tensor.type}"
        )
    return tensor.known or (None,) * shapes.size(tensor.shape)


def _known_int(item: Symbol, name: str) -> complex | None:
    dtypes.require(item.dtype, dtypes.INDICES, f"a tensor in {name}")
    return _known_scalar(item, name)


def _known_scalar(tensor: Symbol, name: str) -> complex | None:
    if not _OF_ONE_ELEMENT.issuperset(tensor.shape):
        raise ValueError(f"a tensor for {name} must have one element, but is {tensor.type}")
    return tensor.known[0] if tensor.known else None
