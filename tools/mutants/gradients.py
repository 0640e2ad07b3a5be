"""Bugs in one op's gradient, in one IR only."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from minigraph.core.array_types import is_array
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import operands_in
from minigraph.ir.legacy import LegacyOp
from tools.mutants.mutant import Mutant, Need
from tools.mutants.sites import Call, Sample, Site

Gradients = Mapping[str, Any]

_FACTOR = 1.0001
_NO_GRADIENT = "the input is an index, a shape or the like, and has no gradient"


def gradient_mutants(op: str, definition: Definition) -> Iterator[Mutant]:
    def mutant(kind: str, what: str, change: Any, *names: str) -> Mutant:
        grad_op = definition.grad_op
        lacks_output = grad_op and any(
            name + definition.grad_suffix not in grad_op.outputs for name in names
        )
        return Mutant(
            op,
            kind,
            f"{definition.name} in {definition.ir}: {what}",
            Site(definition, "gradient_rule"),
            after=partial(change, *names),
            shows_in=partial(_has, names),
            needs=None if grad_op else Need(_NO_GRADIENT, partial(_is_given, names)),
            ruled_out=_NO_GRADIENT if lacks_output else None,
        )

    inputs = definition.signature.differentiable
    regions = ["captured"] * getattr(definition, "is_variadic", False)
    scaled = partial(_scaled, "scale" if isinstance(definition, LegacyOp) else "pd_op.scale")
    for name in inputs + regions:
        yield mutant("scale gradient", f"the gradient of {name} is scaled", scaled, name)
        yield mutant("drop gradient", f"the gradient of {name} is dropped", _dropped, name)
        # Without an op of its own, a list's gradients may all be copies of one.
        if definition.grad_op and definition.signature.parameters[name].kind is kinds.tensors:
            yield mutant("swap gradients", f"the gradients of {name} are reversed", _reversed, name)
    for a, b in pairwise(inputs):
        yield mutant("swap gradients", f"the gradients of {a} and {b} are swapped", _swapped, a, b)


def _has(names: Sequence[str], gradients: Gradients) -> bool:
    return all(gradients.get(name) is not None for name in names)


def _is_given(names: Sequence[str], sample: Sample) -> bool | None:
    """A call without the input does not show whether it would get a gradient."""
    _, op = sample.call.args
    if all(operands_in(getattr(op, name, None)) for name in names):
        return _has(names, sample.result)
    return None


def _scaled(scale_op: str, name: str, call: Call, gradients: Gradients) -> Gradients:
    build = call.args[0]

    def scale(gradient: Any) -> Any:
        if isinstance(gradient, list):
            return list(map(scale, gradient))
        if gradient is not None and is_array(gradient.dtype):  # which can only be added
            return build("sum" if scale_op == "scale" else "pd_op.add_n", [gradient, gradient])
        return None if gradient is None else build(scale_op, gradient, scale=_FACTOR)

    return {**gradients, name: scale(gradients[name])}


def _dropped(name: str, call: Call, gradients: Gradients) -> Gradients:
    return {other: gradient for other, gradient in gradients.items() if other != name}


def _reversed(name: str, call: Call, gradients: Gradients) -> Gradients:
    return {**gradients, name: gradients[name][::-1]}


def _swapped(a: str, b: str, call: Call, gradients: Gradients) -> Gradients:
    return {**gradients, a: gradients[b], b: gradients[a]}
