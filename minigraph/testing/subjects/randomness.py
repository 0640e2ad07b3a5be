"""What a random op's results should be, given what a subject drew."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from minigraph.core.places import CPUPlace
from minigraph.core.types import HostArray
from minigraph.ir.legacy.definition import slot_label
from minigraph.testing import routes
from minigraph.testing.op_case import Fed, OpCase
from minigraph.testing.routes import GradientRequest

Properties = Callable[[dict[str, HostArray]], Mapping[str, HostArray]]
"""Asserts what must hold of a subject's outputs, and returns those that follow from its draws."""


def gradients_given(
    outputs: Mapping[str, HostArray], case: OpCase, request: GradientRequest
) -> dict[str, HostArray]:
    """By the op's gradient op, on the subject's own outputs, such as its mask."""
    grad_op = case.definition.grad_op
    assert grad_op
    made = {**outputs, **{f"{name}@GRAD": array for name, array in request.cotangents.items()}}
    slots = {**case.inputs, **{name: Fed(name) for name in made}}
    wanted = [slot_label(name) for name in grad_op.signature.parameters]
    backward = replace(
        case,
        definition=grad_op,
        feed=case.feed | made,
        inputs={slot: fed for slot, fed in slots.items() if slot in wanted},
        attrs={name: value for name, value in case.attrs.items() if name in wanted},
        output_slots={slot_label(name): slot_label(name) for name in grad_op.outputs},
    )
    return routes.build_legacy(backward).run(CPUPlace())
