"""Both translation rules at once, for two ops that only spell their arguments differently."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from minigraph.core import dtypes
from minigraph.ir.common import kinds
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import as_tuple
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.signature import REQUIRED
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from minigraph.ir.rules import ShapeOf, to_legacy, to_pir


class Link(NamedTuple):
    """How one PIR argument is read from, and written to, some of a legacy op's."""

    names: tuple[str, ...]
    read: Callable[[OpView], Any]
    write: Callable[[Build, Any], Mapping[str, object]]


def correspond(legacy: LegacyOp, pir: PirOp, **spellings: str | Link) -> None:
    """Register the rules between two ops, and between their gradient ops if both have them.

    Each keyword is a PIR argument, and its value the legacy slot or attribute. "A|B|c" names
    alternatives, of which the first that is given counts. Results correspond in order.
    """
    links = {
        name: spelling if isinstance(spelling, Link) else alternatives(legacy, spelling)
        for name, spelling in spellings.items()
    }
    register_rules(legacy, pir, links)
    if legacy.grad_op and pir.grad_op and "XShape" not in legacy.outputs:
        every = links | result_links(legacy, pir)
        taken = pir.grad_op.signature.parameters
        register_rules(legacy.grad_op, pir.grad_op, {n: every[n] for n in every if n in taken})


def result_links(legacy: LegacyOp, pir: PirOp) -> dict[str, Link]:
    """For the arguments of a gradient op that are the results, or their gradients."""
    links = {}
    for slot, result in zip(legacy.outputs, pir.outputs, strict=True):
        links[result] = _plain(slot)
        links[result + pir.grad_suffix] = _plain(slot + legacy.grad_suffix)
    return links


def register_rules(legacy: LegacyOp, pir: PirOp, links: Mapping[str, Link]) -> None:
    unlinked_legacy = _unlinked(legacy, {name for link in links.values() for name in link.names})
    unlinked_pir = _unlinked(pir, set(links))

    @to_pir(legacy, pir)
    def _(build: Build, op: OpView) -> tuple[object, ...]:
        _require_defaults(op, unlinked_legacy, pir)
        results = as_tuple(build(pir, **{name: link.read(op) for name, link in links.items()}))
        return (*results, ShapeOf(op.X)) if "XShape" in legacy.outputs else results

    @to_legacy(pir)
    def _(build: Build, op: OpView) -> tuple[object, ...]:
        _require_defaults(op, unlinked_pir, legacy)
        args: dict[str, object] = {}
        for name, link in links.items():
            args |= link.write(build, getattr(op, name))
        return as_tuple(build(legacy, **args))[: len(pir.outputs)]


def _unlinked(definition: LegacyOp | PirOp, linked: set[str]) -> dict[str, object]:
    parameters = definition.signature.parameters
    definition.require_names("argument", linked, parameters)
    defaults = {name: p.default for name, p in parameters.items() if name not in linked}
    for name in (name for name, default in defaults.items() if default is REQUIRED):
        raise ValueError(f"nothing corresponds to {definition.name}'s argument {name!r}")
    return defaults


def _require_defaults(op: OpView, defaults: dict[str, object], other: LegacyOp | PirOp) -> None:
    """An argument that the other op lacks is never dropped: it has its default, or is refused."""
    for name, default in defaults.items():
        value = getattr(op, name)
        if isinstance(value, Operand) or value != default:
            raise NotImplementedError(f"{other.name} cannot express {name}={value!r}")


def _is_empty(arg: object) -> bool:
    return arg is None or (isinstance(arg, list) and not arg)


def _plain(name: str) -> Link:
    return Link((name,), lambda op: getattr(op, name), lambda build, value: {name: value})


def alternatives(legacy: LegacyOp, spelling: str) -> Link:
    """A link to an attribute that a slot for a tensor, or for a list of them, can override."""
    *slots, fallback = names = tuple(spelling.split("|"))
    if not slots:
        return _plain(fallback)
    legacy.require_names("input", slots, legacy.signature.inputs)
    slot_for = {legacy.signature.parameters[slot].kind: slot for slot in slots}

    def read(op: OpView) -> object:
        given = (getattr(op, slot) for slot in slots if not _is_empty(getattr(op, slot)))
        return next(given, getattr(op, fallback))

    def write(build: Build, value: object) -> dict[str, object]:
        if isinstance(value, Operand):
            return {slot_for[kinds.optional_tensor]: value}
        if isinstance(value, list):
            shape = (1,) * max((x.ndim for x in value if isinstance(x, Operand)), default=0)
            return {slot_for[kinds.tensors]: [_as_variable(build, item, shape) for item in value]}
        return {fallback: value}

    return Link(names, read, write)


def _as_variable(build: Build, item: int | Operand, shape: tuple[int, ...]) -> Operand:
    if isinstance(item, Operand):
        return item
    return build("fill_constant", shape=shape, dtype=dtypes.int64, value=item)
