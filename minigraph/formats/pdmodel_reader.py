"""From the bytes of a .pdmodel to a listing."""

from typing import Any

from google.protobuf.message import DecodeError

from minigraph.core import dtypes
from minigraph.formats import limits, schema
from minigraph.formats.listing import (
    PIR_RELEASES,
    Declaration,
    Entry,
    Listing,
    Reference,
    Unreadable,
    tensor_type,
)

_DTYPES = {dtype.code: dtype for dtype in dtypes.ALL}


def decode(content: bytes) -> Listing:
    try:
        program = schema.ProgramDesc.FromString(content)
    except DecodeError:
        raise ValueError("it is truncated or damaged, or is not a Paddle program") from None
    if not program.blocks:
        raise ValueError("it is not a Paddle program: it has no block")
    limits.require_within(sum(len(block.ops) for block in program.blocks), limits.OPS, "ops")
    listing = Listing("legacy", program.version.version)
    if listing.release[0] > PIR_RELEASES[max(PIR_RELEASES)][0]:
        raise ValueError(f"it was {listing.version_text}, which is too new; upgrade minigraph")
    listing.op_versions = {p.op_name: p.op_version.version for p in program.op_version_map.pair}

    main, *others = program.blocks
    for variable in main.vars:
        name = _text(variable.name)
        listing.declarations[name] = Declaration(_type(variable.type), variable.stop_gradient)
        if variable.persistable and variable.type.type == schema.DENSE_TENSOR:
            listing.weights[name] = name
    entries = list(map(_entry, main.ops))
    listing.inputs = _by_column([e for e in entries if e.type == "feed"])
    listing.outputs = _by_column([e for e in entries if e.type == "fetch"])
    listing.entries = [entry for entry in entries if entry.type not in ("feed", "fetch")]
    listing.nested = [_entry(op) for block in others for op in block.ops]
    return listing


def _text(field: str | bytes) -> str:
    """protobuf hands over a string that is not UTF-8 as bytes."""
    if isinstance(field, bytes):
        raise ValueError(f"it is damaged: the name {field!r} is not UTF-8")
    return field


def _type(described: Any) -> Any:
    tensor = described.dense.tensor
    if described.type != schema.DENSE_TENSOR:
        return Unreadable(f"a variable of kind {described.type}")
    if tensor.data_type not in _DTYPES:
        return Unreadable(f"a tensor of dtype {tensor.data_type}")
    return tensor_type(_DTYPES[tensor.data_type], tensor.dims)


def _entry(op: Any) -> Entry:
    inputs, outputs = (
        {_text(slot.parameter): list(map(_text, slot.arguments)) for slot in slots}
        for slots in (op.inputs, op.outputs)
    )
    attributes = {_text(a.name): _value(a) for a in op.attrs if a.name != "op_callstack"}
    return Entry(_text(op.type), inputs, outputs, attributes)  # type: ignore[arg-type]


def _value(attribute: Any) -> Any:
    if not 0 <= attribute.type < len(schema.ATTRIBUTE_FIELDS):
        return Unreadable(f"an attribute of type {attribute.type}")
    field = schema.ATTRIBUTE_FIELDS[attribute.type]
    value = getattr(attribute, field)
    match field:
        case "var_name":
            return Reference(value)
        case "vars_name":
            return list(map(Reference, value))
        case "scalar":
            return _scalar(value)
        case "scalars":
            return list(map(_scalar, value))
    return value if isinstance(value, int | float | str | bytes) else list(value)


def _scalar(scalar: Any) -> Any:
    by_type = {1: scalar.b, 2: scalar.i, 3: scalar.r, 4: complex(scalar.c.r, scalar.c.i)}
    return by_type.get(scalar.type, Unreadable(f"a scalar of type {scalar.type}"))


def _by_column(ops: list[Entry]) -> list[tuple[str, Any]]:
    """The variables of feed or fetch ops. Their order is in `col`, and is not that of the ops."""
    names = {
        str(op.attributes.get("col")): op.outputs.get("Out")
        if op.type == "feed"
        else op.inputs.get("X")
        for op in ops
    }
    ordered = [names.get(str(column)) or [] for column in range(len(ops))]
    if any(len(slot) != 1 for slot in ordered):
        raise ValueError(f"it is damaged: its {ops[0].type} ops are not numbered one by one")
    return [(str(name), name) for [name] in ordered]
