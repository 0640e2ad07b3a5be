"""Calling a test's `python_api` as Paddle's harness does: by the kernel's signature, in order.

No translation rule takes part, so that the `pir` route is evidence of its own.
"""

import inspect
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from minigraph.ir.common.signature import REQUIRED
from minigraph.ir.legacy.definition import slot_label
from minigraph.testing.op_case import OpCase, is_dtype

Order = list[tuple[str, ...]]
"""For each argument, the slots and attributes that may supply it."""


class NotApplicable(Exception):
    """A route cannot run this case, for the reason given."""


class Argument(NamedTuple):
    """One of a kernel's. A tensor is still a `Fed`."""

    name: str
    value: object
    is_given: bool
    """If not, `value` is the legacy op's default."""


class ApiCall(NamedTuple):
    arguments: list[object]
    left_over: dict[str, object]
    """What the case sets to other than its default, and the function has no parameter for."""


def api_calls(case: OpCase) -> Iterator[ApiCall]:
    """Paddle's call, in which an absent attribute takes the function's default.

    That may not be the op's, as with leaky_relu's slope, and a parameter `name` swallows an
    argument, as in yolo_box. So a second call, if it differs, spells out every argument.
    """
    if case.python_api is None:
        raise NotApplicable("the case has no python_api")
    if case.is_composite:
        yield ApiCall(list(case.inputs.values()), {})
        return
    parameters = list(inspect.signature(case.python_api).parameters.values())
    order = _order(case, parameters)
    chosen = (other for flag, other in case.definition.api_order_if.items() if case.attrs.get(flag))
    yield (first := _call(case, next(chosen, order), parameters, spells_out=False))
    if repr(second := _call(case, order, parameters, spells_out=True)) != repr(first):
        yield second


def _call(
    case: OpCase, order: Order, parameters: list[inspect.Parameter], spells_out: bool
) -> ApiCall:
    pending = [_choose(case, alternatives) for alternatives in order]
    passed: list[Argument] = []
    for parameter in parameters:
        if parameter.kind is parameter.VAR_POSITIONAL:
            passed += pending
        if parameter.kind not in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            break
        is_passed_over = spells_out and _is_never_passed(parameter)
        supplied = pending.pop(0) if pending and not is_passed_over else None
        argument = _for_parameter(case, parameter, supplied)
        is_known = argument.is_given or (spells_out and argument.value is not None)
        if not is_known and parameter.default is not parameter.empty:
            argument = argument._replace(value=parameter.default)
        passed.append(argument)
    taken = {argument.name for argument in passed}
    groups = [group for group in case.definition.api_order if taken.isdisjoint(group)]
    unordered = case.attrs.keys() - {name for group in case.definition.api_order for name in group}
    # What the op requires and the kernel does without follows from the inputs, as in_dtype does.
    implied = {n for n, p in case.definition.signature.parameters.items() if p.default is REQUIRED}
    groups += [(name,) for name in sorted(unordered - taken - implied)]
    others = (_choose(case, group) for group in groups)
    return ApiCall(
        [argument.value for argument in passed],
        {
            name: value
            for name, value, is_given in others
            if is_given and _counts(case, name, value)
        },
    )


def _order(case: OpCase, parameters: list[inspect.Parameter]) -> Order:
    """Without a later release's arguments, unless the case or the function has them."""
    known = {
        name.replace("_", "").lower() for name in (*case.inputs, *(p.name for p in parameters))
    }
    later = {name for name in case.definition.added_later if name.lower() not in known}
    return [group for group in case.definition.api_order if later.isdisjoint(group)]


def _is_never_passed(parameter: inspect.Parameter) -> bool:
    return parameter.name in ("name", "out", "output") and parameter.default is not parameter.empty


def _for_parameter(
    case: OpCase, parameter: inspect.Parameter, supplied: Argument | None
) -> Argument:
    """A few parameters go by name, as do those beyond the kernel's. They still use up the next."""
    if _is_never_passed(parameter):
        return Argument(parameter.name, None, False)
    if parameter.name == "dtype" and supplied is not None:
        declared = case.definition.signature.parameters.get(supplied.name)
        supplied = supplied if declared and is_dtype(declared.kind) else None
    return supplied or _choose(case, (parameter.name,))


def _choose(case: OpCase, alternatives: tuple[str, ...]) -> Argument:
    """The first alternative that the case gives, or else the last."""
    parameters = case.definition.signature.parameters
    given = case.stray | case.attrs | case.inputs
    for name in alternatives:
        value = given.get(slot_label(name))
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if value is not None and (name == alternatives[-1] or value not in ("", [], (), 0)):
            is_a_dtype = name in parameters and is_dtype(parameters[name].kind)
            return Argument(name, parameters[name].kind(value) if is_a_dtype else value, True)
    return Argument(name, _default(case, name), False)


def _default(case: OpCase, name: str) -> object:
    definition = case.definition
    if name not in definition.signature.parameters:
        return {**definition.storage.ignored, **definition.storage.fixed}.get(name)
    default = definition.signature.parameters[name].default
    return None if default is REQUIRED else list(default) if type(default) is tuple else default


def _counts(case: OpCase, name: str, value: object) -> bool:
    listed = list(value) if type(value) is tuple else value
    is_default = listed in (None, _default(case, name), [])
    return name in case.definition.signature.parameters and not is_default


def inexpressible(case: OpCase, call: ApiCall) -> str | None:
    """A test's own wrapper may have the rest written into it; minigraph's functions cannot."""
    is_ours = str(getattr(case.python_api, "__module__", "")).startswith("minigraph.")
    for name, value in call.left_over.items():
        if is_ours or name in case.definition.legacy_only:
            return f"python_api cannot express {name}={value!r}"
    return None
