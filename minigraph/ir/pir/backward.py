"""The backward graph of a PIR block."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from types import SimpleNamespace

from minigraph.ir.common.building import GradientRule
from minigraph.ir.common.operand import Operand, operands_in
from minigraph.ir.pir import builtin
from minigraph.ir.pir.builder import Builder
from minigraph.ir.pir.copying import copy_op
from minigraph.ir.pir.graph import Block, Operation, Value

Parts = list[Value | None]
"""A vector's gradient, with None for each part that no gradient has reached."""


class Backward:
    def __init__(self, block: Block, inputs: Sequence[Value], frozen: Collection[Operand]) -> None:
        self.block, self.frozen = block, frozen
        self.build = Builder(block)
        self.wanted = {v for value in inputs if not value.stop_gradient for v in value.versions}
        self.active: set[Value] = set()
        """Values whose gradient is wanted, and values made from those."""
        self.tape: list[Operation] = []
        self.contributions: dict[Value, list[Value | Parts]] = defaultdict(list)
        self.totals: dict[Value, Value | Parts] = {}

        for op in block.operations:
            from_active = op.definition.passes_gradients and not self.active.isdisjoint(
                op.differentiable_operands(op.inputs())
            )
            if from_active:
                self.tape.append(op)
            for value in op.values:
                blocked = value.stops or value.versions[0] in frozen
                carries = not blocked and (value.is_vector or value.symbol.dtype.is_inexact)
                if carries and (from_active or value in self.wanted):
                    self.active.add(value)

    def run(self, targets: Sequence[tuple[Value, Value | None]]) -> None:
        for handle, seed in targets:
            target = handle.versions[-1]
            if target in self.active and seed is None:
                self.contributions[target].append(self.build("pd_op.full_like", target, 1.0))
            elif target in self.active and seed is not None:
                self.contributions[target].append(self.build("pd_op.assign", seed.versions[-1]))
        for op in reversed(self.tape):
            if not self.contributions.keys().isdisjoint(op.values):
                self._differentiate(op)

    def gradient_of(self, value: Value) -> Value | None:
        """The gradient of the first version that has one."""
        reached = [version for version in value.versions if version in self.contributions]
        if not reached or value not in self.wanted:
            return None
        gradient = self._total(reached[0])
        assert isinstance(gradient, Value)
        if (plain := f"{value.name}@GRAD") not in self.block.program.names:
            self.block.program.rename(gradient, plain)
        return gradient

    def _differentiate(self, op: Operation) -> None:
        rule = op.definition.require_gradient()
        totals = [self._total(value) for value in op.values]
        self.build = Builder(self.block, op.origin.backward())
        inputs = op.inputs()
        fields = inputs | op.attributes | self._results(op, totals)
        if op.regions:
            self._through_regions(op, rule, fields)
            return
        gradients = rule(self.build, SimpleNamespace(**fields))

        for name in op.definition.signature.differentiable:
            given = gradients.get(name)
            parts = given if op.definition is builtin.combine else [given]
            for operand, part in zip(operands_in(inputs[name], Value), parts or (), strict=False):
                if operand in self.active and part is not None:
                    self.contributions[operand].append(part)

    def _through_regions(
        self, op: Operation, rule: GradientRule, fields: dict[str, object]
    ) -> None:
        """A loop's initial values get their gradients last and in reverse, as in the legacy IR."""
        captured = op.captured()
        fields |= {"captured": captured, "is_wanted": [value in self.active for value in captured]}
        for name, region in op.attributes.items():
            if isinstance(region, Block):
                fields[name] = _Replay(region, captured, self.frozen)
        gradients = rule(self.build, SimpleNamespace(**fields))
        initial = zip(
            operands_in(fields.get("inputs"), Value), gradients.get("inputs", ()), strict=True
        )
        for value, part in [
            *zip(captured, gradients["captured"], strict=True),
            *reversed([*initial]),
        ]:
            if value in self.active and part is not None:
                self.contributions[value].append(part)

    def _results(self, op: Operation, totals: list[Value | Parts | None]) -> dict[str, object]:
        """The op's results and their gradients, as a gradient rule sees them."""
        if op.definition is builtin.split:
            return {"out_grad": totals}
        if op.definition is builtin.combine:
            return {"out_grad": totals[0]}
        if op.definition.is_variadic:
            return {"out_grad": list(map(self._or_zeros, op.values, totals))}
        fields: dict[str, object] = {}
        for name, value, total in zip(op.definition.outputs, op.values, totals, strict=True):
            fields[name] = value
            fields[f"{name}_grad"] = self._or_zeros(value, total)
        return fields

    def _or_zeros(self, value: Value, total: Value | Parts | None) -> object:
        if value.is_vector:
            parts = self.block.append(builtin.split, [value], {}, self.build.origin).values
            totals = total if isinstance(total, list) else [None] * len(parts)
            return list(map(self._or_zeros, parts, totals))
        if total is None and value.dtype.is_inexact:
            return self.build("pd_op.full_like", value, 0.0)
        return total

    def _total(self, value: Value) -> Value | Parts | None:
        if value not in self.totals and value in self.contributions:
            parts = self.contributions[value]
            if value.is_vector:
                self.totals[value] = [self._sum(column) for column in zip(*parts, strict=True)]
            elif (total := self._sum(parts)) is not None:
                self.totals[value] = self._named(total, value)
        return self.totals.get(value)

    def _sum(self, parts: Sequence[Value | Parts | None]) -> Value | None:
        present = [part for part in parts if isinstance(part, Value)]
        return self.build("pd_op.add_n", present) if len(present) > 1 else next(iter(present), None)

    def _named(self, gradient: Value, value: Value) -> Value:
        if "@GRAD" in gradient.name:  # a rule passed on another value's gradient unchanged
            gradient = self.build("pd_op.assign", gradient)
        head = value.versions[0]
        name = f"{head.name}@GRAD" + ("" if value is head else "@REWRITTEN")
        self.block.program.rename_uniquely(gradient, name)
        return gradient


class _Replay:
    """A region as its op's gradient rule sees it: a function of its arguments and captures."""

    def __init__(self, region: Block, captured: list[Value], frozen: Collection[Operand]) -> None:
        self._region, self._inputs, self._frozen = region, [*region.arguments, *captured], frozen

    def run(self, build: Builder, *inputs: Value) -> list[Value]:
        copies = dict(zip(self._inputs, inputs, strict=True))

        def add(op: Operation, block: Block) -> None:
            twins = copy_op(op, block, copies, add, op.origin.backward())
            for value, twin in zip(op.values, twins, strict=True):
                copies[value], twin.stops = twin, value.stops or value in self._frozen or None

        for op in self._region.operations[:-1]:
            add(op, build.block)
        return [copies[value] for value in self._region.yielded]

    def pullback(
        self,
        build: Builder,
        inputs: Sequence[Value],
        wanted: Sequence[bool],
        seeds: Sequence[Value | None],
    ) -> list[Value | None]:
        own = {n: build("pd_op.assign", x) for n, x in enumerate(inputs) if wanted[n]}
        for value in own.values():
            value.stops = False
        results = self.run(build, *(own.get(n, x) for n, x in enumerate(inputs)))
        backward = Backward(build.block, list(own.values()), ())
        backward.run([pair for pair in zip(results, seeds, strict=True) if pair[1] is not None])
        return [backward.gradient_of(own[n]) if n in own else None for n in range(len(inputs))]
