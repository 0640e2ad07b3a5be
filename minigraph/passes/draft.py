"""A copy in PIR of a program of either IR, while it is rewritten."""

from collections import ChainMap
from collections.abc import Iterator, Mapping, MutableMapping, Sequence

from minigraph.core.types import HostArray
from minigraph.ir import legacy, pir
from minigraph.ir.common.operand import Operand, map_operands, operands_in
from minigraph.ir.common.program import BaseProgram
from minigraph.ir.pir.graph import as_value
from minigraph.ir.rules import ShapeOf
from minigraph.ir.translate.result import Expansion
from minigraph.ir.translate.to_legacy import to_legacy
from minigraph.ir.translate.to_pir import expand
from minigraph.passes.rewriter import Rewriter
from minigraph.tracing import Array


class Draft:
    def __init__(
        self, source: BaseProgram, fetches: Sequence[Operand], weights: MutableMapping[str, Array]
    ) -> None:
        self._source, self._fetches, self._weights = source, fetches, weights
        self._added: dict[str, HostArray] = {}
        self._expansions: list[Expansion] = []
        values: dict[Operand, pir.Value]
        if isinstance(source, pir.Program):
            program = source.clone()
            values = {v: program.resolve(v) for op in source.global_block().ops for v in op.values}
        else:
            assert isinstance(source, legacy.Program)
            (program, by_variable), self._expansions = expand(source)
            values = dict(by_variable.items())
        self.values = _without_lineage(program, values)
        for fetch in (fetch for fetch in fetches if fetch not in self.values):
            raise ValueError(f"{fetch!r} holds no tensor that PIR has, so it cannot be an output")
        outputs = [self.values[fetch] for fetch in fetches]
        self.rewriter = Rewriter(program, outputs, ChainMap(self._added, weights))
        self.rewriter.helpers = {op for each in self._expansions for op in each.helpers}

    def finish(
        self, has_changed: bool
    ) -> tuple[BaseProgram, list[Operand], dict[Operand, Operand]]:
        """The program in the source's IR, its fetches, and the map of values."""
        program: BaseProgram = self.rewriter.program
        latest = self.rewriter.latest
        values: dict[Operand, Operand]
        if not has_changed:
            program = self._source.clone()
            values = {old: program.resolve(old) for old in self.values}
        else:
            values = {old: new for old, v in self.values.items() if (new := latest(v)) is not None}
            if not isinstance(self._source, pir.Program):
                program, back = to_legacy(self.rewriter.program, list(self._intact()))
                values = {old: back[as_value(new)] for old, new in values.items() if new in back}
        self._weights.update({n: array for n, array in self._added.items() if n in program.names})
        program.map_values(self._source, values)
        return program, [values[fetch] for fetch in self._fetches], values

    def _intact(self) -> Iterator[Expansion]:
        """The legacy ops that nothing has touched, with what their arguments are now."""
        ops, latest = self.rewriter.program.global_block().ops, self.rewriter.latest
        positions = {op: position for position, op in enumerate(ops)}
        for each in self._expansions:
            members, results = set(each.ops), set(each.results.values())
            if not members or not positions.keys() >= members:
                continue
            if any(isinstance(arg, ShapeOf) for arg in each.args.values()):
                continue
            end = positions[each.ops[-1]]
            reads = [
                latest(value) for arg in each.args.values() for value in operands_in(arg, pir.Value)
            ]
            is_ready = all(v is not None and positions[v.producer] < end for v in reads)
            is_sealed = all(
                user in members or (value in results and positions[user.outermost()] > end)
                for value in (value for op in each.ops for value in op.values)
                for user in value.all_used_ops()
            )
            if is_ready and is_sealed and end == max(map(positions.__getitem__, members)):
                yield each._replace(args=map_operands(latest, each.args))


def _without_lineage(
    program: pir.Program, values: Mapping[Operand, pir.Value]
) -> dict[Operand, pir.Value]:
    """Forgets which values are versions of one tensor. Its name goes to the last of them."""
    every = [value for op in program.global_block().ops for value in op.values]
    last = {v: v if v.is_stored else v.versions[-1] for v in every}
    for value in every:
        value.lineage = None
    for value in every:
        if last[value] is not value and value.label and not value.is_data:
            program.claim(last[value], value.label)
    program.aliases = {}
    return {old: last[new] for old, new in values.items() if not new.is_vector}
