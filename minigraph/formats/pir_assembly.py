"""Assembling a PIR program."""

from collections.abc import Callable, Collection, Iterator, Sequence

from minigraph.core.array_types import innermost, is_array
from minigraph.core.types import TensorType
from minigraph.formats.assembly import Assembler
from minigraph.formats.listing import Entry, FileValue, Key, Listing, Region
from minigraph.formats.model import Output
from minigraph.formats.rewriting import Rewriter, as_values
from minigraph.ir import pir
from minigraph.ir.common import kinds
from minigraph.ir.common.origin import Origin
from minigraph.ir.common.program import Source
from minigraph.ir.common.releases import Cause
from minigraph.ir.common.substitutes import Substitute
from minigraph.ir.pir import builtin
from minigraph.ir.pir.graph import Value, as_value

_NOT_OPS = (
    builtin.data,
    builtin.parameter,
    builtin.set_parameter,
    builtin.yield_,
    builtin.block_arguments,
)


class PirAssembler(Assembler[pir.PirOp, Value]):
    program: pir.Program

    def __init__(self, listing: Listing, as_saved: Collection[Cause] = ()) -> None:
        super().__init__(listing, as_saved)
        self.program = pir.Program()
        self._aliased: dict[Key, Key] = {}
        """For the result of an in-place op, the first value that had its buffer."""
        for entry in listing.ops:
            if (target := self._target(entry)) is not None and entry.outputs.get(0):
                self._aliased[entry.outputs[0][0]] = target

    def definition(self, type: str) -> pir.PirOp | None:
        """A trailing _ means that Paddle writes the result over the first operand."""
        registry = pir.PirOp.registry
        found = (
            registry.get(type) or registry.get(type.removesuffix("_")) or registry.get(f"{type}_")
        )
        return None if found in _NOT_OPS else found

    def new_input(self, name: str, type: TensorType, source: Source) -> Value:
        return self.program.declare(name, type, source)

    def build(
        self,
        definition: pir.PirOp | Substitute,
        entry: Entry,
        attributes: dict[str, FileValue],
        origin: Origin,
    ) -> dict[Key, Value]:
        build = pir.Builder(self.program.current_block(), origin)
        if isinstance(definition, pir.PirOp) and definition.is_variadic:
            return self._with_regions(entry, build, origin)
        operands = [self.read(keys[0]) if keys else None for keys in entry.inputs.values()]
        for position, parameter in enumerate(definition.signature.parameters.values()):
            vector = operands[position] if position < len(operands) else None
            # Paddle takes a vector of sizes as it is, where minigraph stacks it.
            if parameter.kind is kinds.int_array and vector is not None and vector.is_vector:
                parts = build.verbatim(builtin.split, [vector], {}).values
                operands[position] = build.operand(parameter, list(parts))
        values = self._as_meant(build, definition, operands, attributes)
        if len(values) != len(entry.outputs):
            raise ValueError(f"it has {len(entry.outputs)} result(s), but makes {len(values)}")

        made = {
            key: v for keys, v in zip(entry.outputs.values(), values, strict=True) for key in keys
        }
        if (target := self._target(entry)) is not None:
            self._require_stateless(target)
            made[target] = values[0]
        return made

    def _as_meant(
        self,
        build: pir.Builder,
        definition: pir.PirOp | Substitute,
        operands: list[Value | None],
        attributes: dict[str, FileValue],
    ) -> Sequence[Value]:
        """The op's results, as the file's release gave them."""
        if isinstance(definition, Substitute):
            args = definition.signature.bind(operands, attributes)
            return as_values(definition.lower(build, **args))
        if self.passage.applicable(definition):
            args = definition.signature.bind(operands, attributes)
            if (results := Rewriter(build, self.passage).rewritten(definition, args)) is not None:
                return as_values(results)
        return build.verbatim(definition, operands, attributes).values

    def read(self, key: Key) -> Value:
        return super().read(self._aliased.get(key, key))

    def output(self, name: str, key: Key) -> Iterator[Output]:
        self.operands[key] = self.operands.get(self._aliased.get(key, key))
        return super().output(name, key)

    def placeholder(self, type: TensorType, origin: Origin, number: float = 0) -> Value:
        build = pir.Builder(self.program.current_block(), origin)
        if is_array(type.dtype):
            return as_value(build("pd_op.create_array", innermost(type.dtype)))
        return as_value(
            build("pd_op.full", [max(dim, 0) for dim in type.shape], number, type.dtype)
        )

    def _target(self, entry: Entry) -> Key | None:
        """The value whose memory an in-place op changes."""
        op, keys = self.definition(entry.type), None
        if entry.type == "pd_op.assign_out_":
            keys = entry.inputs.get(1)
        elif op and any(form.storage.in_place for form in op.counterparts if form.ir == "legacy"):
            keys = None  # it overwrites only statistics, as a quantiser does its scale
        elif op and (entry.type == f"{op.name}_" or op.storage.in_place):
            keys = entry.inputs.get(0)
        return self._aliased.get(keys[0], keys[0]) if keys else None

    def _require_stateless(self, updated: Key) -> None:
        if (value := self.read(updated)).is_stored:
            raise NotImplementedError(f"it updates {value.name!r}, which makes the model stateful")

    def _with_regions(self, entry: Entry, build: pir.Builder, origin: Origin) -> dict[Key, Value]:
        """An outer value that it changes in place becomes one more result."""
        is_loop = entry.type == "pd_op.while"
        operands = [self.read(key) for keys in entry.inputs.values() for key in keys]
        if len(entry.regions) != (1 if is_loop else 2) or not operands:
            raise ValueError("it lacks a region or its condition")
        targets = map(self._target, entry.walk())
        changed = list(
            dict.fromkeys(key for key in targets if key is not None and key in self.operands)
        )
        for key in changed:
            self._require_stateless(key)

        def region_builder(region: Region) -> Callable[..., list[Value]]:
            keys = [*region.arguments, *changed] if is_loop else []
            results = [*region.yielded, *changed]
            return lambda _, *own: self.build_region(
                region, dict(zip(keys, own, strict=True)), results
            )

        condition, *initial = operands
        if is_loop:
            [body] = entry.regions
            if len(initial) != len(body.arguments):
                raise ValueError(f"it has {len(initial)} variable(s), for {len(body.arguments)}")
            values = dict(zip(body.arguments, initial, strict=True))
            values |= {key: self.read(key) for key in changed}
            results = self.with_settled_types(
                body,
                values,
                origin,
                lambda: build.loop(condition, list(values.values()), region_builder(body)),
            )
        else:
            results = build.cond(condition, *map(region_builder, entry.regions))
        keys = [*(key for keys in entry.outputs.values() for key in keys), *changed]
        if len(keys) != len(results):
            raise ValueError(f"it has {len(keys)} result(s), but makes {len(results)}")
        return dict(zip(keys, results, strict=True))
