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
    slots = dict(case.inputs)
    for slot, names in case.output_slots.items():
        for suffix in ("", "@GRAD"):
            fed = [Fed(name + suffix) for name in case.output_names(slot) if name + suffix in made]
            if fed:
                slots[slot + suffix] = fed if isinstance(names, list) else fed[0]
    gradients = {
        f"{slot}@GRAD": [f"{x.name}@GRAD" for x in fed] if isinstance(fed, list) else f"{slot}@GRAD"
        for slot, fed in case.inputs.items()
    }
    wanted = [slot_label(name) for name in grad_op.signature.parameters]
    backward = replace(
        case,
        definition=grad_op,
        feed=case.feed | made,
        inputs={slot: fed for slot, fed in slots.items() if slot in wanted},
        attrs={name: value for name, value in case.attrs.items() if name in wanted},
        output_slots={
            label: gradients.get(label, label) for label in map(slot_label, grad_op.outputs)
        },
    )
    return routes.build_legacy(backward).run(CPUPlace())
