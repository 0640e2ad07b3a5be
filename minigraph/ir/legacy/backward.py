"""The backward graph of a legacy block.

A variable may be written many times, so gradients belong to its versions. A gradient op that
needs a version which is later overwritten reads a copy, saved just after that version was made.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence

from minigraph.ir.common.operand import Operand, all_operands, map_operands, operands_in
from minigraph.ir.legacy.builder import Builder
from minigraph.ir.legacy.definition import LegacyOp
from minigraph.ir.legacy.graph import Block, Operator, Variable, Write
from minigraph.ir.legacy.replaying import rebuild, replay
from minigraph.tracing import Symbol


class Version:
    """What a variable holds from one write until the next."""

    __slots__ = ("contributions", "gradient", "is_active", "saved", "symbol", "variable", "writer")

    def __init__(self, variable: Variable, symbol: Symbol, writer: Operator | None) -> None:
        self.variable = variable
        self.symbol = symbol
        self.writer = writer
        self.is_active = False
        """Whether a gradient is wanted for it, or for something that it was made from."""
        self.contributions: list[Variable] = []
        self.gradient: Variable | None = None
        self.saved: Variable | None = None


class Backward:
    def __init__(
        self, block: Block, inputs: Sequence[Variable], frozen: Collection[Operand]
    ) -> None:
        self.block = block
        self.build = Builder(block)
        self.wanted = {variable for variable in inputs if not variable.stop_gradient}
        self.frozen = frozen
        self.history: dict[Variable, list[Version]] = defaultdict(list)
        self.saves: dict[Operator, Operator | None] = {}
        """Each op that saves a version, and the op that wrote that version."""
        self.tape: list[tuple[Operator, dict[Variable, Version], list[Version]]] = []

        if block.parent is None:
            given = {v: Symbol(v.declared) for v in block.inputs() if v.declared}
        else:
            given = {
                v: v.symbol for op in block.operators for v in op.reads() if v.block is not block
            }
        for variable, symbol in given.items():
            self._new_version(variable, symbol, None, False)
        for op in block.operators:
            read = {variable: self.history[variable][-1] for variable in op.reads()}
            sources = all_operands(op.args, op.definition.signature.differentiable, Variable)
            active = op.definition.passes_gradients and any(read[v].is_active for v in sources)
            written = [self._new_version(w.variable, w.symbol, op, active) for w in op.writes]
            if active:
                self.tape.append((op, read, written))

    def run(self, targets: Sequence[tuple[Variable, Variable | None]]) -> None:
        for target, seed in targets:
            version = self.history[target][-1]
            if version.is_active and seed is None:
                version.contributions.append(self.build("fill_any_like", target, value=1.0))
            elif version.is_active:
                version.contributions.append(self.build("assign", seed))
        for op, read, written in reversed(self.tape):
            if any(version.contributions for version in written):
                self._differentiate(op, read, written)

    def gradient_of(self, variable: Variable) -> Variable | None:
        """The gradient of the first version that has one."""
        reached = [version for version in self.history[variable] if version.contributions]
        if not reached or variable not in self.wanted:
            return None
        gradient = self._total(reached[0])
        assert gradient is not None
        if not self.block.has_var(plain := f"{variable.name}@GRAD"):
            self.block.program.rename(gradient, plain)
        return gradient

    def finish(self) -> None:
        """Move each save to just after the write that it copies, and drop ops with no result."""
        after = defaultdict(list)
        for save, writer in self.saves.items():
            after[writer].append(save)
        operators = after[None]
        for op in self.block.operators:
            if op not in self.saves and (op.writes or op.sub_block or op.origin.role == "forward"):
                operators += [op, *after.get(op, ())]
        self.block.set_operators(operators)

    def _new_version(
        self, variable: Variable, symbol: Symbol, writer: Operator | None, from_active: bool
    ) -> Version:
        version = Version(variable, symbol, writer)
        blocked = variable.stops or variable in self.frozen or not symbol.dtype.is_inexact
        version.is_active = not blocked and (from_active or variable in self.wanted)
        self.history[variable].append(version)
        return version

    def _differentiate(
        self, op: Operator, read: dict[Variable, Version], written: list[Version]
    ) -> None:
        rule = op.definition.require_gradient()
        for version in written:
            self._total(version)
        first_new = len(self.block.operators)
        self.build = Builder(self.block, op.origin.backward())
        gradients = rule(self.build, _Lazy(lambda name: self._field(op, read, written, name)))
        new_ops = [op for op in self.block.operators[first_new:] if op not in self.saves]
        unclaimed = {write.variable: maker for maker in new_ops for write in maker.writes}

        for slot in op.definition.signature.differentiable:
            given = gradients.get(slot)
            parts = given if isinstance(given, list) else [given]
            for variable, gradient in zip(
                operands_in(op.args[slot], Variable), parts, strict=False
            ):
                if gradient is not None and read[variable].is_active:
                    # A contribution is renamed, so it must be a variable of its own.
                    part = (
                        gradient
                        if unclaimed.pop(gradient, None)
                        else self.build("assign", gradient)
                    )
                    self.block.program.rename_uniquely(part, f"{variable.name}@GRAD@RENAME")
                    read[variable].contributions.append(part)

        needed = {v for reader in new_ops for v in reader.reads()} if unclaimed else ()
        for variable, maker in unclaimed.items():
            if variable not in needed and not maker.sub_block:
                self.block.remove_write(maker, variable)

    def _field(
        self, op: Operator, read: dict[Variable, Version], written: list[Version], name: str
    ) -> object:
        """One of a forward op's slots or attributes, or an output slot's gradient."""
        if op.sub_block and name == "sub_block":
            return _Replay(op.sub_block, self.frozen)
        if op.sub_block and name == "is_wanted":
            return [read[variable].is_active for variable in op.sub_block.reads]
        if isinstance(arg := op.args.get(name), Variable):
            return self._holding(read[arg])
        if name in op.args:
            return map_operands(lambda v: self._holding(read[v]), {name: op.args[name]})[name]
        slot = name.removesuffix(LegacyOp.grad_suffix)
        found = [
            (w, version) for w, version in zip(op.writes, written, strict=True) if w.slot == slot
        ]
        if not found:
            raise ValueError(f"the gradient of {op.type} needs its output {slot}, which it lacks")
        variables = [self._holding(v) if name == slot else self._or_zeros(v) for _, v in found]
        return variables[0] if found[0][0].position is None else variables

    def _total(self, version: Version) -> Variable | None:
        if version.gradient is None and version.contributions:
            parts = version.contributions
            version.gradient = parts[0] if len(parts) == 1 else self.build("sum", parts)
            is_first = version is self.history[version.variable][0]
            name = f"{version.variable.name}@GRAD" + ("" if is_first else "@REWRITTEN")
            self.block.program.rename_uniquely(version.gradient, name)
        return version.gradient

    def _or_zeros(self, version: Version) -> Variable:
        if version.gradient is not None:
            return version.gradient
        zeros: Variable = self.build("fill_any_like", self._holding(version), value=0.0)
        return zeros

    def _holding(self, version: Version) -> Variable:
        """A variable that still holds `version` when the backward ops run."""
        if version is self.history[version.variable][-1]:
            return version.variable
        if version.saved is None:
            block, variable = self.block, version.variable
            version.saved = block.new_variable(block.program.names.fresh(f"{variable.name}@SAVED"))
            save = block.start_op(LegacyOp.named("assign"), {"X": variable}, self.build.origin)
            block.add_write(save, Write("Out", None, version.saved, version.symbol))
            self.saves[save] = version.writer
        return version.saved


class _Replay:
    """A sub-block as its op's gradient rule sees it: a function of what it reads."""

    def __init__(self, block: Block, frozen: Collection[Operand]) -> None:
        self._block, self._frozen, self.carried = block, frozen, block.carried

    def run(self, build: Builder, *inputs: Variable) -> list[Variable]:
        return replay(self._block, build.block, inputs, self._copy)

    def _copy(
        self, op: Operator, block: Block, held: dict[Variable, Variable]
    ) -> Iterator[tuple[Variable, Variable]]:
        build = Builder(block, op.origin.backward())
        results = rebuild(op, build, map_operands(held.__getitem__, op.args), self._copy)
        for variable, twin in op.written(results):
            twin.stops = variable.stops or variable in self._frozen or None
            yield variable, twin

    def pullback(
        self,
        build: Builder,
        inputs: Sequence[Variable],
        wanted: Sequence[bool],
        seeds: Sequence[Variable | None],
    ) -> list[Variable | None]:
        own = {n: build("assign", x) for n, x in enumerate(inputs) if wanted[n]}
        for variable in own.values():
            variable.stops = False
        results = self.run(build, *(own.get(n, x) for n, x in enumerate(inputs)))
        backward = Backward(build.block, list(own.values()), ())
        backward.run([pair for pair in zip(results, seeds, strict=True) if pair[1] is not None])
        gradients = [backward.gradient_of(own[n]) if n in own else None for n in range(len(inputs))]
        backward.finish()
        return gradients


class _Lazy:
    """Fields made on demand, so that only what a gradient rule reads gets saved."""

    def __init__(self, field: Callable[[str], object]) -> None:
        self._field = field

    def __getattr__(self, name: str) -> object:
        return self._field(name)
