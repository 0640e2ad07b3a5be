"""From the bytes of a .pdmodel to a listing."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from google.protobuf.message import DecodeError

from minigraph.core import dtypes
from minigraph.core.types import TensorType
from minigraph.formats import limits, schema
from minigraph.formats.listing import (
    PIR_RELEASES,
    Declaration,
    Entry,
    FileValue,
    Key,
    Listing,
    Reference,
    Region,
    Slots,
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

    entries = _Blocks(program.blocks, listing).region(0, ChainMap(), 0).entries
    listing.inputs = _by_column([e for e in entries if e.type == "feed"])
    listing.outputs = _by_column([e for e in entries if e.type == "fetch"])
    listing.entries = [entry for entry in entries if entry.type not in ("feed", "fetch")]
    return listing


class _Blocks:
    def __init__(self, blocks: Iterable[Any], listing: Listing) -> None:
        self._unread, self._listing = dict(enumerate(blocks)), listing

    def region(self, index: FileValue, outer: ChainMap[str, Key], depth: int) -> Region:
        """A variable's key is its name, unless another block has declared that."""
        limits.require_within(depth, limits.NESTING, "or more levels of nested blocks")
        if type(index) is not int or index not in self._unread:
            raise ValueError(f"it is damaged: the block {index!r} is missing, or is used twice")
        block, keys, region = self._unread.pop(index), outer.new_child(), Region()
        for variable in block.vars:
            name, kind = _text(variable.name), variable.type.type
            is_weight = variable.persistable and kind == schema.DENSE_TENSOR
            if is_weight:
                self._listing.weights[name] = name
            is_taken = depth and not is_weight and name in self._listing.declarations
            key = keys[name] = f"{name}@block{index}" if is_taken else name
            self._listing.declarations[key] = Declaration(
                _type(variable.type), variable.stop_gradient
            )
            region.own.add(key)
            if kind == schema.TENSOR_ARRAY:
                dtype = {"dtype": variable.type.array.tensor.data_type}
                region.entries.append(Entry("create_array", {}, {"Out": [key]}, dtype, [], True))
        for op in block.ops:
            region.entries.append(entry := _entry(op, keys))
            if "sub_block" in entry.attributes:
                entry.regions = [self.region(entry.attributes.pop("sub_block"), keys, depth + 1)]
                region.own |= entry.regions[0].own
        return region


def _text(field: str | bytes) -> str:
    """protobuf hands over a string that is not UTF-8 as bytes."""
    if isinstance(field, bytes):
        raise ValueError(f"it is damaged: the name {field!r} is not UTF-8")
    return field


def _type(described: Any) -> TensorType | Unreadable:
    tensor = described.dense.tensor
    if described.type != schema.DENSE_TENSOR:
        return Unreadable(f"a variable of kind {described.type}")
    if tensor.data_type not in _DTYPES:
        return Unreadable(f"a tensor of dtype {tensor.data_type}")
    return tensor_type(_DTYPES[tensor.data_type], tensor.dims)


def _entry(op: Any, keys: Mapping[str, Key]) -> Entry:
    def key(name: str) -> Key:
        return keys.get(_text(name), name)

    def slots(listed: Iterable[Any]) -> Slots:
        return {_text(slot.parameter): list(map(key, slot.arguments)) for slot in listed}

    inputs, outputs = slots(op.inputs), slots(op.outputs)
    if op.type == "write_to_array":
        inputs["Array"] = outputs.get("Out", [])
    outputs.pop(schema.SCOPE_SLOTS.get(op.type, ""), None)
    attributes = {_text(a.name): _value(a, key) for a in op.attrs if a.name != "op_callstack"}
    return Entry(_text(op.type), inputs, outputs, attributes)


def _value(attribute: Any, key: Callable[[str], Key]) -> FileValue:
    if not 0 <= attribute.type < len(schema.ATTRIBUTE_FIELDS):
        return Unreadable(f"an attribute of type {attribute.type}")
    field = schema.ATTRIBUTE_FIELDS[attribute.type]
    value = getattr(attribute, field)
    match field:
        case "var_name":
            return Reference(key(value))
        case "vars_name":
            return [Reference(key(name)) for name in value]
        case "scalar":
            return _scalar(value)
        case "scalars":
            return list(map(_scalar, value))
    return value if isinstance(value, int | float | str | bytes) else list(value)


def _scalar(scalar: Any) -> FileValue:
    by_type: dict[int, complex] = {
        1: scalar.b,
        2: scalar.i,
        3: scalar.r,
        4: complex(scalar.c.r, scalar.c.i),
    }
    return by_type.get(scalar.type, Unreadable(f"a scalar of type {scalar.type}"))


def _by_column(ops: list[Entry]) -> list[tuple[str, Key]]:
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
