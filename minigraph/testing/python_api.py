"""Calling a test's `python_api` as Paddle's harness does: by position, in the op's order.

No translation rule takes part, so that the `pir` route is evidence of its own.
"""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from minigraph.ir.common.signature import REQUIRED
from minigraph.ir.legacy.definition import slot_label
from minigraph.testing.op_case import OpCase, is_dtype

_NEVER_PASSED = ("name", "out", "output")


class NotApplicable(Exception):
    """A route cannot run this case, for the reason given."""


def api_arguments(case: OpCase, tensor_for: Callable[[Any], Any]) -> list[Any]:
    """`tensor_for` replaces each `Fed` in its argument."""
    if case.python_api is None:
        raise NotApplicable("the case has no python_api")
    if case.is_composite:
        return list(map(tensor_for, case.inputs.values()))
    pending = [_choose(case, alternatives) for alternatives in case.definition.api_order]
    arguments = []
    for parameter in inspect.signature(case.python_api).parameters.values():
        if not pending or parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD):
            break
        if parameter.kind is parameter.VAR_POSITIONAL:
            arguments += [value for _, value in pending]
            pending = []
        elif parameter.name in _NEVER_PASSED and parameter.default is not parameter.empty:
            arguments.append(parameter.default)
        else:
            _, value = pending.pop(0)
            has_default = parameter.default is not parameter.empty
            arguments.append(parameter.default if value is None and has_default else value)
    _require_expressed(case, pending)
    return [tensor_for(argument) for argument in arguments]


def _choose(case: OpCase, alternatives: tuple[str, ...]) -> tuple[str, Any]:
    """The first alternative that the case gives, or else the last with the legacy op's default."""
    parameters = case.definition.signature.parameters
    given = case.attrs | case.inputs
    for name in alternatives:
        value = given.get(slot_label(name))
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if value is not None and (name == alternatives[-1] or value not in ("", [], ())):
            return name, parameters[name].kind(value) if is_dtype(parameters[name].kind) else value
    default = parameters[name].default
    if default is REQUIRED:
        return name, None
    return name, list(default) if type(default) is tuple else default


def _require_expressed(case: OpCase, left_over: list[tuple[str, Any]]) -> None:
    """A test's own wrapper may have the rest written into it; minigraph's functions cannot."""
    is_ours = str(getattr(case.python_api, "__module__", "")).startswith("minigraph.")
    for name, value in left_over:
        default = case.definition.signature.parameters[name].default
        is_default = value in (None, default, []) or (
            type(value) is list and tuple(value) == default
        )
        if not is_default and (is_ours or name in case.definition.legacy_only):
            raise NotApplicable(f"python_api cannot express {name}={value!r}")
