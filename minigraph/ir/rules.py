"""The rules that say what each op is in the other IR. An op without one is not ported."""

from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple

from minigraph.ir.common.building import Build, Rule
from minigraph.ir.common.definition import Definition, as_tuple
from minigraph.ir.common.operand import Operand
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp

RULES: dict[Definition, Rule] = {}
"""Each builds an op's counterpart from its arguments, and returns a result for each output."""


class ShapeOf(NamedTuple):
    """What an XShape output becomes in PIR, where gradient ops read the input itself."""

    value: Operand


def to_pir(definition: LegacyOp, *counterparts: PirOp) -> Callable[[Rule], Rule]:
    """Decorator: how this legacy op is written in PIR, as its `counterparts` and other ops."""
    definition.counterparts += counterparts
    for pir in () if definition.retired else counterparts:
        if not pir.counterparts:
            pir.recorded = definition.recorded
        pir.counterparts.append(definition)
    return _register(definition)


def to_legacy(definition: PirOp, *counterparts: LegacyOp) -> Callable[[Rule], Rule]:
    """Decorator: how this PIR op is written in the legacy IR. Constant operands come as numbers.

    It needs `counterparts` only if no legacy op names it as one.
    """
    definition.counterparts += counterparts
    return _register(definition)


def _register(definition: Definition) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        if definition in RULES:
            raise ValueError(f"{definition!r} already has a translation rule")
        RULES[definition] = rule
        return rule

    return register


def require_rules(definitions: list[Definition]) -> None:
    """Name every op that cannot be translated, not just the first."""
    if missing := sorted({d.name for d in definitions if d not in RULES}):
        source = definitions[0].ir
        raise NotImplementedError(
            f"no rule translates the {source} op(s) {', '.join(missing)} to the other IR; "
            "port them by registering one (see docs/porting.md)"
        )


def apply_rule(definition: Definition, build: Build, args: Mapping[str, object]) -> tuple[Any, ...]:
    if definition not in RULES:
        require_rules([definition])
    results = as_tuple(RULES[definition](build, SimpleNamespace(**args)))
    if len(results) != len(definition.outputs):
        raise ValueError(
            f"the rule for {definition.name} returned {len(results)} result(s), "
            f"but the op has the outputs {list(definition.outputs)}"
        )
    return results
