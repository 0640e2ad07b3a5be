"""Valid arguments for each op, from which its probes vary. No test has a say in them.

An op needs an entry only if it refuses 2x3 tensors with its defaults, or has modes that no flag
selects. Dimensions that must agree have one size, and others differ, so each can be made empty.
Each module here has a family's `SEEDS`, whose keys are op names with spaces between.
"""

import importlib
import pkgutil
from collections.abc import Callable

from minigraph.ir.common import kinds
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.signature import REQUIRED
from minigraph.ir.legacy import LegacyOp
from minigraph.static.nn import while_loop
from tools.mutants.seeds.data import MATRIX, MOST_RESULTS, Arguments, Data, of

_FAMILIES = [
    importlib.import_module(f"{__name__}.{each.name}")
    for each in pkgutil.iter_modules(__path__)
    if each.name != "data"
]
SEEDS: dict[str, list[Arguments]] = {
    op: seeds for family in _FAMILIES for ops, seeds in family.SEEDS.items() for op in ops.split()
}


def _loop(Condition: Operand, X: Operand) -> list[Operand]:
    _, result = while_loop(lambda i, _: i < 2, lambda i, x: [i + 1, x * x], [Condition, X])
    block = result.program.global_block()
    [flag] = next(op for op in block.ops if op.type == "while").input("Condition")
    return [result, block.var(flag)]


BUILT_BY: dict[str, Callable[..., list[Operand]]] = {"while": _loop}
"""For an op with a region, what builds it from its seed."""


def seeds_of(op: LegacyOp) -> list[Arguments]:
    """A tensor that is required, and that an entry does not give, is 2x3."""
    plain: dict[kinds.Kind, object] = {
        kinds.tensor: MATRIX,
        kinds.predicate: Data((2, 3), "bool"),
        kinds.tensors: [MATRIX] * MOST_RESULTS,
    }
    required = [p for p in op.signature.parameters.values() if p.default is REQUIRED]
    given = {p.name: plain[p.kind] for p in required if p.kind in plain}
    # With a lower rank and an axis, Y is aligned before it is broadcast.
    is_aligned = list(op.signature.parameters) == ["X", "Y", "axis"]
    others: list[Arguments] = [{}, {"Y": of(2), "axis": 0}] if is_aligned else [{}]
    return [given | seed for seed in SEEDS.get(op.name, others)]
