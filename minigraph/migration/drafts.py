"""Source for the missing parts of a port. Whatever needs thought raises until it is written."""

import keyword
import re
from typing import Any, NamedTuple

import jinja2

from minigraph.core.dtypes import DType, as_dtype
from minigraph.ir.common import kinds
from minigraph.ir.common.signature import REQUIRED, Parameter
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.legacy.definition import slot_label
from minigraph.ir.rules import RULES
from minigraph.migration.inventory import Part, Port

_ANNOTATIONS: dict[kinds.Kind, str] = {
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


class Argument(NamedTuple):
    legacy: str
    pir: str
    parameter: Parameter

    def declared(self, name: str) -> str:
        default = self.parameter.default
        value = "" if default is REQUIRED else f" = {_source(default)}"
        return f"{name}: {_ANNOTATIONS[self.parameter.kind]}{value}"


def _source(value: object) -> str:
    if isinstance(value, DType):
        return f"paddle.{value}"
    return re.sub(r"^-?(inf|nan)$", lambda number: f'float("{number[0]}")', repr(value))


def identifier(name: str) -> str:
    snake = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()
    word = re.sub(r"\W|^(?=\d)", "_", snake, flags=re.ASCII)
    return word + "_" * keyword.iskeyword(word)


def _arguments(op: LegacyOp) -> list[Argument]:
    arguments: list[Argument] = []
    for name, parameter in op.signature.parameters.items():
        pir = identifier(name)
        while pir in ("name", *(other.pir for other in arguments)):
            pir += "_"
        arguments.append(Argument(name, pir, parameter))
    return arguments


def _signature(arguments: list[Argument], spelling: str) -> str:
    def declared(is_attribute: bool) -> list[str]:
        chosen = (a for a in arguments if a.parameter.is_attribute == is_attribute)
        return [argument.declared(getattr(argument, spelling)) for argument in chosen]

    attributes = declared(True)
    return ", ".join([*declared(False), "*", *attributes] if attributes else declared(False))


def drafts(port: Port, needs_test: bool) -> dict[str, str]:
    """Source by file name: one module for the port and one for its test, as far as needed."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"repr": repr, "identifier": identifier, "slot": slot_label}
    op, stem = port.legacy, identifier(port.legacy.name)
    arguments = _arguments(op)
    fields: dict[str, Any] = {
        "op": op,
        "stem": stem,
        "home": op.lower.__module__,
        "lacks": port.lacks,
        "Part": Part,
        "pir_ops": port.pir_ops,
        "arguments": arguments,
        "grad_arguments": _arguments(op.grad_op) if op.grad_op else [],
        "signature": _signature,
        "annotations": sorted(
            {
                _ANNOTATIONS[p.kind].partition(" ")[0]
                for each in filter(None, (op, op.grad_op))
                for p in each.signature.parameters.values()
            }
            - {"bool", "int", "float", "complex", "str"}
        ),
        "required": REQUIRED,
        "rules": RULES,
        "source": _source,
    }
    wanted = {f"port_{stem}.py": port.lacks and "port", f"test_{stem}_op.py": needs_test and "test"}
    return {
        name: environment.get_template(f"{template}.py.jinja").render(fields)
        for name, template in wanted.items()
        if template
    }
