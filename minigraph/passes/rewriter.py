"""The interface through which a pass reads and changes a program."""

from collections import ChainMap
from collections.abc import Callable, Hashable, Iterator, Mapping, MutableMapping, Sequence

from minigraph.core import dtypes
from minigraph.core.types import HostArray, TensorType
from minigraph.ir import pir
from minigraph.ir.common.operand import map_operands
from minigraph.ir.pir import Operation, Value, builtin
from minigraph.ir.pir.graph import Use
from minigraph.kernels.devices import HOST, to_host
from minigraph.runtime.plan import Plan
from minigraph.runtime.trace import Trace
from minigraph.tracing import Array, Symbol

Pattern = Callable[[Operation, "Rewriter"], None]
"""Looks at an op, and may replace or erase it. It builds nothing until every `require` is met."""

LITERALS = ("pd_op.full", "pd_op.full_int_array", "pd_op.assign_value")
_VIEWS = ("pd_op.reshape", "pd_op.unsqueeze", "pd_op.squeeze", "pd_op.flatten", "pd_op.assign")


class NearMiss(Exception):
    """The ops have the pattern's form, but must stay as they are."""


def require(condition: object, reason: str) -> None:
    """A pattern's guard. `reason` says why nothing is done if it fails."""
    if not condition:
        raise NearMiss(reason)


class Rewriter:
    def __init__(
        self, program: pir.Program, outputs: Sequence[Value], weights: MutableMapping[str, Array]
    ) -> None:
        self.program, self.weights = program, weights
        self.build = pir.Builder(program.global_block())
        """Appends ops just before the one that the pattern is looking at."""
        self.memo: ChainMap[Hashable, Operation] = ChainMap()
        """Ops that a pattern remembers during one sweep. Entries made in a region end with it."""
        self.helpers: set[Operation] = set()
        """Ops that only the translation of a legacy op added. A sweep without roots skips them."""
        self._outputs = set(outputs)
        self._successors: dict[Value, Value] = {}
        self._erased: set[Operation] = set()
        self._first_new = 0
        trace = program.trace()
        self._updated = {n for n, new in trace.updates.items() if new is not trace.state.get(n)}
        for op in program.global_block().ops:  # at inference a batch norm stores what it has read
            is_store = op.definition is builtin.set_parameter
            if is_store and op.attributes["parameter_name"] not in self._updated:
                self.erase(op)

    def sweep(
        self, pattern: Pattern, roots: Sequence[str]
    ) -> Iterator[tuple[Operation, str | None]]:
        """Try `pattern` on each op in order. Yields each match, and each near miss with why."""
        self.memo = ChainMap()
        yield from self._sweep(self.program.global_block(), pattern, roots)
        for block in self.program.blocks:
            block.operations = [op for op in block.operations if op not in self._erased]
        self.program.changed()

    def _sweep(
        self, block: pir.Block, pattern: Pattern, roots: Sequence[str]
    ) -> Iterator[tuple[Operation, str | None]]:
        pending, block.operations = block.operations, []
        for op in pending:
            for region in () if op in self._erased else op.regions:
                self.memo = self.memo.new_child()
                yield from self._sweep(region, pattern, roots)
                self.memo = self.memo.parents
            is_root = op.name() in roots if roots else op not in self.helpers
            if is_root and op not in self._erased and op.definition is not builtin.yield_:
                self.build, self._first_new = pir.Builder(block, op.origin), len(block.operations)
                try:
                    require(not op.origin.annotations, "its quantisation annotations would go")
                    pattern(op, self)
                except NearMiss as reason:
                    yield op, str(reason)
                if op in self._erased:
                    yield op, None
            block.operations.append(op)

    # What a pattern may ask.

    def is_used(self, value: Value) -> bool:
        return bool(value.uses) or self.is_fetched(value)

    def is_fetched(self, value: Value) -> bool:
        return value in self._outputs

    def has_one_use(self, value: Value) -> bool:
        """In its own block, so that fusing moves no work into a loop."""
        users = value.all_used_ops()
        return [user.block for user in users] == [value.block] and not self.is_fetched(value)

    def is_weight(self, value: Value) -> bool:
        """Whether it is a parameter that has a value, and that the program does not update."""
        is_parameter = value.producer.definition is builtin.parameter
        return is_parameter and value.name in self.weights and value.name not in self._updated

    def constant(self, value: Value) -> HostArray | None:
        """The elements of a weight or a literal, or of a view of one."""
        source = value
        while source.producer.name() in _VIEWS:
            source = source.producer.inputs()["x"]
        if min(value.type.shape, default=0) < 0:
            return None
        if self.is_weight(source):
            return to_host(self.weights[source.name]).reshape(value.type.shape)
        if source.producer.name() in LITERALS:
            return self.evaluate(source.producer, {})[0].reshape(value.type.shape)
        return None

    def require_constant(self, value: Value, reason: str) -> HostArray:
        if (array := self.constant(value)) is None:
            raise NearMiss(reason)
        return array

    def evaluate(self, op: Operation, arrays: Mapping[Value, HostArray]) -> list[HostArray]:
        """The results of `op`, given an array for each operand, or for each part of one."""
        tensors = {value: Symbol(value.type, value.symbol.known) for value in arrays}

        def tensor(value: Value) -> Symbol | list[Symbol]:
            return (
                [tensors[part] for part in parts_of(value)] if value.is_vector else tensors[value]
            )

        trace = Trace()
        results = trace.apply(op, map_operands(tensor, op.inputs()) | op.attributes)
        outputs = Plan(trace, results, HOST).run({tensors[v]: a for v, a in arrays.items()})
        return list(map(to_host, outputs))

    def latest(self, value: Value) -> Value | None:
        """`value` or its replacement, or None if it has been erased."""
        while value in self._successors:
            value = self._successors[value]
        return None if value.producer in self._erased else value

    # What it may do.

    def reorder(self, ops: Sequence[Operation]) -> None:
        """Between sweeps. Each op must still come after its operands."""
        self.program.global_block().operations = list(ops)
        self.program.changed()

    def new_weight(self, stem: str, array: HostArray) -> Value:
        """Under a new name, since an old weight may have other users, here or in other programs."""
        while (name := self.program.names.fresh(stem)) in self.weights:
            pass
        self.weights[name] = array.copy()
        type = TensorType(dtypes.as_dtype(array.dtype), array.shape)
        return self.program.declare(name, type, "parameter")

    def replace(self, op: Operation, replacements: Mapping[Value, Value]) -> None:
        """Give the users of `op`'s results these values, and erase it and what only it needs."""
        built = set(self.build.block.operations[self._first_new :])
        for old, new in replacements.items():
            if not old.is_vector and old.type != new.type:
                raise TypeError(f"a {new.type} cannot replace the {old.type} of {op.name()}")
            is_fresh = new.producer in built and not new.is_stored and not self.is_fetched(new)
            if self.is_fetched(old) and not is_fresh:  # an output needs a name of its own
                new, is_fresh = self.build("pd_op.assign", new), True
            if is_fresh:
                label, new.stops = old.label, old.stops
                self.program.rename(old, None)
                self.program.rename(new, label)
            if self.is_fetched(old):
                self._outputs ^= {old, new}
            for user, position in old.uses:
                user.operands = (*user.operands[:position], new, *user.operands[position + 1 :])
            new.uses += old.uses
            old.uses, self._successors[old] = [], new
        self.erase(op)

    def erase(self, op: Operation) -> None:
        if any(map(self.is_used, op.values)):
            raise ValueError(f"{op.name()} cannot be erased, since its results are still used")
        pending = [op]
        while pending:
            if (dead := pending.pop()) in self._erased:
                continue
            self._erased.add(dead)
            pending += [inner for region in dead.regions for inner in region.operations]
            for value in dead.values:
                self.program.rename(value, None)
            for position, operand in enumerate(dead.operands):
                if operand is not None:
                    operand.uses.remove(Use(dead, position))
                    if self.is_dead(operand.producer):
                        pending.append(operand.producer)

    def is_dead(self, op: Operation) -> bool:
        """An input stays, as part of the interface."""
        has_effect = op.definition in (builtin.data, builtin.set_parameter, builtin.block_arguments)
        return not has_effect and not any(map(self.is_used, op.values))


def parts_of(value: Value | None) -> list[Value]:
    """The tensors that an operand is, or combines."""
    if value is not None and value.producer.definition is builtin.combine:
        return value.producer.reads()
    return [] if value is None else [value]
