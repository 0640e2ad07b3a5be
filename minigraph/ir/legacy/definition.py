"""Defining a legacy op."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from minigraph.ir.common.definition import Definition, Lowering
from minigraph.ir.legacy.versions import Checkpoint, Step


class LegacyOp(Definition):
    ir = "legacy"
    registry: ClassVar[dict[str, Any]] = {}
    grad_suffix = "_GRAD"

    def __init__(
        self,
        name: str,
        lower: Lowering,
        outputs: Sequence[str] = ("Out",),
        differentiable: bool = True,
        api_order: Sequence[str] = (),
        legacy_only: Sequence[str] = (),
        retired: bool = False,
        api_order_if: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(name, lower, outputs, differentiable)
        order = api_order or self.signature.parameters
        self.api_order = [tuple(argument.removesuffix("?").split("|")) for argument in order]
        self.api_order_if: dict[str, list[tuple[str, ...]]] = {
            flag: [(name,) for name in names.split()]
            for flag, names in (api_order_if or {}).items()
        }
        self.added_later = [argument[:-1] for argument in order if argument.endswith("?")]
        self.legacy_only = frozenset(legacy_only)
        self.retired = retired
        self.checkpoints: list[Checkpoint] = []
        self.version_elsewhere = 0
        """The highest that another release of Paddle than 2.6 writes for this same op."""

    @property
    def version(self) -> int:
        return len(self.checkpoints)

    def checkpoint(self, note: str, *steps: Step) -> None:
        """Record a change to the op, which gives it its next version."""
        self.checkpoints.append(Checkpoint(note, steps))


def legacy_op(
    name: str,
    outputs: str = "Out",
    *,
    differentiable: bool = True,
    api_order: str = "",
    api_order_if: Mapping[str, str] | None = None,
    legacy_only: str = "",
    retired: bool = False,
) -> Callable[[Lowering], LegacyOp]:
    """Decorator: define an op by a function from its slots and attributes to kernel calls.

    `api_order` is the signature of Paddle's kernel, by which an OpTest calls its `python_api`, if
    that is not everything in order. `A|b` there means slot A if it is given, and otherwise b; `A?`
    is a slot that earlier releases lack. `api_order_if` has the signature of the kernel that Paddle
    picks instead if a flag is set. `legacy_only` lists the attributes that no PIR op has, so that a
    `python_api` can express them only by taking them. A `retired` op has a rule to PIR, and comes
    back as other ops.
    """
    return lambda lower: LegacyOp(
        name,
        lower,
        outputs.split(),
        differentiable,
        api_order.split(),
        legacy_only.split(),
        retired,
        api_order_if,
    )


def slot_label(name: str) -> str:
    """A slot as Paddle spells it, given its name as a Python parameter."""
    return name.replace("_GRAD", "@GRAD")


def slot_name(label: str) -> str:
    return label.replace("@GRAD", "_GRAD")
