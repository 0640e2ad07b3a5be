"""The definition of an op in one IR."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Protocol, Self

from minigraph.core.errors import lacking, suggestion
from minigraph.ir.common.signature import Signature
from minigraph.ir.common.storage import HINTS, NEUTRAL, Change, Storage, require_value
from minigraph.kernels.philox import RUN_COUNT, Stream
from minigraph.tracing import Symbol

Lowering = Callable[..., Any]
"""An op's results, as kernel calls on its inputs and attributes."""

OpView = Any
"""An op's inputs and attributes as fields; for a gradient rule, results and their gradients."""


class Build(Protocol):
    """Appends an op, and returns its result, or a tuple if it has several."""

    def __call__(self, definition: Any, /, *args: Any, **kwargs: Any) -> Any: ...


GradientRule = Callable[[Build, OpView], Mapping[str, Any]]
"""Builds the gradients of an op's inputs, and returns them by input name."""


class Definition:
    ir: ClassVar[str]
    registry: ClassVar[dict[str, Any]]
    grad_suffix: ClassVar[str]

    def __init__(
        self, name: str, lower: Lowering, outputs: Sequence[str], differentiable: bool = True
    ) -> None:
        if name in self.registry:
            raise ValueError(f"the {self.ir} op {name!r} is already defined")
        self.name = name
        self.lower = lower
        self.signature = Signature(lower)
        self.outputs = tuple(outputs)
        self.differentiable = differentiable
        self.is_for_inference = False
        self.gradient_rule: GradientRule | None = None
        self.grad_op: Any = None
        self.forward_op: Any = None
        self.storage = Storage()
        self.registry[name] = self

    @classmethod
    def named(cls, name: str) -> Self:
        if name not in cls.registry:
            message = f"there is no {cls.ir} op {name!r}; {suggestion(name, cls.registry)}"
            raise lacking(f"op {name}", ValueError(message))
        definition: Self = cls.registry[name]
        return definition

    def apply(
        self, args: Mapping[str, Any], stream: int | None, run_count: Symbol = RUN_COUNT
    ) -> tuple[Any, ...]:
        """One symbolic result for each output: a `Symbol`, or a list of them."""
        if stream is None:
            return as_tuple(self.lower(**args))
        return as_tuple(self.lower(**args, stream=Stream.of_op(stream, run_count)))

    def gradient(self, rule: GradientRule) -> GradientRule:
        """Decorator: the gradient is made of other ops, by this rule."""
        self.gradient_rule = rule
        return rule

    def gradient_op(self, *of_inputs: str) -> Callable[[Lowering], Any]:
        """Decorator: the gradient of these inputs is an op of its own, `<name>_grad`.

        Each of its parameters is named after something of the forward op's: an input, an
        attribute, a result, or a result's gradient.
        """

        def define(lower: Lowering) -> Definition:
            outputs = [name + self.grad_suffix for name in of_inputs]
            grad_op = type(self)(f"{self.name}_grad", lower, outputs)

            def rule(build: Build, op: OpView) -> dict[str, Any]:
                grads = build(grad_op, **{p: getattr(op, p) for p in grad_op.signature.parameters})
                return dict(zip(of_inputs, as_tuple(grads), strict=True))

            self.grad_op, self.gradient_rule, grad_op.forward_op = grad_op, rule, self
            return grad_op

        return define

    def for_inference_only(self) -> None:
        """Its result depends smoothly on its inputs, but asking for a gradient is an error."""
        self.differentiable, self.is_for_inference = False, True

    @property
    def passes_gradients(self) -> bool:
        return self.differentiable or self.is_for_inference

    def stored(
        self,
        *,
        wide: str = "",
        exact: str = "",
        integers: str = "",
        fixed: Mapping[str, Any] | None = None,
        ignored: Mapping[str, Any] | None = None,
        in_place: Mapping[str, str] | None = None,
        changes: Sequence[Change] = (),
    ) -> None:
        """Fill in the op's `Storage`. In `wide`, "slope@4" means from PIR version 4 on."""
        since = (entry.partition("@") for entry in wide.split())
        self.storage = Storage(
            {name: int(first or 0) for name, _, first in since},
            frozenset(exact.split()),
            frozenset(integers.split()),
            *(fixed or {}, ignored or {}, in_place or {}),
            *(tuple(changes), self.storage.rule),
        )

    def does_without(self, name: str, value: object) -> bool:
        """Whether this attribute, which the signature lacks, changes nothing."""
        if name in NEUTRAL:
            require_value(name, value, NEUTRAL[name])
        return name in HINTS or name in NEUTRAL or self.storage.accepts(name, value)

    def saved_as(self, rule: Callable[[Build, OpView], Any]) -> None:
        """Decorator: build what a file is to hold instead, in the same IR; or return None."""
        self.storage.rule = rule

    def require_gradient(self) -> GradientRule:
        if self.gradient_rule is None:
            why = "double gradients are not supported" if self.forward_op else "it has no gradient"
            error = NotImplementedError(
                f"cannot differentiate through the {self.ir} op {self.name}: {why}. "
                "detach() its result to treat it as a constant"
            )
            raise lacking("double gradients", error) if self.forward_op else error
        return self.gradient_rule

    def __repr__(self) -> str:
        return f"<{self.ir} op {self.name}>"


def as_tuple(results: Any) -> tuple[Any, ...]:
    return results if isinstance(results, tuple) else (results,)


def as_returned(results: Sequence[Any]) -> Any:
    return results[0] if len(results) == 1 else tuple(results)
