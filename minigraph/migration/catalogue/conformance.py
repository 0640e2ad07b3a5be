"""Where a definition, as a file would hold it, deviates from Paddle's op."""

from collections.abc import Iterator, Mapping

import numpy as np
from msgspec import UNSET

from minigraph.formats.attributes import stored_type
from minigraph.formats.listing import PIR_RELEASES
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.signature import REQUIRED, Parameter
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from minigraph.migration.catalogue import Argument, LegacySchema, PirSchema, find

Deviation = tuple[str, str]
"""What deviates, such as `axis: type`, and how."""

_INPUT_TYPES: dict[kinds.Kind, str] = {
    kinds.tensors: "tensor[]",
    kinds.scalar: "a number",
    kinds.int_array: "int64[]",
}
_NUMBERS = ("int32", "int64", "float32", "float64", "scalar")


def deviations(definition: Definition) -> dict[str, str] | None:
    """None if the catalogue has no schema for it."""
    entry = find(definition.name)
    if isinstance(definition, LegacyOp) and entry and entry.legacy:
        return dict(_of_legacy(definition, entry.legacy))
    if isinstance(definition, PirOp) and entry and (schema := entry.pir_schema(definition.name)):
        return dict(_of_pir(definition, schema))
    return None


def _of_legacy(op: LegacyOp, schema: LegacySchema) -> Iterator[Deviation]:
    for what, ours, theirs in (
        ("input", op.signature.inputs, schema.inputs),
        ("output", op.outputs, schema.outputs),
    ):
        for name in (name for name in ours if name not in theirs):
            yield f"{name}: unknown", f"Paddle's op has no {what} {name}"
        for name in (n for n, slot in theirs.items() if n not in ours and not slot.extra):
            yield f"{name}: missing", f"Paddle's op has the {what} {name}"
    yield from _of_inputs(op, schema.inputs)
    yield from _of_attributes(op, schema.attributes, [0])
    yield from _unless_equal("version", op.version, schema.version)


def _of_pir(op: PirOp, schema: PirSchema) -> Iterator[Deviation]:
    yield from _unless_equal("operands", op.signature.inputs, list(schema.operands))
    yield from _unless_equal("results", list(op.outputs), list(schema.results))
    yield from _unless_equal("api_order", op.api_order, list(schema.arguments))
    yield from _of_inputs(op, schema.operands)
    yield from _of_attributes(op, schema.attributes, list(PIR_RELEASES))


def _of_inputs(op: Definition, inputs: Mapping[str, Argument]) -> Iterator[Deviation]:
    for name in (name for name in op.signature.inputs if name in inputs):
        ours, theirs = op.signature.parameters[name], inputs[name]
        # A tensor array is a tensor of a dtype of its own.
        wanted = "a number" if theirs.type in _NUMBERS else theirs.type.replace("_array", "")
        yield from _unless_equal(f"{name}: type", _INPUT_TYPES.get(ours.kind, "tensor"), wanted)
        if wanted == "tensor":
            is_optional = ours.kind is kinds.optional_tensor
            yield from _unless_equal(f"{name}: optional", is_optional, theirs.optional)
        yield from _of_default(ours, theirs)


def _of_attributes(
    op: Definition, attributes: Mapping[str, Argument], versions: list[int]
) -> Iterator[Deviation]:
    storage = op.storage
    written = {n for n in op.signature.attributes if n not in storage.ignored}
    written |= {n for n, value in {**storage.fixed, **storage.ignored}.items() if value is not None}
    for name in sorted(written - attributes.keys()):
        yield f"{name}: unknown", f"Paddle's op has no attribute {name}"
    for name, theirs in attributes.items():
        # PIR has no defaults in a file.
        may_be_absent = op.ir == "legacy" and theirs.default is not UNSET
        if name not in written:
            if not (theirs.extra or (may_be_absent and name in op.names_in_paddle)):
                yield f"{name}: missing", f"Paddle's op has the attribute {name}"
            continue
        for version in versions if theirs.type != "unknown" else ():
            ours, wanted = stored_type(op, name, version), theirs.type
            if version < theirs.wide_since:
                wanted = wanted.replace("64", "32")
            # PIR's scalar is a number of any type.
            if not (version and ours.removesuffix("[]") in _NUMBERS and "scalar" in wanted):
                yield from _unless_equal(f"{name}: type", ours, wanted)
        if name in op.signature.parameters:
            yield from _of_default(op.signature.parameters[name], theirs)


def _of_default(ours: Parameter, theirs: Argument) -> Iterator[Deviation]:
    """Where only one has a default, no file that Paddle wrote can mean two things."""
    if ours.default is not REQUIRED and theirs.default is not UNSET:
        try:
            wanted = ours.kind(theirs.default)
        except (TypeError, ValueError):
            wanted = theirs.default
        if not _is_same(ours.default, wanted):
            yield f"{ours.name}: default", f"it is {ours.default!r}, and Paddle's {wanted!r}"


def _is_same(ours: object, theirs: object) -> bool:
    if isinstance(ours, float) and isinstance(theirs, float):
        return bool(np.float32(ours) == np.float32(theirs))
    return ours == theirs


def _unless_equal(what: str, ours: object, theirs: object) -> Iterator[Deviation]:
    if ours != theirs:
        yield what, f"it is {ours}, and Paddle's {theirs}"
