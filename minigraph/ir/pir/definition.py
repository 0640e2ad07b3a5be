"""Defining a PIR op."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from minigraph.ir.common.definition import Definition, Meaning


class PirOp(Definition):
    ir = "PIR"
    registry: ClassVar[dict[str, Any]] = {}
    grad_suffix = "_grad"
    is_variadic = False
    """Whether a last input that is a list, and a list of results, are values and not vectors."""

    def spread(self, results: Sequence[Any]) -> Sequence[Any]:
        """One for each value, given one for each output."""
        return results[0] if self.is_variadic and results else results


def pir_op(
    name: str, results: str = "out", *, differentiable: bool = True, variadic: bool = False
) -> Callable[[Meaning], PirOp]:
    """Decorator: define an op by a function from its operands and attributes to kernel calls."""

    def define(meaning: Meaning) -> PirOp:
        op = PirOp(name, meaning, results.split(), differentiable)
        op.is_variadic = variadic
        return op

    return define
