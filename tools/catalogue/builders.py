"""Each PIR op's first `Build` function, in a wheel's headers.

It takes what the op's `_C_ops` function does, in the same order, and has the defaults.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec import UNSET, UnsetType

from minigraph.migration.catalogue.entries import Value

_FOLDER = "paddle/fluid/pir/dialect/operator/ir"
_BUILD = re.compile(r'return "(pd_op\.\w+)";(?:(?!return "pd_op).)*?void Build\((.*?)\);', re.S)
_PARAMETER = re.compile(r"\s*(?:const )?(.+?)[ &]+(\w+)\s*(?:=\s*(.+))?", re.S)
_COMMA = re.compile(r",(?![^{]*})")
_FLOAT_SUFFIX = re.compile(r"(?<=[\d.])f\b")


class Parameter(NamedTuple):
    type: str
    default: Value | UnsetType


def parameters(headers: Path) -> dict[str, dict[str, Parameter]]:
    text = "".join((headers / _FOLDER / name).read_text() for name in ("manual_op.h", "pd_op.h"))
    builds = _BUILD.findall(re.sub(r"// NOLINT", "", text))
    return {op: dict(_parsed(listed)) for op, listed in builds}


def _parsed(listed: str) -> Iterator[tuple[str, Parameter]]:
    for text in _COMMA.split(listed)[2:]:  # after the builder and its argument
        if match := _PARAMETER.fullmatch(text.strip()):
            kind, name, default = match.groups()
            name = name.removesuffix("_") if kind == "pir::Value" else name
            yield name, Parameter(kind, UNSET if default is None else _value(default, kind))


def _value(source: str, kind: str) -> Value | UnsetType:
    """Unset for what is no literal, such as a place."""
    if dtype := re.fullmatch(r"(?:phi::)?DataType::(\w+)", source):
        return None if dtype[1] == "UNDEFINED" else dtype[1].lower()
    if source in ("true", "false"):
        return source == "true"
    if kind.startswith("std::vector"):
        source = f"[{source.strip('{}')}]"
    try:
        value = ast.literal_eval(_FLOAT_SUFFIX.sub("", source))
    except (ValueError, SyntaxError):
        return UNSET
    if isinstance(value, dict):
        return UNSET
    as_declared = {"float": float, "double": float, "bool": bool}.get(kind)
    return as_declared(value) if as_declared else value
