"""Element types, their spellings, and which one results when two meet."""

import importlib
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from typing import Any

import numpy as np

from minigraph.core.scoping import bound


class Category(IntEnum):
    """Families of dtypes, each able to hold the ones before it."""

    BOOL = 0
    INTEGER = 1
    FLOAT = 2
    COMPLEX = 3
    ARRAY = 4


@dataclass(frozen=True, eq=False, repr=False)
class DType:
    """One of the twelve element types. `code` is its number in legacy attributes."""

    name: str
    short_name: str
    code: int
    category: Category
    bits: int

    @cached_property
    def numpy(self) -> np.dtype[Any]:
        if self is bfloat16:
            importlib.import_module("ml_dtypes")  # teaches NumPy the name
        return np.dtype(self.name)

    @cached_property
    def is_inexact(self) -> bool:
        """Whether a gradient can have this dtype."""
        return self.category >= Category.FLOAT

    def __int__(self) -> int:
        return self.code

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"minigraph.{self.name}"

    def __reduce__(self) -> tuple[object, ...]:
        return as_dtype, (self.name,)


bool_ = DType("bool", "b", 0, Category.BOOL, 8)
uint8 = DType("uint8", "u8", 20, Category.INTEGER, 8)
int8 = DType("int8", "i8", 21, Category.INTEGER, 8)
int16 = DType("int16", "i16", 1, Category.INTEGER, 16)
int32 = DType("int32", "i32", 2, Category.INTEGER, 32)
int64 = DType("int64", "i64", 3, Category.INTEGER, 64)
float16 = DType("float16", "f16", 4, Category.FLOAT, 16)
bfloat16 = DType("bfloat16", "bf16", 22, Category.FLOAT, 16)
float32 = DType("float32", "f32", 5, Category.FLOAT, 32)
float64 = DType("float64", "f64", 6, Category.FLOAT, 64)
complex64 = DType("complex64", "c64", 23, Category.COMPLEX, 64)
complex128 = DType("complex128", "c128", 24, Category.COMPLEX, 128)

INDICES = (int32, int64)
INTEGERS = (uint8, int8, int16, *INDICES)
FLOATS = (float16, bfloat16, float32, float64)
COMPLEXES = (complex64, complex128)
INEXACT = FLOATS + COMPLEXES
ALL = (bool_, *INTEGERS, *INEXACT)

# Paddle carries bfloat16 through NumPy as uint16, and so accepts that name for it.
_BY_NAME = {dtype.name: dtype for dtype in ALL} | {"uint16": bfloat16}
_BY_NAME |= {"int": int64, "float": float64, "double": float64, "complex": complex128}
_BY_CODE = {dtype.code: dtype for dtype in ALL}
_default = ContextVar("default_dtype", default=float32)


@cache
def _name_of(spelling: np.dtype[np.generic] | type) -> str:
    return str(np.dtype(spelling).name)  # which NumPy works out in Python


def as_dtype(spelling: object) -> DType:
    """The dtype for a name, a NumPy dtype or scalar type, or a legacy code."""
    if isinstance(spelling, DType):
        return spelling
    found = None
    if isinstance(spelling, str):
        found = _BY_NAME.get(spelling)
    elif isinstance(spelling, (np.dtype, type)):
        found = _BY_NAME.get(_name_of(spelling))
    elif type(spelling) is int:
        found = _BY_CODE.get(spelling)
    if found is None:
        raise TypeError(f"{spelling!r} is not a supported dtype; use one of {listed(ALL)}")
    return found


def listed(dtypes: tuple[DType, ...]) -> str:
    return ", ".join(dtype.name for dtype in dtypes)


def require(dtype: DType, supported: tuple[DType, ...], what: str = "the input") -> None:
    if dtype not in supported:
        raise TypeError(f"{what} is {dtype}, but must be one of {listed(supported)}")


def set_default_dtype(d: object) -> None:
    """Choose the dtype that creation functions give when none is named."""
    dtype = as_dtype(d)
    require(dtype, FLOATS, "the default dtype")
    _default.set(dtype)


def default_dtype(spelling: object) -> AbstractContextManager[None]:
    """The default for a while, after which the old one is back, whatever was set meanwhile."""
    return bound(_default, as_dtype(spelling))


def get_default_dtype() -> str:
    return _default.get().name


def or_default(spelling: object) -> DType:
    return _default.get() if spelling is None else as_dtype(spelling)


def promote(a: DType, b: DType) -> DType:
    """The common dtype of two tensors. Like Paddle, this does not mix integers with reals."""
    if a is b:
        return a
    if Category.COMPLEX in (a.category, b.category):
        return complex128 if {a, b} & {float64, complex128} else complex64
    if a.category is b.category is Category.FLOAT:
        return float64 if float64 in (a, b) else float32
    raise TypeError(f"{a} and {b} have no common dtype; cast one of them with astype()")


def promote_weakly(strong: DType, weak: DType) -> DType:
    """The common dtype of a tensor and a 0-D one, which counts only if its category is higher.

    Between a real and a complex tensor both precisions count, as in Paddle.
    """
    if {strong.category, weak.category} == {Category.FLOAT, Category.COMPLEX}:
        return promote(strong, weak)
    return strong if weak.category <= strong.category else weak


def of_number(number: complex) -> DType:
    """The dtype that holds a Python number exactly."""
    return {bool: bool_, int: int64, float: float64, complex: complex128}[type(number)]


def convert_number(number: complex, dtype: DType) -> Any:
    """`number` as a NumPy scalar of `dtype`. Floats round; an integer that does not fit raises."""
    if (type(number) is float and dtype in FLOATS) or (type(number) is int and dtype in INDICES):
        if abs(number) < 6e4:
            return dtype.numpy.type(number)  # which cannot overflow
    elif isinstance(number, complex) and Category.BOOL < dtype.category < Category.COMPLEX:
        raise TypeError(f"the complex value {number} cannot be {dtype}")
    try:
        with np.errstate(over="ignore"):
            exact = int(number.real) if dtype.category is Category.INTEGER else number
            return dtype.numpy.type(float(number.real) if dtype is bfloat16 else exact)
    except (OverflowError, ValueError):
        raise ValueError(f"the value {number} does not fit in {dtype}") from None
