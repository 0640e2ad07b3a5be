"""Which ops go into which subgraph, and why the others stay behind."""

import math
from collections import defaultdict
from collections.abc import Callable, Container, Sequence

from minigraph.ir.pir import Operation, Value, builtin
from minigraph.kernels.engines import Engine
from minigraph.offload.assembly import Cone
from minigraph.offload.conversion import STRUCTURE, UNPACKING, Conversion
from minigraph.passes.rewriter import LITERALS, parts_of


class Partition:
    """Ops fall into levels, which our kernels and the engine take in turn.

    Each op is on the first level of its side that comes after its operands. So no subgraph is
    on a cycle, and no other cut into whole levels has fewer. Literals and weights are on no
    level of the engine's: each subgraph gets its own copy.
    """

    def __init__(
        self,
        ops: Sequence[Operation],
        conversion: Conversion,
        engine: Engine,
        is_denied: Callable[[Operation], bool],
        min_size: int,
        cuts: Container[Operation],
    ) -> None:
        self._wires = conversion.wires
        self.reasons = dict(conversion.declined)
        levels: dict[Operation, int] = {}
        for op in ops:
            if op not in self.reasons and (why := self._objection(op, engine, is_denied)):
                self.reasons[op] = why
            stays_behind = op in self.reasons or op.definition in STRUCTURE or op.name() in LITERALS
            sources = [v for operand in op.reads() for v in parts_of(operand)]
            level = max((levels[value.producer] for value in sources), default=0)
            levels[op] = level + (level % 2 == stays_behind)

        by_level = defaultdict(list)
        for op in (op for op in ops if levels[op] % 2):
            by_level[levels[op]].append(op)
        self.groups: list[list[Operation]] = []
        for _, group in sorted(by_level.items()):
            if (size := sum(op.definition not in UNPACKING for op in group)) >= min_size:
                self.groups += _cut(group, cuts)
            else:
                why = f"its subgraph has {size} op(s), and min_subgraph_size is {min_size}"
                self.reasons |= dict.fromkeys(group, why)

        def rank(op: Operation) -> float:
            if op.definition is builtin.combine:  # just in time for the users that stay
                users = [user.outermost() for user in op.result(0).all_used_ops()]
                return min(
                    levels[user] for user in [u for u in users if u in self.reasons] or users
                )
            return math.inf if op.definition is builtin.set_parameter else levels[op]

        self.order = sorted(ops, key=rank)

    def is_copied(self, value: Value) -> bool:
        op = value.producer
        return op not in self.reasons and (op.name() in LITERALS or value.is_stored)

    def _objection(
        self, op: Operation, engine: Engine, is_denied: Callable[[Operation], bool]
    ) -> str | None:
        if op.definition in UNPACKING:
            return self.reasons.get(op.inputs()["vector"].producer)
        if op.definition in STRUCTURE:
            return None
        if is_denied(op):
            return "it is on the deny list"
        if op.name() in LITERALS:
            return None
        results = [v for v in op.values if v in self._wires]
        unpacking = [user for v in op.values if v.is_vector for user in v.all_used_ops()]
        results += [part for user in unpacking for part in user.values]
        inside = {op, *unpacking}
        cone = Cone(
            results, self._wires, lambda v: v.producer in inside or v.producer.name() in LITERALS
        )
        why = engine.objection(cone.as_model())
        return why and f"{engine.name} declines it: {why}"


def _cut(group: list[Operation], cuts: Container[Operation]) -> list[list[Operation]]:
    """A list stays with the op that unpacks it."""
    parts: list[list[Operation]] = [[]]
    is_due = False
    for op in group:
        if is_due and op.definition not in UNPACKING:
            parts.append([])
            is_due = False
        parts[-1].append(op)
        is_due |= op in cuts
    return parts
