"""A legacy program's ops, without the unread ones and the copies that a .pdmodel has no need of.

A program for saving writes each variable once, and copies whatever a loop or an array's write is
to change. Paddle's own files change a variable in place, and its clients look for that pattern.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from minigraph.core.array_types import is_array
from minigraph.ir import legacy
from minigraph.ir.legacy import Variable


@dataclass
class Step:
    op: legacy.Operator
    body: "list[Step] | None"

    def walk(self) -> Iterator[legacy.Operator]:
        yield self.op
        for step in self.body or ():
            yield from step.walk()


class Tidied:
    def __init__(self, block: legacy.Block, outputs: Collection[Variable]) -> None:
        self._outputs = set(outputs)
        self._merged: dict[Variable, Variable] = {}
        self.steps = self._coalesced(_swept(block, set(outputs)), block)

    def home(self, variable: Variable) -> Variable:
        """The variable that holds it in the file."""
        while variable in self._merged:
            variable = self._merged[variable]
        return variable

    def touched(self, step: Step) -> list[Variable]:
        """What it reads or writes, itself or in its sub-block."""
        return list(dict.fromkeys(self.home(v) for op in step.walk() for v in _touched(op)))

    def _coalesced(self, steps: list[Step], block: legacy.Block) -> list[Step]:
        for step in steps:
            if step.body is not None and step.op.sub_block:
                step.body = self._coalesced(step.body, step.op.sub_block)
        uses: dict[Variable, list[int]] = defaultdict(list)
        for position, step in enumerate(steps):
            for variable in self.touched(step):
                uses[variable].append(position)

        kept = dict(enumerate(steps))
        for position, step in enumerate(steps):
            if step.op.type != "assign":
                continue
            source, target = self._ends(step.op)
            first = steps[start := uses[source][0]].op
            if (
                source.block is block
                and uses[source][-1] == position
                and self._may_merge(source, target, first)
                and not any(start < other < position for other in uses[target])
            ):
                self._merged[source] = target
                uses[target] = sorted(uses[target] + uses.pop(source))
                del kept[position]
        return [step for step in kept.values() if not self._is_idle(step.op)]

    def _ends(self, copy: legacy.Operator) -> tuple[Variable, Variable]:
        return self.home(copy.args["X"]), self.home(copy.writes[0].variable)

    def _may_merge(self, source: Variable, target: Variable, first: legacy.Operator) -> bool:
        """Whether `first`, which makes `source`, can make `target` instead."""
        if source.is_data or source.is_stored or target.is_stored:
            return False
        if source is target or {source, target} & self._outputs:
            return False
        # The copy of a new array stays too: Paddle 2's Executor keeps an array from run to run.
        if first.type != "assign":
            return False
        return is_array(source.dtype) or self._ends(first)[0] is not target

    def _is_idle(self, op: legacy.Operator) -> bool:
        return op.type == "create_array" or (op.type == "assign" and len({*self._ends(op)}) == 1)


def _touched(op: legacy.Operator) -> Iterable[Variable]:
    """An op with a sub-block still lists what only the swept ops in that block read."""
    reads = op.reads()[:1] if op.sub_block else op.reads()
    return [*reads, *(write.variable for write in op.writes)]


def _swept(block: legacy.Block, needed: set[Variable]) -> list[Step]:
    """Adds what its ops read to `needed`. A random op stays, since later ones count it."""
    steps = []
    for op in reversed(block.operators):
        written = [write.variable for write in op.writes]
        if needed.isdisjoint(written) and op.origin.stream is None:
            continue
        needed.update(_touched(op))
        steps.append(Step(op, _swept(op.sub_block, needed) if op.sub_block else None))
    return steps[::-1]
