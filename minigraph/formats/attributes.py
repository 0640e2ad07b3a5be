"""An op's attributes at the widths that a file gives them. No result may change on the way."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import operands_in
from minigraph.ir.common.storage import survives_narrowing

Element = Literal["bool", "int", "float", "str", "dtype", "variable"]

_ELEMENTS: dict[kinds.Kind, Element] = {
    kinds.boolean: "bool",
    kinds.string: "str",
    **dict.fromkeys([kinds.integer, kinds.ints, kinds.int_array], "int"),
    **dict.fromkeys([kinds.real, kinds.number, kinds.numbers, kinds.scalar], "float"),
    **dict.fromkeys([dtypes.as_dtype, kinds.optional_dtype], "dtype"),
}
_LISTS = (kinds.ints, kinds.int_array, kinds.numbers)


class Attribute(NamedTuple):
    name: str
    element: Element
    is_wide: bool
    value: Any
    """One element, or a list of them."""


def stored_attributes(
    definition: Definition, values: dict[str, Any], dtype: DType, version: int = 0
) -> Iterator[Attribute]:
    """`dtype` is that of the op's result, and `version` that of the PIR format."""
    storage = definition.storage
    names = [name for name in definition.signature.attributes if name not in storage.ignored]
    names = [name for name in names if not isinstance(values[name], kinds.Region)]
    extras = {**storage.fixed, **storage.ignored}
    for name in [*names, *(name for name, value in extras.items() if value is not None)]:
        value: Any = values[name] if name in names else extras[name]
        is_list = isinstance(value, list | tuple)
        items = list(value) if is_list else [value]
        is_wide = storage.wide.get(name, version + 1) <= version
        element = _element(definition, name, items)
        if element == "float" and is_wide and is_list and not all(map(_fits_a_double, items)):
            element = "int"
        if element in ("int", "float"):
            precision = dtypes.float64 if name in storage.exact else dtype
            try:
                items = [_number(name, item, element, is_wide, precision) for item in items]
            except NotImplementedError as error:
                remedy = (
                    "a newer --target" if name in storage.wide and not is_wide else "another format"
                )
                raise NotImplementedError(f"{error}; use {remedy}, or another value") from None
        yield Attribute(name, element, is_wide, items if is_list else items[0])


def stored_type(definition: Definition, name: str, version: int = 0) -> str:
    """An attribute's type in a file, such as `int64[]`. `version` is 0 for a .pdmodel."""
    storage, parameter = definition.storage, definition.signature.parameters.get(name)
    if parameter and parameter.kind is kinds.region:
        return "block"
    if version and name in storage.int_arrays:
        return "int_array"
    if version and name == "place":
        return "place"
    constant = {**storage.fixed, **storage.ignored}.get(name)
    is_list = parameter.kind in _LISTS if parameter else isinstance(constant, list | tuple)
    items = list(constant) if isinstance(constant, list | tuple) else [constant]
    element: str = _element(definition, name, items)
    if element in ("int", "float"):
        element += "64" if storage.wide.get(name, version + 1) <= version else "32"
    elif element == "dtype" and not version:
        element = "int32"
    return element + "[]" * is_list


def _element(definition: Definition, name: str, items: list[object]) -> Element:
    if operands_in(items):
        return "variable"
    if name in definition.storage.integers:
        return "int"
    if parameter := definition.signature.parameters.get(name):
        return _ELEMENTS[parameter.kind]
    by_type: dict[type, Element] = {bool: "bool", int: "int", float: "float", str: "str"}
    return by_type[type(np.asarray(items[0]).item())] if items else "int"


def _fits_a_double(number: complex) -> bool:
    return not isinstance(number, int) or abs(number) <= 2**53


def _number(name: str, number: complex, element: Element, is_wide: bool, precision: DType) -> float:
    bits = 64 if is_wide else 32
    if isinstance(number, complex):
        fits = False
    elif element == "int":
        fits = -(2 ** (bits - 1)) <= number < 2 ** (bits - 1) and number == int(number)
    else:
        fits = _fits_a_double(number) if is_wide else survives_narrowing(number, precision)
    if not fits:
        raise NotImplementedError(
            f"this format holds {name} as {element}{bits}, so {number!r} would change"
        )
    with np.errstate(over="ignore"):
        stored: float = np.dtype(f"{element}{bits}").type(number).item()
    return stored
