"""Assembling a PIR program."""

from collections.abc import Callable, Iterator
from typing import Any

from minigraph.core.array_types import innermost, is_array
from minigraph.core.types import TensorType
from minigraph.formats.assembly import Assembler
from minigraph.formats.listing import Entry, Key, Listing, Region
from minigraph.formats.model import Output
from minigraph.ir import pir
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.origin import Origin
from minigraph.ir.pir import builtin

_NOT_OPS = (
    builtin.data,
    builtin.parameter,
    builtin.set_parameter,
    builtin.yield_,
    builtin.block_arguments,
)


class PirAssembler(Assembler):
    def __init__(self, listing: Listing) -> None:
        super().__init__(listing)
        self.program = pir.Program()
        self._memory: dict[Key, Key] = {}
        """For the result of an in-place op, the first value that had its memory."""
        for entry in listing.ops:
            if (target := self._target(entry)) is not None and entry.outputs.get(0):
                self._memory[entry.outputs[0][0]] = target

    def definition(self, type: str) -> Definition | None:
        """A trailing _ means that Paddle writes the result over the first operand."""
        registry = pir.PirOp.registry
        found = (
            registry.get(type) or registry.get(type.removesuffix("_")) or registry.get(f"{type}_")
        )
        return None if found in _NOT_OPS else found

    def build(
        self, definition: Any, entry: Entry, attributes: dict[str, Any], origin: Origin
    ) -> dict[Key, Any]:
        build = pir.Builder(self.program.current_block(), origin)
        if definition.is_variadic:
            return self._with_regions(entry, build, origin)
        operands = [self.read(keys[0]) if keys else None for keys in entry.inputs.values()]
        for position, parameter in enumerate(definition.signature.parameters.values()):
            vector = operands[position] if position < len(operands) else None
            # Paddle takes a vector of sizes as it is, where minigraph stacks it.
            if parameter.kind is kinds.int_array and vector is not None and vector.is_vector:
                parts = build.verbatim(builtin.split, [vector], {}).values
                operands[position] = build.operand(parameter, list(parts))
        values = build.verbatim(definition, operands, attributes).values
        if len(values) != len(entry.outputs):
            raise ValueError(f"it has {len(entry.outputs)} result(s), but makes {len(values)}")

        made = {
            key: v for keys, v in zip(entry.outputs.values(), values, strict=True) for key in keys
        }
        if (target := self._target(entry)) is not None:
            if self.read(target).is_stored:
                name = self.read(target).name
                raise NotImplementedError(f"it updates {name!r}, which makes the model stateful")
            made[target] = values[0]
        return made

    def read(self, key: Key) -> Any:
        return super().read(self._memory.get(key, key))

    def output(self, name: str, key: Key) -> Iterator[Output]:
        self.held[key] = self.held.get(self._memory.get(key, key))
        return super().output(name, key)

    def placeholder(self, type: TensorType, origin: Origin) -> Any:
        build = pir.Builder(self.program.current_block(), origin)
        if is_array(type.dtype):
            return build("pd_op.create_array", innermost(type.dtype))
        return build("pd_op.full", [max(dim, 0) for dim in type.shape], 0, type.dtype)

    def _target(self, entry: Entry) -> Key | None:
        """The value whose memory an in-place op changes."""
        op = self.definition(entry.type)
        if op and entry.inputs.get(0) and (entry.type == f"{op.name}_" or op.storage.in_place):
            return self._memory.get(entry.inputs[0][0], entry.inputs[0][0])
        return None

    def _with_regions(self, entry: Entry, build: pir.Builder, origin: Origin) -> dict[Key, Any]:
        """An outer value that it changes in place becomes one more result."""
        is_loop = entry.type == "pd_op.while"
        operands = [self.read(key) for keys in entry.inputs.values() for key in keys]
        if len(entry.regions) != (1 if is_loop else 2) or not operands:
            raise ValueError("it lacks a region or its condition")
        targets = map(self._target, entry.walk())
        changed = list(
            dict.fromkeys(key for key in targets if key is not None and key in self.held)
        )
        for key in (key for key in changed if self.read(key).is_stored):
            name = self.read(key).name
            raise NotImplementedError(f"it updates {name!r}, which makes the model stateful")

        def filling(region: Region) -> Callable[..., list[Any]]:
            keys = [*region.arguments, *changed] if is_loop else []
            results = [*region.yielded, *changed]
            return lambda _, *own: self.inside(region, dict(zip(keys, own, strict=True)), results)

        condition, *initial = operands
        if is_loop:
            [body] = entry.regions
            if len(initial) != len(body.arguments):
                raise ValueError(f"it has {len(initial)} variable(s), for {len(body.arguments)}")
            values = dict(zip(body.arguments, initial, strict=True)) | {
                k: self.read(k) for k in changed
            }
            results = self.without_dummies(
                body,
                values,
                origin,
                lambda: build.loop(condition, list(values.values()), filling(body)),
            )
        else:
            results = build.cond(condition, *map(filling, entry.regions))
        keys = [*(key for keys in entry.outputs.values() for key in keys), *changed]
        if len(keys) != len(results):
            raise ValueError(f"it has {len(keys)} result(s), but makes {len(results)}")
        return dict(zip(keys, results, strict=True))
