"""Names, values, calls and signatures as Python source."""

import json
import keyword
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from minigraph.core.dtypes import DType
from minigraph.ir.common.signature import REQUIRED

_WIDTH = 100


class Code(str):
    """An expression, as opposed to a string."""


class Parameter(NamedTuple):
    name: str
    annotation: str
    default: object = REQUIRED
    is_attribute: bool = False

    @property
    def is_required(self) -> bool:
        return self.default is REQUIRED


def identifier(name: str) -> str:
    snake = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()
    word = re.sub(r"\W|^(?=\d)", "_", snake, flags=re.ASCII)
    return word + "_" * keyword.iskeyword(word)


def is_identifier(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name)


def literal(value: object) -> str:
    match value:
        case Code():
            return value
        case DType():
            return f"paddle.{value}"
        case str() if value.isascii():
            return json.dumps(value)
        case dict():
            return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
        case list() | tuple():
            return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    return re.sub(r"^-?(inf|nan)$", lambda number: f'float("{number[0]}")', repr(value))


def arguments(positional: Iterable[object], keywords: Mapping[str, object]) -> list[str]:
    named = (
        f"{name}={literal(value)}" if is_identifier(name) else f"**{literal({name: value})}"
        for name, value in keywords.items()
    )
    return [*map(literal, positional), *named]


def call(function: str, /, *positional: object, **keywords: object) -> Code:
    return Code(f"{function}({', '.join(arguments(positional, keywords))})")


def statement(start: str, items: Sequence[str], end: str = "") -> str:
    """`start(items)end`, with an item to a line if one line is too short."""
    line = f"{start}({', '.join(items)}){end}"
    if len(line) <= _WIDTH:
        return line
    indent = " " * (len(start) - len(start.lstrip()))
    return "".join([f"{start}(\n", *(f"{indent}    {item},\n" for item in items), indent, ")", end])


def positional(parameters: Sequence[Parameter]) -> list[Parameter]:
    """Without the defaults that Python forbids, which are those before a required parameter."""
    return [
        p._replace(default=REQUIRED) if any(q.is_required for q in parameters[at:]) else p
        for at, p in enumerate(parameters)
    ]


def lowering(name: str, parameters: Sequence[Parameter]) -> str:
    """The first line of a function whose signature is an op's."""

    def declared(p: Parameter) -> str:
        return f"{p.name}: {p.annotation}" + ("" if p.is_required else f" = {literal(p.default)}")

    inputs = positional([p for p in parameters if not p.is_attribute])
    attributes = [declared(p) for p in parameters if p.is_attribute]
    return statement(
        f"def {name}", [*map(declared, inputs), *["*"][: len(attributes)], *attributes], ":"
    )


def function(name: str, parameters: Sequence[Parameter]) -> str:
    """The first line of a function without annotations."""
    items = [
        p.name + ("" if p.is_required else f"={literal(p.default)}") for p in positional(parameters)
    ]
    return statement(f"def {name}", items, ":")
