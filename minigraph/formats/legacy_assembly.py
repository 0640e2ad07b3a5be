"""Assembling a legacy program."""

from collections.abc import Collection
from types import SimpleNamespace

from minigraph.core.array_types import innermost, is_array, joined
from minigraph.core.types import TensorType
from minigraph.formats.assembly import Assembler
from minigraph.formats.dummies import dummies_at
from minigraph.formats.listing import Entry, FileValue, Key, Listing, Reference
from minigraph.formats.rewriting import Rewriter
from minigraph.ir import legacy
from minigraph.ir.common import history
from minigraph.ir.common.definition import as_tuple
from minigraph.ir.common.operand import operands_in
from minigraph.ir.common.origin import Origin
from minigraph.ir.common.program import Source
from minigraph.ir.common.releases import Cause
from minigraph.ir.common.substitutes import Substitute
from minigraph.ir.legacy.definition import slot_label
from minigraph.ir.legacy.graph import Variable, as_variable


class LegacyAssembler(Assembler[legacy.LegacyOp, Variable]):
    """Each write goes to a new variable, and the last of a name's variables keeps the name."""

    program: legacy.Program

    def __init__(self, listing: Listing, as_saved: Collection[Cause] = ()) -> None:
        super().__init__(listing, as_saved)
        self.program = legacy.Program()
        self.weights_read: set[Key] = set()
        self._dummies = dummies_at(listing.entries)

    def definition(self, type: str) -> legacy.LegacyOp | None:
        return legacy.LegacyOp.registry.get(type)

    def new_input(self, name: str, type: TensorType, source: Source) -> Variable:
        return self.program.declare(name, type, source)

    def look_up(
        self, entry: Entry
    ) -> tuple[legacy.LegacyOp | Substitute, dict[str, FileValue]] | None:
        definition, version = legacy.LegacyOp.registry.get(entry.type), self._version(entry)
        if definition is None:
            return super().look_up(entry)
        if version > (newest := definition.newest_version):
            self.blocked(
                entry.type,
                f"its version is {version}, newer than {newest}; upgrade minigraph",
                entry,
            )
            return None
        implied = history.implied_attributes(definition.checkpoints[version:])
        entry.attributes = implied | entry.attributes
        return super().look_up(entry)

    def _version(self, entry: Entry) -> int:
        return max(self.listing.op_versions.get(entry.type, 0), 0)

    def build(
        self,
        definition: legacy.LegacyOp | Substitute,
        entry: Entry,
        attributes: dict[str, FileValue],
        origin: Origin,
    ) -> dict[Key, Variable]:
        block = self.program.current_block()
        if "sub_block" in definition.signature.attributes:
            return self._with_block(entry, legacy.Builder(block, origin), origin)
        inputs = {
            str(slot): list(map(self.read, keys)) for slot, keys in entry.inputs.items() if keys
        }
        if entry.type == "select_input" and len(inputs.get("X", ())) == 2:
            inputs["X"] = self._typed_options(entry, inputs["X"], origin)
        args = block.bind(definition, inputs, {n: self._resolved(v) for n, v in attributes.items()})
        build = legacy.Builder(block, origin)
        built = self._as_meant(build, definition, self._version(entry), args)
        results = dict(zip(map(slot_label, definition.outputs), as_tuple(built), strict=True))
        self.weights_read.update(
            key for keys in entry.inputs.values() for key in keys if key in self.listing.weights
        )

        made = {}
        for slot, keys in entry.outputs.items():
            variables = list(operands_in(results.get(str(slot)), Variable))
            if keys and len(keys) != len(variables):
                raise ValueError(
                    f"its output {slot} has {len(keys)} variable(s), for {len(variables)} result(s)"
                )
            for key, variable in zip(keys, variables, strict=False):
                if key in self.weights_read and slot not in definition.storage.in_place:
                    raise NotImplementedError(f"it updates {key!r}, which makes the model stateful")
                made[key] = self._named(str(key), self._as_declared(key, variable, build))
        return made

    def _as_meant(
        self,
        build: legacy.Builder,
        definition: legacy.LegacyOp | Substitute,
        version: int,
        args: dict[str, object],
    ) -> object:
        """The op's results, as the file's release gave them."""
        if isinstance(definition, Substitute):
            return definition.lower(build, **args)
        later = definition.checkpoints[version:]
        older = history.older_behaviour(later, build, SimpleNamespace(**args))
        if older is None:
            older = Rewriter(build, self.passage).rewritten(definition, args)
        return build(definition, **args) if older is None else older

    def _typed_options(
        self, entry: Entry, options: list[Variable], origin: Origin
    ) -> list[Variable]:
        """Those of a select_input, where a dummy takes the other's type."""
        if not joined(options[0].type, options[1].type):
            for side, key in enumerate(entry.inputs["X"]):
                if key in self._dummies[id(entry)]:
                    options[side] = self.placeholder(options[1 - side].type, origin)
                    break
        return options

    def _with_block(
        self, entry: Entry, build: legacy.Builder, origin: Origin
    ) -> dict[Key, Variable]:
        """What it writes is read off its block, since `Out` may name more or less."""
        conditions = entry.inputs.get("Condition" if entry.type == "while" else "Cond", [])
        if len(entry.regions) != 1 or len(conditions) != 1:
            raise ValueError("it needs a sub_block, and one condition")
        [region], [flag] = entry.regions, conditions
        written = (key for op in region.walk() for keys in op.outputs.values() for key in keys)
        keys = [key for key in dict.fromkeys(written) if key not in region.own]
        for key in (key for key in keys if key in self.listing.weights):
            raise NotImplementedError(f"it updates {key!r}, which makes the model stateful")
        condition = self.read(flag)

        def loop() -> list[Variable]:
            def body(_: legacy.Builder, *carried: Variable) -> list[Variable]:
                bindings = dict(zip(kept, carried, strict=True))
                return self.build_region(region, bindings, [flag, *kept])

            results = build.loop(condition, list(kept.values()), body)
            return [*results, build("fill_any_like", condition, value=0.0)]

        def branch() -> list[Variable]:
            return build.when(
                condition, list(kept.values()), lambda _: self.build_region(region, {}, keys)
            )

        if entry.type == "while":
            unset = [
                key for key in keys if key not in self.operands and not region.reads_first(key)
            ]
            kept = {k: condition if k in unset else self.read(k) for k in keys if k != flag}
            keys = [*kept, flag]
        else:
            kept = {key: self.read(key) for key in keys if key in self.operands}
            keys = list(kept | dict.fromkeys(keys))
        attempt = loop if entry.type == "while" else branch
        results = self.with_settled_types(region, kept, origin, attempt, self._dummies[id(entry)])
        return {key: self._named(str(key), x) for key, x in zip(keys, results, strict=True)}

    def placeholder(self, type: TensorType, origin: Origin, number: float = 0) -> Variable:
        build = legacy.Builder(self.program.current_block(), origin)
        if is_array(type.dtype):
            return as_variable(build("create_array", dtype=innermost(type.dtype)))
        shape = [max(n, 0) for n in type.shape]
        return as_variable(build("fill_constant", shape=shape, dtype=type.dtype, value=number))

    def _resolved(self, value: FileValue) -> object:
        """The attribute, with a variable for each name of one."""
        if isinstance(value, list):
            return list(map(self._resolved, value))
        return self.read(value.key) if isinstance(value, Reference) else value

    def _as_declared(self, key: Key, variable: Variable, build: legacy.Builder) -> Variable:
        """Before Paddle 2.5 there were no 0-D tensors, and such a result had the shape [1]."""
        declared = self.declared_type(key)
        if variable.ndim == 0 and declared and declared.shape == (1,):
            variable, _ = build("reshape2", variable, shape=(1,))
        return variable

    def _named(self, name: str, variable: Variable) -> Variable:
        holder = self.program.names.get(name)
        if holder is None or as_variable(holder).is_written:
            self.program.claim(variable, name)
        return variable
