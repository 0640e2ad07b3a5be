"""Defining a PIR op."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, ClassVar

from minigraph.ir.common.definition import Definition, Lowering


class PirOp(Definition):
    ir = "PIR"
    registry: ClassVar[dict[str, Any]] = {}
    grad_suffix = "_grad"
    is_variadic = False
    """Whether a last input that is a list, and a list of results, are values and not vectors."""

    @cached_property
    def api_order(self) -> Sequence[str]:
        """The parameters of its function in `_C_ops`."""
        return list(self.signature.parameters)

    def spread(self, results: Sequence[Any]) -> Sequence[Any]:
        """One for each value, given one for each output."""
        return results[0] if self.is_variadic and results else results


def pir_op(
    name: str,
    results: str = "out",
    *,
    differentiable: bool = True,
    variadic: bool = False,
    api_order: str = "",
) -> Callable[[Lowering], PirOp]:
    """Decorator: define an op by a function from its operands and attributes to kernel calls.

    `api_order` lists the parameters of Paddle's `_C_ops` function, if they are not the op's own in
    order. Any that the op lacks must be `fixed` or `ignored` in its `stored`.
    """

    def define(lower: Lowering) -> PirOp:
        op = PirOp(name, lower, results.split(), differentiable)
        op.is_variadic = variadic
        if api_order:
            op.api_order = api_order.split()
        return op

    return define
