"""What must hold of a converted model, and what its user should know."""

from collections.abc import Mapping

from minigraph.core.types import TensorType
from minigraph.formats.model import Model
from minigraph.ir.common.history import Release
from minigraph.verify.findings import Diff


def interface(model: Model) -> dict[str, list[tuple[str, TensorType]]]:
    return {
        "inputs": [(operand.name, operand.type) for operand in model.inputs],
        "outputs": [(name, type) for name, _, type in model.outputs],
    }


def interface_differences(a: Model, b: Model) -> list[str]:
    def text(ends: list[tuple[str, TensorType]]) -> str:
        return ", ".join(f"{name} {type}" for name, type in ends)

    ours, theirs = interface(a), interface(b)
    return [
        f"the {side} are ({text(ours[side])}) against ({text(theirs[side])})"
        for side in ours
        if ours[side] != theirs[side]
    ]


def weak_evidence(diff: Diff) -> list[str]:
    return weak_outputs({y.name: y.weakness for y in diff.outputs if y.name is not None})


def weak_outputs(weaknesses: Mapping[str, str | None]) -> list[str]:
    return [
        f"the output {name!r} is weak evidence, as {why}; --feed a real input"
        for name, why in weaknesses.items()
        if why
    ]


def release_text(release: Release) -> str:
    return ".".join(map(str, release))
