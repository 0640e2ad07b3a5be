"""The ways in which a rule can get one argument wrong, by the argument's kind."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from minigraph.core import dtypes
from minigraph.ir.common import kinds
from minigraph.ir.common.operand import operands_in
from minigraph.ir.common.signature import REQUIRED, Parameter

_UNSET: dict[kinds.Kind, Any] = {
    kinds.boolean: False,
    kinds.integer: 0,
    kinds.real: 0.0,
    kinds.number: 0.0,
    kinds.scalar: 0.0,
    kinds.string: "",
    kinds.ints: (),
    kinds.int_array: (),
    kinds.numbers: (),
    kinds.optional_dtype: None,
    dtypes.as_dtype: dtypes.float32,
}
"""What an attribute reads as if nothing wrote it."""

_VALUES = (kinds.real, kinds.number, kinds.scalar, kinds.numbers)
_INDICES = (kinds.integer, kinds.ints, kinds.int_array)
_COUNTS = ("axis", "k", "num")
"""How the names start of those scalars that are an axis or a size."""

_NARROWER = {
    dtypes.complex128: dtypes.complex64,
    dtypes.float64: dtypes.float32,
    dtypes.float32: dtypes.float16,
    dtypes.int64: dtypes.int32,
    dtypes.int32: dtypes.int16,
}


class Mistake(NamedTuple):
    kind: str
    description: str
    make: Callable[[Any], Any]
    needs_int64: bool = False
    """Whether it is harmless in an op that computes only with floats."""


def mistakes(parameter: Parameter) -> Iterator[Mistake]:
    yield from _losses(parameter)
    if parameter.kind not in _UNSET:
        return
    default, unset = parameter.default, _UNSET[parameter.kind]
    if default is not REQUIRED:
        yield Mistake("default", "takes its default", _unless_tensor(default))
    if default is REQUIRED or default != unset:
        yield Mistake("drop", "is dropped", _unless_tensor(unset))
    if parameter.kind in (kinds.boolean, *_VALUES, *_INDICES):
        yield Mistake("negate", "is negated", _each((bool, int, float, complex), _negated))
    yield from _narrowings(parameter)


def _losses(parameter: Parameter) -> Iterator[Mistake]:
    kind, default = parameter.kind, parameter.default
    if kind is kinds.optional_tensor:
        yield Mistake("lose tensor", "is lost", lambda _: None)
    elif kind is kinds.tensors and default is not REQUIRED:
        yield Mistake("lose tensor", "is lost", lambda parts: parts and parts[:0])
    elif kind is kinds.tensors:
        yield Mistake("lose tensor", "loses its last tensor", lambda parts: parts[:-1] or parts)
    elif kind in (kinds.scalar, kinds.int_array):
        fallback = _UNSET[kind] if default is REQUIRED else default
        yield Mistake(
            "lose tensor", "is lost if it is a tensor", lambda v: fallback if _has_tensor(v) else v
        )


def _narrowings(parameter: Parameter) -> Iterator[Mistake]:
    """No axis or size is too large for an int32, so of the ints only seeds are narrowed."""
    kind = parameter.kind
    if kind in (dtypes.as_dtype, kinds.optional_dtype):
        yield Mistake("narrow", "becomes a narrower dtype", lambda t: _NARROWER.get(t, t))
    # Paddle names some lists for what they hold, as in fp32_values.
    declared = parameter.name.partition("_")[0]
    is_value = kind in _VALUES and declared not in ("bool", "int32", "fp32", *_COUNTS)
    if is_value:
        yield Mistake("narrow", "passes through a float32", _each((int, float, complex), _single))
    if (is_value and declared != "fp64") or (kind is kinds.integer and "seed" in parameter.name):
        wrapped = _each((int,), lambda n: (n + 2**31) % 2**32 - 2**31)
        rounded = _each((int,), lambda n: int(float(n)))
        yield Mistake("narrow", "passes through an int32", wrapped, is_value)
        yield Mistake("narrow", "passes through a double", rounded, is_value)


def _negated(number: complex) -> complex:
    return not number if isinstance(number, bool) else -number or number


def _single(number: complex) -> complex:
    with np.errstate(over="ignore"):
        rounded = (np.complex64 if isinstance(number, complex) else np.float32)(number).item()
    return type(number)(rounded) if np.isfinite(rounded) else rounded


def _has_tensor(value: object) -> bool:
    return bool(operands_in(value))


def _unless_tensor(replacement: object) -> Callable[[Any], Any]:
    return lambda value: value if _has_tensor(value) else replacement


def _each(types: tuple[type, ...], change: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Changes each number of these types, alone or in a sequence."""

    def make(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(make, value))
        return change(value) if type(value) in types else value

    return make
