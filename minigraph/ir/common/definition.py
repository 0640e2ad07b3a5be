"""The definition of an op in one IR."""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self

from minigraph.core.errors import lacking, suggestion, user_location
from minigraph.ir.common.building import Build, GradientRule, Gradients, OpView, Rule
from minigraph.ir.common.history import Entry, Release
from minigraph.ir.common.on_demand import Table, load_every_op
from minigraph.ir.common.releases import Cause, Kind, ReleaseRule, end_of, fields_read
from minigraph.ir.common.signature import Signature
from minigraph.ir.common.storage import HINTS, NEUTRAL, Storage, require_value
from minigraph.kernels.philox import RUN_COUNT, Stream
from minigraph.tracing import Symbol

if TYPE_CHECKING:  # before Python 3.13, only these take a default
    from typing_extensions import ParamSpec, TypeVar

    P = ParamSpec("P", default=...)
    R_co = TypeVar("R_co", covariant=True, default=Any)
else:
    from typing import ParamSpec, TypeVar

    P, R_co = ParamSpec("P"), TypeVar("R_co", covariant=True)

Q = ParamSpec("Q")
S = TypeVar("S")
Caveat = Callable[[OpView], object]


class ReplacedOpWarning(UserWarning):
    """Files and tests now mean an outside op by this name. minigraph's API keeps to its own."""


class Definition(Generic[P, R_co]):
    """`lower` gives an op's results as kernel calls on its inputs and attributes."""

    ir: ClassVar[str]
    registry: ClassVar[Table[str, Any]]
    grad_suffix: ClassVar[str]

    def __init__(
        self,
        name: str,
        lower: Callable[P, R_co],
        outputs: Sequence[str],
        differentiable: bool = True,
        signature: Signature | None = None,
        ignores: Mapping[str, object] | None = None,
        fixes: Mapping[str, object] | None = None,
        in_place: Mapping[str, str] | None = None,
    ) -> None:
        if not _is_built_in(lower):
            load_every_op()  # or a module that came later would add its rules to this op
        if earlier := self.registry.so_far.get(name):
            earlier.give_way_to(lower)
        self.name = name
        self.lower = lower
        self.signature = signature or Signature.of(lower)
        self.outputs = tuple(outputs)
        self.differentiable = differentiable
        self.is_for_inference = False
        self.gradient_rule: GradientRule | None = None
        self.grad_op: Self | None = None
        self.forward_op: Self | None = None
        self.counterparts: list[Definition] = []
        """The ops that stand for it in the other IR."""
        self.recorded: list[Entry] = []
        """Its history so far: one list, which it shares with its counterparts."""
        self._release_rules: list[ReleaseRule] = []
        self.storage = Storage(self.signature, ignores or {}, fixes or {}, in_place or {})
        self.require_names("output", self.storage.in_place, self.outputs)
        self.require_names("input", self.storage.in_place.values(), self.signature.inputs)
        self.registry[name] = self

    @classmethod
    def named(cls, name: str) -> Self:
        if name not in cls.registry:
            message = f"there is no {cls.ir} op {name!r}; {suggestion(name, cls.registry)}"
            raise lacking(f"op {name}", ValueError(message))
        definition: Self = cls.registry[name]
        return definition

    @property
    def history(self) -> list[Entry]:
        load_every_op()  # any module may add to it
        return self.recorded

    @property
    def release_rules(self) -> list[ReleaseRule]:
        load_every_op()
        return self._release_rules

    @property
    def is_built_in(self) -> bool:
        return _is_built_in(self.lower)

    def give_way_to(self, lower: Callable[..., object]) -> None:
        """A package keeps working with its own op once minigraph has one of the same name."""
        if _is_built_in(lower) or not self.lower.__module__.startswith("minigraph.ops."):
            raise ValueError(
                f"the {self.ir} op {self.name!r} is already defined, in {self.lower.__module__}"
            )
        if self.forward_op is None:
            message = f"this takes the place of minigraph's own {self.ir} op {self.name!r}"
            warnings.warn_explicit(message, ReplacedOpWarning, *user_location())

    def require_names(self, what: str, names: Iterable[str], known: Collection[str]) -> None:
        for name in names:
            if name not in known:
                raise ValueError(f"{self.name} has no {what} {name!r}; {suggestion(name, known)}")

    @property
    def names_in_paddle(self) -> set[str]:
        """Its arguments, and those attributes of Paddle's op that it does without."""
        storage = self.storage
        return {*self.signature.parameters, *storage.fixed, *storage.ignored, *HINTS, *NEUTRAL}

    def apply(
        self,
        args: Mapping[str, object],
        stream: int | None,
        run_count: Symbol = RUN_COUNT,
        **supplied: object,
    ) -> tuple[Any, ...]:
        """One symbolic result for each output: a `Symbol`, or a list of them.

        What is `supplied` goes to the lowering too, but is no argument of the op.
        """
        lower: Callable[..., object] = self.lower
        if self.signature.bundles:
            args = self.signature.bundled(args)
        if stream is not None:
            supplied["stream"] = Stream.of_op(stream, run_count)
        return as_tuple(lower(**args, **supplied))

    def gradient(self, rule: GradientRule) -> GradientRule:
        """Decorator: the gradient is made of other ops, by this rule."""
        self.gradient_rule = rule
        return rule

    def _adopt_gradient(self, grad_op: Any, of_inputs: Sequence[str]) -> None:
        own = self.signature
        results = [name + suffix for name in self.outputs for suffix in ("", self.grad_suffix)]
        self.require_names("input", of_inputs, own.inputs)
        self.require_names("argument", grad_op.signature.parameters, [*own.parameters, *results])

        def rule(build: Build, op: OpView) -> Gradients:
            grads = build(grad_op, **{p: getattr(op, p) for p in grad_op.signature.parameters})
            return dict(zip(of_inputs, as_tuple(grads), strict=True))

        self.grad_op, self.gradient_rule, grad_op.forward_op = grad_op, rule, self

    def for_inference_only(self) -> None:
        """Its result depends smoothly on its inputs, but asking for a gradient is an error."""
        self.differentiable, self.is_for_inference = False, True

    @property
    def passes_gradients(self) -> bool:
        return self.differentiable or self.is_for_inference

    def does_without(self, name: str, value: object) -> bool:
        """Whether this attribute, which the signature lacks, changes nothing."""
        if name in NEUTRAL:
            require_value(name, value, NEUTRAL[name])
        return name in HINTS or name in NEUTRAL or self.storage.accepts(name, value)

    def saved_as(self, rule: Rule) -> Rule:
        """Decorator: build what a file is to hold instead, in the same IR; or return None."""
        self.storage.rule = rule
        return rule

    def read_as(
        self, cause: Cause, since: Release = (0, 0), until: Release | None = None
    ) -> Callable[[Rule], Rule]:
        """Decorator: build what a file of these releases means by the op; None if that is the op.

        By default they are the releases before a `Changed`, and otherwise all.
        """
        return partial(self._add_rule, "reading", cause, since, until)

    def written_as(
        self, cause: Cause, since: Release = (0, 0), until: Release | None = None
    ) -> Callable[[Rule], Rule]:
        """Decorator: build what gives the op's answer in these releases; None if the op does.

        A NotImplementedError refuses the op.
        """
        return partial(self._add_rule, "detour", cause, since, until)

    def warns(
        self, cause: Cause, since: Release = (0, 0), until: Release | None = None
    ) -> Callable[[Caveat], Caveat]:
        """Decorator: whether a saved op can meet `cause` in these releases. A text is advice."""
        return partial(self._add_test, "caveat", cause, since, until)

    def miscomputed(
        self, cause: Cause, since: Release = (0, 0), until: Release | None = None
    ) -> Callable[[Caveat], Caveat]:
        """Decorator: whether these releases get a saved op wrong, in a way that no rule copies."""
        return partial(self._add_test, "mistake", cause, since, until)

    def _add_test(
        self, kind: Kind, cause: Cause, since: Release, until: Release | None, test: Caveat
    ) -> Caveat:
        self.require_names("argument", fields_read(test), self.signature.parameters)
        self._add_rule(kind, cause, since, until, lambda build, view: test(view))
        return test

    def _add_rule(
        self, kind: Kind, cause: Cause, since: Release, until: Release | None, rule: Rule
    ) -> Rule:
        self.require_names("argument", fields_read(rule), self.signature.parameters)
        until = until or end_of(cause, since)
        self._release_rules.append(ReleaseRule(kind, cause, since, until, rule))
        return rule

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


def _is_built_in(lower: Callable[..., object]) -> bool:
    return (lower.func if isinstance(lower, partial) else lower).__module__.startswith("minigraph.")


def as_tuple(results: object) -> tuple[Any, ...]:
    return results if isinstance(results, tuple) else (results,)


def as_returned(results: Sequence[object]) -> Any:
    return results[0] if len(results) == 1 else tuple(results)
