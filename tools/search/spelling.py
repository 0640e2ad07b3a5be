"""A draft as source: a row for the op's table, and an example for its history."""

import json
from collections.abc import Callable

import numpy as np

from minigraph.core import dtypes
from minigraph.core.types import HostArray
from minigraph.testing.op_case import is_dtype
from tools.search.drafts import Accepted, Draft, counted

_MOST_LISTED = 6
"""A longer array is spelled by its rule, if it has one."""


def as_row(draft: Draft) -> str:
    def tensor(x: HostArray) -> str:
        return f"np.{_constructor(x)}({_numbers(x)})"

    listed = ", ".join(f"{name}={_text(value, tensor)}" for name, value in draft.arguments.items())
    return f"Case({listed})" + ".open_sizes()" * draft.has_open_sizes


def as_expression(draft: Draft, accepted: Accepted, is_gradient: bool) -> str:
    """As `minigraph.peers.expressions` reads it."""
    op, case = draft.op, accepted.case
    words, fed_attributes = [f'"{op.name}"'], []
    outputs = [slot for slot in op.outputs if slot != "XShape"]
    if list(op.outputs) != ["Out"]:
        words.append(f'"{" ".join(op.outputs)}"')
    for name, value in draft.arguments.items():
        is_open = draft.has_open_sizes and any(at.name == name for at in draft.data)

        def tensor(x: HostArray, is_open: bool = is_open) -> str:
            return f"{_constructor(x)}({_numbers(x)}{', is_open=True' * is_open})"

        is_fed = any(at.name == name for at in draft.tensors)
        if name in op.signature.attributes and not is_fed:
            kind = op.signature.parameters[name].kind
            value = kind(value)
            value = (-1 if value is None else value.code) if is_dtype(kind) else value
        if name in op.signature.attributes and is_fed:
            fed_attributes.append(f'"{name}": {_text(value, tensor)}')
        else:
            words.append(f"{name}={_text(value, tensor)}")
    if fed_attributes:
        words.append(f"attrs={{{', '.join(fed_attributes)}}}")
    if (count := len(case.output_names(op.outputs[0]))) > 1:
        words.insert(1, f'"{" ".join(op.outputs[:1] * count)}"')
    text = f"legacy_op({', '.join(words)})"
    if is_gradient or len(outputs) < len(op.outputs):
        slot = draft.differentiated if is_gradient else outputs[0]
        text += f"[{op.outputs.index(slot)}]" if len(op.outputs) > 1 or count > 1 else ""
    return f"grad({text})" if is_gradient else text


def _constructor(x: HostArray) -> str:
    return "bool_" if x.dtype.kind == "b" else x.dtype.name


def _numbers(x: HostArray) -> str:
    if not x.size:
        return f"np.zeros({x.shape})"
    if x.size > _MOST_LISTED or x.ndim > 3:
        if np.array_equal(x, counted(x)):
            return f"counting({', '.join(map(str, x.shape))})"
        if x.tobytes() == x.reshape(-1)[:1].tobytes() * x.size:
            return f"np.full({x.shape}, {_listed(x.reshape(-1)[0])})"
    return _listed(x)


def _listed(x: HostArray) -> str:
    if x.ndim:
        return f"[{', '.join(map(_listed, x))}]"
    return "-0.0" if str(x) == "-0.0" else str(x).removesuffix(".0")


def _text(value: object, tensor: Callable[[HostArray], str]) -> str:
    match value:
        case np.ndarray():
            return tensor(value)
        case list() | tuple():
            return f"[{', '.join(_text(item, tensor) for item in value)}]"
        case str():
            return json.dumps(value)
        case dtypes.DType():
            return f'"{value.name}"'
    return str(value)
