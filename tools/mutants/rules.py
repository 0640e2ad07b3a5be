"""Bugs in the translation of one op, forward or gradient, in either direction."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np

from minigraph.core import dtypes
from minigraph.core.errors import user_location
from minigraph.core.types import TensorType
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.signature import REQUIRED
from minigraph.ir.legacy import LegacyOp
from minigraph.kernels.devices import HOST
from minigraph.runtime.plan import Plan
from minigraph.runtime.trace import Trace
from minigraph.tracing import Symbol
from tools.mutants.arguments import mistakes
from tools.mutants.mutant import Mutant, Need
from tools.mutants.sites import Call, Sample, Site

Arguments = dict[str, Any]


def rule_name(definition: Definition) -> str:
    return f"{definition.name} to {'PIR' if isinstance(definition, LegacyOp) else 'legacy'}"


def rule_mutants(op: str, definition: Definition) -> Iterator[Mutant]:
    site, parameters = Site(definition, "rule"), definition.signature.parameters.values()

    def mutant(kind: str, what: str, change: Callable[[Arguments], Arguments]) -> Mutant:
        return Mutant(op, kind, f"{rule_name(definition)}: {what}", site, partial(_misread, change))

    for p in parameters:
        for mistake in mistakes(p):
            made = mutant(
                mistake.kind, f"{p.name} {mistake.description}", partial(_one, p.name, mistake.make)
            )
            if mistake.needs_int64:
                made.needs = Need("an int is narrowed, but the op gives no int64", _gives_int64)
            yield made
        # A gradient op may take a list only for its length.
        if p.kind is kinds.tensors and not definition.forward_op:
            reverse = partial(_one, p.name, lambda parts: parts and parts[::-1])
            yield mutant("swap operands", f"{p.name} is reversed", reverse)

    for a, b in pairwise(p.name for p in parameters if p.kind is kinds.tensor):
        made = mutant("swap operands", f"{a} and {b} are swapped", partial(_swapped, a, b))
        if _commutes(definition, a, b):
            made.ruled_out = "the operands commute"
        yield made

    if isinstance(definition, LegacyOp):
        yield Mutant(op, "no rule", f"{rule_name(definition)}: no rule", site, removes=True)


def _misread(change: Callable[[Arguments], Arguments], call: Call) -> Call | None:
    build, view = call.args
    right = vars(view)
    wrong = change(right)
    # By their text, since == on operands builds an op, and nan is not equal to itself.
    if all(value is right[n] or repr(value) == repr(right[n]) for n, value in wrong.items()):
        return None
    return Call((build, SimpleNamespace(**right | wrong)), {})


def _one(name: str, make: Callable[[Any], Any], args: Arguments) -> Arguments:
    return {name: make(args[name])}


def _swapped(a: str, b: str, args: Arguments) -> Arguments:
    return {a: args[b], b: args[a]}


def _gives_int64(sample: Sample) -> bool:
    result = sample.result[0] if isinstance(sample.result, tuple) else sample.result
    return isinstance(result, Operand) and result.dtype is dtypes.int64


def _commutes(definition: Definition, a: str, b: str) -> bool:
    """Whether the op gives the same for a and b in either order, in the first dtype it takes."""
    parameters = definition.signature.parameters.values()
    defaults = {p.name: p.default for p in parameters if p.name not in (a, b)}
    if definition.signature.is_random or definition.forward_op:
        return False
    if any(value is REQUIRED for value in defaults.values()):
        return False
    grid = np.indices((4, 4))
    for dtype in (dtypes.float64, dtypes.int64, dtypes.bool_):
        x, y = (Symbol(TensorType(dtype, (4, 4))) for _ in grid)
        pairs = (grid % 2 if dtype is dtypes.bool_ else grid + 1).astype(dtype.numpy)
        try:
            results = definition.apply(defaults | {a: x, b: y}, None)
        except (NotImplementedError, TypeError, ValueError):
            continue
        trace = Trace()
        trace.record(definition.name, user_location(), results)
        plan = Plan(trace, results, HOST)
        runs = (plan.run(dict(zip((x, y), order, strict=True))) for order in (pairs, pairs[::-1]))
        try:
            return all(map(np.array_equal, *runs))
        except ValueError:  # one of them holds indices, and these are out of range
            return False
    return False
