"""PIR schemas and the translator's names, from a 3.x release's registry."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import UNSET
from msgspec.structs import replace

from minigraph.migration.catalogue import Argument, LegacySchema, PirSchema
from tools.catalogue import builders

_ELEMENTS = {
    "DenseTensorType": "tensor",
    "DenseTensorArrayType": "tensor_array",
    "SelectedRowsType": "selected_rows",
    "SparseCooTensorType": "sparse",
    "SparseCsrTensorType": "sparse",
    "BoolAttribute": "bool",
    "Int32Attribute": "int32",
    "Int64Attribute": "int64",
    "FloatAttribute": "float32",
    "DoubleAttribute": "float64",
    "StrAttribute": "str",
    "DataTypeAttribute": "dtype",
    "PlaceAttribute": "place",
    "ScalarAttribute": "scalar",
    "IntArrayAttribute": "int_array",
    "ArrayAttribute": "unknown",
}
_NUMBERS = {"int": "int32", "int64_t": "int64", "float": "float32", "double": "float64"}


class Registry:
    """One release's."""

    def __init__(self, rows: list[list[str]], headers: Path) -> None:
        self._rows: dict[tuple[str, str], list[list[str]]] = defaultdict(list)
        for table, op, *fields in rows:
            self._rows[table, op].append(fields)
        self._builders = builders.parameters(headers)
        self.names = {op for table, op, *_ in rows if table == "op" and op.startswith("pd_op.")}

    def translated(self, legacy: str) -> str:
        """The name that the translator tries for a legacy op, unless it has code for that op."""
        [[name]] = self._rows["renamed", legacy] or [[legacy]]
        return f"pd_op.{name}"

    def schema(self, op: str) -> PirSchema | None:
        if self._rows["op", op] != [["1"]]:
            return None
        built = self._builders.get(op, {})
        has_gradient = not self.names.isdisjoint([f"{op}_grad", f"{op.rstrip('_')}_grad"])
        operands, attributes = dict(self._operands(op)), dict(self._attributes(op))
        order = (*operands, *attributes)
        return PirSchema(
            operands,
            attributes,
            {
                name: Argument(_type(kind), optional=optional == "1", intermediate=inner == "1")
                for name, kind, optional, inner in self._rows["result", op]
            },
            tuple(built) if set(built) == set(order) and tuple(built) != order else (),
            dict(self._rows["in_place", op]),
            has_gradient or any(each.has_gradient for each in operands.values()),
        )

    def _operands(self, op: str) -> Iterator[tuple[str, Argument]]:
        for name, declared, optional, has_gradient in self._rows["operand", op]:
            kind, default = self._builders.get(op, {}).get(name, ("", UNSET))
            stored = _type(declared)
            constants = {"scalar": _NUMBERS.get(kind, "scalar"), "int_array": "int64[]"}
            argument = Argument(constants.get(stored, stored), default, optional=optional == "1")
            yield name, replace(argument, has_gradient=has_gradient == "1")

    def _attributes(self, op: str) -> Iterator[tuple[str, Argument]]:
        for name, declared, _ in self._rows["attribute", op]:
            _, default = self._builders.get(op, {}).get(name, ("", UNSET))
            yield name, Argument(_type(declared), default)

    def spelled(self, schema: PirSchema, name: str, legacy: LegacySchema) -> PirSchema:
        """With the translator's spellings, where the legacy op `name` does have them."""
        renamed = dict(self._rows["spelling", name])
        overrides = self._rows["override", name]

        def spell(
            arguments: dict[str, Argument], known: Mapping[str, Argument]
        ) -> dict[str, Argument]:
            spelled = {}
            for pir, argument in arguments.items():
                own = renamed.get(pir, pir)
                slots = [s for of, s in overrides if of in (pir, own) and s in legacy.inputs]
                # A tensor counts before a list of them.
                slots.sort(key=lambda slot: legacy.inputs[slot].type)
                names = [slot + legacy.inputs[slot].type.removeprefix("tensor") for slot in slots]
                names += [own] if own in known else []
                spelled[pir] = replace(argument, spelling="|".join(names) or None)
            return spelled

        return replace(
            schema,
            operands=spell(schema.operands, legacy.inputs | legacy.attributes),
            attributes=spell(schema.attributes, legacy.attributes),
            results=spell(schema.results, legacy.outputs),
        )


def with_widths(schema: PirSchema, earlier: Mapping[int, PirSchema | None]) -> PirSchema:
    """Notes the attributes that had 32 bits in `earlier` versions of the format."""
    attributes = dict(schema.attributes)
    for version, old in sorted(earlier.items()):
        for name, was in old.attributes.items() if old else ():
            now = attributes.get(name)
            if now and "32" in was.type and now.type == was.type.replace("32", "64"):
                attributes[name] = replace(now, wide_since=version + 1)
    return replace(schema, attributes=attributes)


def _type(declared: str) -> str:
    *outer, element = re.findall(r"(\w+)(?=[<>]|$)", declared)
    return _ELEMENTS[element] + "[]" * len(outer)
