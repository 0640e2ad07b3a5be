"""Bugs in one op's gradient, in one IR only."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from minigraph.core.array_types import is_array
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import Definition
from minigraph.ir.legacy import LegacyOp
from tools.mutants.mutant import Mutant
from tools.mutants.sites import Call, Sample, Site

Gradients = Mapping[str, Any]

_FACTOR = 1.0001


def gradient_mutants(op: str, definition: Definition) -> Iterator[Mutant]:
    def mutant(kind: str, what: str, change: Any, *names: str) -> Mutant:
        return Mutant(
            op,
            kind,
            f"{definition.name} in {definition.ir}: {what}",
            Site(definition, "gradient_rule"),
            after=partial(change, *names),
            shows_in=partial(_has, names),
            can_matter=partial(_is_given, definition, names),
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


def _is_given(definition: Definition, names: Sequence[str], samples: Sequence[Sample]) -> bool:
    """A shape or a seed in a slot gets no gradient. With no test to tell, any input may."""
    if definition.grad_op:
        return all(name + definition.grad_suffix in definition.grad_op.outputs for name in names)
    return not samples or any(_has(names, sample.result) for sample in samples)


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
