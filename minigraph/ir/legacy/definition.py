"""Defining a legacy op."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, TypedDict, Unpack

from minigraph.core.dtypes import ALL, DType
from minigraph.ir.common import history
from minigraph.ir.common.definition import Definition, P, Q, R_co, S
from minigraph.ir.common.history import Checkpoint, Entry, OtherVersion, Step
from minigraph.ir.common.on_demand import Table
from minigraph.ir.common.signature import Signature


class LegacyOptions(TypedDict, total=False):
    differentiable: bool
    dtypes: tuple[DType, ...]
    """Those of its first input or, if it needs none, of its result. By default, all. This only
    declares them: a kernel refuses the others, and the op's table checks that the two agree."""
    retired: bool
    """It has a rule to PIR, and comes back as other ops."""
    api_order: str
    """The signature of Paddle's kernel, by which an OpTest calls its `python_api`, if that is not
    everything in order. `A|b` is slot A if given, or else b; earlier releases lack a slot `A?`."""
    api_order_if: Mapping[str, str]
    """The signature of the kernel that Paddle picks instead if a flag is set."""
    legacy_only: str
    """Attributes that no PIR op has, which a `python_api` can express only by taking them."""
    ignores: Mapping[str, object]
    fixes: Mapping[str, object]
    in_place: Mapping[str, str]


class LegacyOp(Definition[P, R_co]):
    ir = "legacy"
    registry: ClassVar[Table[str, Any]] = Table("legacy ops")
    grad_suffix = "_GRAD"

    def __init__(
        self,
        name: str,
        lower: Callable[P, R_co],
        outputs: str = "Out",
        signature: Signature | None = None,
        **options: Unpack[LegacyOptions],
    ) -> None:
        super().__init__(
            name,
            lower,
            outputs.split(),
            options.get("differentiable", True),
            signature,
            options.get("ignores"),
            options.get("fixes"),
            options.get("in_place"),
        )
        self.dtypes = options.get("dtypes", ALL)
        self.retired = options.get("retired", False)
        self.legacy_only = frozenset(options.get("legacy_only", "").split())
        order = options.get("api_order", "").split() or self.signature.parameters
        self.api_order = [tuple(argument.removesuffix("?").split("|")) for argument in order]
        self.added_later = [argument[:-1] for argument in order if argument.endswith("?")]
        self.api_order_if: dict[str, list[tuple[str, ...]]] = {
            flag: [(name,) for name in names.split()]
            for flag, names in options.get("api_order_if", {}).items()
        }
        self.require_names("option", options, LegacyOptions.__annotations__)
        # Paddle's kernel may have slots that this op lacks.
        attributes = [name for group in self.api_order for name in group if name.islower()]
        flags = [*self.legacy_only, *self.api_order_if]
        self.require_names("attribute", [*attributes, *flags], self.names_in_paddle)

    def gradient_op(self, *of_inputs: str) -> Callable[[Callable[Q, S]], "LegacyOp[Q, S]"]:
        """Decorator: the gradient of these inputs is an op of its own, `<name>_grad`.

        Each of its parameters is named after something of the forward op's: an input, an
        attribute, a result, or a result's gradient.
        """
        return lambda lower: self.add_gradient_op(lower, of_inputs)

    def add_gradient_op(
        self, lower: Callable[Q, S], of_inputs: tuple[str, ...], signature: Signature | None = None
    ) -> "LegacyOp[Q, S]":
        outputs = " ".join(name + self.grad_suffix for name in of_inputs)
        grad_op = LegacyOp(f"{self.name}_grad", lower, outputs, signature)
        self._adopt_gradient(grad_op, of_inputs)
        return grad_op

    def record(self, *entries: Entry) -> None:
        """Add to the op's history."""
        for step in (s for entry in entries if isinstance(entry, Checkpoint) for s in entry.steps):
            match step:
                case history.NewInput(name):
                    self.require_names("input", [name], self.signature.inputs)
                case history.NewOutput(name):
                    self.require_names("output", [name], self.outputs)
                case history.NewAttr(name) | history.ModifyAttr(name):
                    self.require_names("attribute", [name], self.names_in_paddle)
        self.recorded += entries

    def checkpoint(self, note: str, *steps: Step) -> None:
        self.record(Checkpoint(note, *steps))

    @property
    def checkpoints(self) -> list[Checkpoint]:
        return [entry for entry in self.history if isinstance(entry, Checkpoint)]

    @property
    def version(self) -> int:
        return len(self.checkpoints)

    @property
    def newest_version(self) -> int:
        """The highest number that a file may give it."""
        others = [entry.number for entry in self.history if isinstance(entry, OtherVersion)]
        return max([self.version, *others])


def legacy_op(
    name: str, outputs: str = "Out", **options: Unpack[LegacyOptions]
) -> Callable[[Callable[Q, S]], LegacyOp[Q, S]]:
    """Decorator: define an op by a function from its slots and attributes to kernel calls."""
    return lambda lower: LegacyOp(name, lower, outputs, **options)


def slot_label(name: str) -> str:
    """A slot as Paddle spells it, given its name as a Python parameter."""
    return name.replace("_GRAD", "@GRAD")


def slot_name(label: str) -> str:
    return label.replace("@GRAD", "_GRAD")
