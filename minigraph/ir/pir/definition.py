"""Defining a PIR op."""

from collections.abc import Callable
from typing import Any, ClassVar

from minigraph.ir.common.definition import Definition, Meaning


class PirOp(Definition):
    ir = "PIR"
    registry: ClassVar[dict[str, Any]] = {}
    grad_suffix = "_grad"


def pir_op(
    name: str, results: str = "out", *, differentiable: bool = True
) -> Callable[[Meaning], PirOp]:
    """Decorator: define an op by a function from its operands and attributes to kernel calls."""
    return lambda meaning: PirOp(name, meaning, results.split(), differentiable)
