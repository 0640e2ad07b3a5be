"""An op's arguments as annotated parameters, from the catalogue or from a definition."""

import re

from msgspec import UNSET

from minigraph.core.dtypes import as_dtype
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.signature import REQUIRED
from minigraph.migration.catalogue import Argument
from minigraph.migration.drafts.source import Parameter, is_identifier

_BY_KIND: dict[kinds.Kind, str] = {
    kinds.tensor: "Tensor",
    kinds.optional_tensor: "Tensor | None",
    kinds.tensors: "Tensors",
    kinds.scalar: "Scalar",
    kinds.int_array: "IntArray",
    kinds.boolean: "bool",
    kinds.integer: "int",
    kinds.real: "float",
    kinds.number: "complex",
    kinds.string: "str",
    kinds.ints: "Ints",
    kinds.numbers: "Numbers",
    as_dtype: "DType",
    kinds.optional_dtype: "DType | None",
}
_BY_FAMILY = {
    "tensor": "Tensor",
    "tensor[]": "Tensors",
    "bool": "bool",
    "str": "str",
    "dtype": "DType",
    "int": "int",
    "float": "float",
    "scalar": "float",
    "int[]": "Ints",
    "float[]": "Numbers",
}
_NO_DTYPE = (None, -1)


def of_definition(op: Definition) -> list[Parameter]:
    every = op.signature.parameters.values()
    return [Parameter(p.name, _BY_KIND[p.kind], p.default, p.is_attribute) for p in every]


def family(argument: Argument) -> str:
    """Its type without a width."""
    stored = argument.type.replace("int_array", "int[]").replace("tensor_array", "tensor")
    return re.sub("32|64", "", stored)


def is_wide(argument: Argument) -> bool:
    return "64" in argument.type


def can_declare(name: str, argument: Argument) -> bool:
    return is_identifier(name) and family(argument) in _BY_FAMILY


def of_legacy(name: str, argument: Argument, is_attribute: bool) -> Parameter:
    if not is_attribute:
        return _tensor(name, argument)
    if name.endswith("dtype") and argument.type == "int32":
        return _dtype(name, argument, argument)
    base = _BY_FAMILY[family(argument)]
    if argument.takes_tensor:
        return _constant_or_tensor(name, argument, argument)._replace(is_attribute=True)
    return Parameter(name, _marked(base, is_wide(argument) and "Wide()"), _default(argument), True)


def of_pir(name: str, argument: Argument, is_attribute: bool, twin: Argument | None) -> Parameter:
    """`twin` is the legacy argument that the same declaration defines, if it defines one."""
    if family(argument).startswith("tensor"):
        return _tensor(name, argument)
    if not is_attribute:
        return _constant_or_tensor(name, argument, twin)
    if argument.type == "dtype":
        return _dtype(name, argument, twin or argument)
    if argument.type in ("scalar", "int_array"):  # which PIR holds at any width
        wide = (twin is None or is_wide(twin)) and "Wide()"
    else:
        since = max(argument.wide_since, int(twin is not None and not is_wide(twin)))
        wide = is_wide(argument) and (f"Wide(since={since})" if since else "Wide()")
    base = _BY_FAMILY[family(twin if twin and argument.type == "scalar" else argument)]
    annotation = _marked(base, wide, argument.type == "int_array" and "Mark.INT_ARRAY")
    return Parameter(name, annotation, _default(argument, twin), True)


def legacy_default(parameter: Parameter, twin: Argument) -> object:
    """In the form that the parameter's own default has."""
    if parameter.annotation.startswith("DType"):
        return _dtype(parameter.name, twin, twin).default
    return _tensor("", twin).default if family(twin).startswith("tensor") else _default(twin)


def _tensor(name: str, argument: Argument) -> Parameter:
    if family(argument) == "tensor[]":
        return Parameter(name, "Tensors", () if argument.optional else REQUIRED)
    return (
        Parameter(name, "Tensor | None", None) if argument.optional else Parameter(name, "Tensor")
    )


def _constant_or_tensor(name: str, argument: Argument, stored: Argument | None) -> Parameter:
    """`stored` is the legacy attribute that holds the constant."""
    annotation = _marked(
        "IntArray" if family(argument) == "int[]" else "Scalar",
        stored is not None and is_wide(stored) and "Wide()",
        stored is not None and family(stored) == "int" and "Mark.INTEGERS",
    )
    return Parameter(name, annotation, _default(argument, stored))


def _dtype(name: str, argument: Argument, twin: Argument) -> Parameter:
    default = _default(argument, twin)
    if default is not REQUIRED:
        default = kinds.optional_dtype(default)
    is_optional = argument.default in _NO_DTYPE or twin.default in _NO_DTYPE
    return Parameter(name, "DType | None" if is_optional else "DType", default, True)


def _default(*arguments: Argument | None) -> object:
    """The first that there is."""
    return next((a.default for a in arguments if a and a.default is not UNSET), REQUIRED)


def _marked(annotation: str, *marks: str | bool) -> str:
    given = [mark for mark in marks if isinstance(mark, str)]
    return f"Annotated[{', '.join([annotation, *given])}]" if given else annotation
