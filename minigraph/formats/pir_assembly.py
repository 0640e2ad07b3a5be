"""Assembling a PIR program."""

from typing import Any

from minigraph.formats.assembly import Assembler
from minigraph.formats.listing import Entry, Key, Listing
from minigraph.ir import pir
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.program import Origin
from minigraph.ir.pir import builtin


class PirAssembler(Assembler):
    def __init__(self, listing: Listing) -> None:
        super().__init__(listing)
        self.program = pir.Program()

    def definition(self, type: str) -> Definition | None:
        """A trailing _ means that Paddle writes the result over the first operand."""
        registry = pir.PirOp.registry
        found = (
            registry.get(type) or registry.get(type.removesuffix("_")) or registry.get(f"{type}_")
        )
        return None if found in (builtin.data, builtin.parameter, builtin.set_parameter) else found

    def build(
        self, definition: Any, entry: Entry, attributes: dict[str, Any], origin: Origin
    ) -> dict[Key, Any]:
        build = pir.Builder(self.program.global_block(), origin)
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
        if entry.type == f"{definition.name}_" and operands and operands[0] is not None:
            if operands[0].is_stored:
                raise NotImplementedError(
                    f"it updates {operands[0].name!r}, which makes the model stateful"
                )
            made[entry.inputs[0][0]] = values[0]
        return made
