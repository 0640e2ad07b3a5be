"""Appending legacy ops whose results go to new variables."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from minigraph.core import dtypes
from minigraph.core.array_types import all_joined
from minigraph.ir.common.definition import as_returned
from minigraph.ir.common.open_blocks import Fill
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.origin import Origin
from minigraph.ir.common.widening import until_settled, widen_to_fit
from minigraph.ir.legacy.definition import LegacyOp
from minigraph.ir.legacy.graph import Block, Variable, Write, as_variable
from minigraph.tracing import Symbol


class Builder:
    def __init__(self, block: Block, origin: Origin | None = None) -> None:
        self.block = block
        self.origin = origin

    def __call__(self, definition: object, /, *args: Any, **kwargs: Any) -> Any:
        if isinstance(definition, str):
            definition = LegacyOp.named(definition)
        if not isinstance(definition, LegacyOp):
            raise TypeError(f"{definition!r} cannot be part of a legacy program")
        block = self.block
        op = block.start_op(definition, definition.signature.bind(args, kwargs), self.origin)
        names = block.program.names.for_results(definition.name)
        results: list[Variable | list[Variable]] = []
        for slot, result in zip(definition.outputs, op.infer(), strict=True):
            if isinstance(result, list):
                results.append(
                    [block.add_result(op, slot, *item, next(names)) for item in enumerate(result)]
                )
            else:
                results.append(block.add_result(op, slot, None, result, next(names)))
        return as_returned(results)

    def when(self, condition: Variable, kept: Sequence[Variable], fill: Fill) -> list[Variable]:
        """What `fill` returns, if `condition` holds. Otherwise the first results are `kept`."""
        outputs = [self("assign", variable) for variable in kept]
        with self._sub_block(outputs) as inner:
            results = fill(inner)
            for _ in results[len(kept) :]:
                outputs.append(self.block.new_variable(self.block.program.names.fresh("branch")))
                outputs[-1].role = self.block.program.origins.for_op(False, self.origin).role
                inner.block.before[outputs[-1]] = None
            inner._write_all(outputs, results)
        self.block.append_control_flow("conditional_block", condition, inner.block, self.origin)
        return outputs

    def cond(self, condition: Operand, then: Fill, otherwise: Fill) -> list[Variable]:
        if_true = self.when(as_variable(condition), (), then)
        if_false = self.when(self("logical_not", condition), (), otherwise)
        all_joined([v.type for v in if_true], [v.type for v in if_false], is_loop=False)
        mask = self("cast", condition, dtypes.bool_, dtypes.int32)
        return [self("select_input", pair, mask) for pair in zip(if_false, if_true, strict=True)]

    def loop(
        self,
        condition: Operand,
        initial: Sequence[Operand],
        body: Fill,
        rewinds: bool = False,
    ) -> list[Variable]:
        """`body` returns the next condition, and then the next values."""
        types = [variable.type for variable in initial]

        def attempt() -> list[Variable]:
            *carried, flag = [self("assign", variable) for variable in (*initial, condition)]
            with self._sub_block([*carried, flag]) as inner:
                for variable, type in zip(carried, types, strict=True):
                    variable.symbol, variable.producer = Symbol(type), None
                next_flag, *results = body(inner, *carried)
                widen_to_fit(types, results)
                inner._write_all([*carried, flag], [*results, next_flag])
            self.block.append_control_flow("while", flag, inner.block, self.origin, rewinds=rewinds)
            return [self("assign", variable) for variable in carried]

        return until_settled(attempt)

    def while_over(
        self,
        condition: Variable,
        inputs: Sequence[Variable],
        carried: int,
        run: Fill,
        rewinds: bool = False,
    ) -> list[Variable]:
        """`loop` with the slots of a `while` op: `run` takes its X, and returns its Out."""

        def body(inner: Builder, *own: Variable) -> list[Operand]:
            *results, flag = run(inner, *own, *inputs[carried - 1 :])
            return [flag, *results]

        results = self.loop(condition, inputs[: carried - 1], body, rewinds)
        return [*results, self("fill_any_like", condition, value=0.0)]

    @contextmanager
    def _sub_block(self, written: Sequence[Variable]) -> Iterator["Builder"]:
        block = Block(self.block.program, self.block)
        block.before = {variable: variable.symbol for variable in written}
        with block.program.open_blocks.inside(block):
            yield Builder(block, self.origin)

    def _write_all(self, targets: Sequence[Variable], sources: Sequence[Operand]) -> None:
        """A parallel copy. It goes in reverse, so that the gradients add up first to last."""
        changing = set(targets)
        pairs = list(zip(targets, sources, strict=True))[::-1]
        for target, source in [(t, self("assign", s) if s in changing else s) for t, s in pairs]:
            op = self.block.start_op(LegacyOp.named("assign"), {"X": source}, self.origin)
            self.block.add_write(op, Write("Out", None, target, source.symbol))
