"""Defining a PIR op."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, TypedDict, Unpack

from minigraph.ir.common.definition import Definition, P, Q, R_co, S
from minigraph.ir.common.on_demand import Table
from minigraph.ir.common.signature import Signature


class PirOptions(TypedDict, total=False):
    differentiable: bool
    variadic: bool
    """A last input that is a list, and a list of results, are values and not vectors."""
    api_order: str
    """The parameters of Paddle's `_C_ops` function, if they are not the op's own in order."""
    ignores: Mapping[str, object]
    fixes: Mapping[str, object]
    in_place: Mapping[str, str]


class PirOp(Definition[P, R_co]):
    ir = "PIR"
    registry: ClassVar[Table[str, Any]] = Table("PIR ops")
    grad_suffix = "_grad"

    def __init__(
        self,
        name: str,
        lower: Callable[P, R_co],
        results: str = "out",
        signature: Signature | None = None,
        **options: Unpack[PirOptions],
    ) -> None:
        super().__init__(
            name,
            lower,
            results.split(),
            options.get("differentiable", True),
            signature,
            options.get("ignores"),
            options.get("fixes"),
            options.get("in_place"),
        )
        self.is_variadic = options.get("variadic", False)
        self.api_order = options.get("api_order", "").split() or list(self.signature.parameters)
        self.require_names("option", options, PirOptions.__annotations__)
        self.require_names("argument", self.api_order, self.names_in_paddle)

    def gradient_op(self, *of_inputs: str) -> Callable[[Callable[Q, S]], "PirOp[Q, S]"]:
        """Decorator: the gradient of these inputs is an op of its own, `<name>_grad`.

        Each of its parameters is named after something of the forward op's: an operand, an
        attribute, a result, or a result's gradient.
        """
        return lambda lower: self.add_gradient_op(lower, of_inputs)

    def add_gradient_op(
        self, lower: Callable[Q, S], of_inputs: tuple[str, ...], signature: Signature | None = None
    ) -> "PirOp[Q, S]":
        results = " ".join(name + self.grad_suffix for name in of_inputs)
        grad_op = PirOp(f"{self.name}_grad", lower, results, signature)
        self._adopt_gradient(grad_op, of_inputs)
        return grad_op

    def spread(self, results: Sequence[Any]) -> Sequence[Any]:
        """One for each value, given one for each output."""
        return results[0] if self.is_variadic and results else results


def pir_op(
    name: str, results: str = "out", **options: Unpack[PirOptions]
) -> Callable[[Callable[Q, S]], PirOp[Q, S]]:
    """Decorator: define an op by a function from its operands and attributes to kernel calls."""
    return lambda lower: PirOp(name, lower, results, **options)
