"""From the bytes of a PIR .json to a listing. Versions differ only in how wide attributes are."""

import json
import math

import numpy as np
from msgspec import Struct, ValidationError, convert, field

from minigraph.core.array_types import blank_array, innermost
from minigraph.core.scoping import collector_paused
from minigraph.core.types import Json, TensorType
from minigraph.formats import json_names, limits
from minigraph.formats.listing import (
    PIR_RELEASES,
    Declaration,
    Entry,
    FileValue,
    Key,
    Listing,
    Region,
    Slots,
    Unreadable,
    tensor_type,
)

_DTYPES = {tag: dtype for dtype, tag in json_names.ELEMENT_TAGS.items()}
_NOT_FINITE = {"NAN": math.nan, "INF": math.inf, "-INF": -math.inf}
_PLAIN: dict[str, type[int | str | list[int]]] = {
    **dict.fromkeys(["0.a_i32", "0.a_i64", "0.a_index"], int),
    **dict.fromkeys(["0.a_str", "1.a_dtype", "1.a_layout"], str),
    "0.a_bool": bool,
    "1.a_intarray": list[int],
}


class _Tagged(Struct):
    """A type, or an attribute's value."""

    tag: str = field(name="#")
    data: object = field(name="D", default=None)
    not_finite: str | None = field(name="VD", default=None)


class _Attribute(Struct):
    name: str = field(name="N")
    value: _Tagged = field(name="AT")


class _Value(Struct):
    number: int = field(name="%")
    """0 for an absent operand."""
    type: _Tagged | None = field(name="TT", default=None)


class _Op(Struct):
    """The fields of type `object` are validated once the op's name says what they hold."""

    name: str = field(name="#")
    attributes: list[object] = field(name="A", default_factory=list)
    operands: list[_Value] = field(name="I", default_factory=list)
    results: list[_Value] | _Value = field(name="O", default_factory=list)
    flags: list[object] = field(name="OA", default_factory=list)
    regions: list[object] = field(default_factory=list)


class _Argument(Struct):
    number: int = field(name="#")


class _Block(Struct):
    ops: list[_Op]
    args: list[_Argument] = field(default_factory=list)


class _Region(Struct):
    blocks: list[_Block]


class _Program(Struct):
    regions: tuple[_Region]


@collector_paused()
def decode(content: bytes) -> Listing:
    limits.require_within(content.count(b'"I":'), limits.OPS, "ops")  # before any is built
    try:
        document = json.loads(content)
    except RecursionError:
        raise ValueError("it is nested far deeper than any model") from None
    except ValueError as error:
        raise ValueError(f"it is truncated or damaged, or is not JSON: {error}") from None
    listing = Listing("PIR", _version(document))
    try:
        [region] = convert(document.get("program"), _Program).regions
        for op in (op for block in region.blocks for op in block.ops):
            _add(op, listing, listing.entries, 1)
        count = sum(map(len, (listing.ops, listing.weights, listing.inputs, listing.outputs)))
        limits.require_within(count, limits.OPS, "ops")
    except ValidationError as error:
        raise ValueError(f"it is damaged: {error}") from None
    return listing


def _version(document: Json) -> int:
    header = document.get("base_code") if isinstance(document, dict) else None
    if not isinstance(header, dict) or header.get("magic") != "pir":
        raise ValueError('it is JSON, but not a PIR program: it has no base_code with magic "pir"')
    version, newest = header.get("version"), max(PIR_RELEASES)
    if type(version) is int and version > newest:
        raise ValueError(f"its format is version {version}, newer than {newest}; upgrade minigraph")
    if type(version) is not int or version not in PIR_RELEASES:
        raise ValueError(f"its format is version {version!r}, and only 1 to {newest} are known")
    return version


def _region(described: _Region, listing: Listing, depth: int) -> Region:
    limits.require_within(depth, limits.NESTING, "or more levels of nested regions")
    region = Region()
    for block in described.blocks:
        region.arguments += [argument.number for argument in block.args]
        for op in block.ops:
            _add(op, listing, region.entries, depth + 1)
    if region.entries and region.entries[-1].type == "cf.yield":
        region.yielded = [
            key for keys in region.entries.pop().inputs.values() for key in keys or [0]
        ]
    return region


def _add(op: _Op, listing: Listing, entries: list[Entry], depth: int) -> None:
    if op.name == "p":  # a parameter, which has a short form of its own
        *_, name = convert(op.attributes, tuple[int, int, int, str])
        is_saved, stops, _ = convert(op.flags or [1, 0, 1], tuple[int, int, int])
        result = convert(op.results, _Value)
        _declare(result, bool(stops), listing)
        if not is_saved and "dropout_state" in name:  # an rnn's, which only lends its memory
            zero: dict[str, FileValue] = {"shape": [], "value": 0, "dtype": "uint8"}
            entries.append(Entry("pd_op.full", {}, {0: [result.number]}, zero, is_implied=True))
        else:
            _add_weight(name, result.number, listing)
        return

    entry, flags = _entry(op), _attributes(op.flags)
    stop_gradient, persistable = (
        dict(enumerate(convert(flags.get(flag, []), list[bool])))
        for flag in ("stop_gradient", "persistable")
    )
    for position, result in enumerate(convert(op.results, list[_Value])):
        _declare(result, stop_gradient.get(position, False), listing)

    if entry.type == "pd_op.create_array" and entry.attributes.get("dtype") is None:
        # Paddle's export of a Python list has its dtype only in the type.
        for key in entry.outputs.get(0, ()):
            if isinstance(declared := listing.declarations[key].type, TensorType):
                entry.attributes["dtype"] = innermost(declared.dtype)
    if entry.type in ("pd_op.data", "pd_op.feed"):
        name, key = _interface_item(entry, entry.outputs)
        if persistable.get(0):
            _add_weight(name, key, listing)
        else:
            listing.inputs.append((name, key))
    elif entry.type in ("pd_op.fetch", "builtin.shadow_output"):
        listing.outputs.append(_interface_item(entry, entry.inputs))
    else:
        regions = convert(op.regions, list[_Region])
        entry.regions = [_region(region, listing, depth) for region in regions]
        entries.append(entry)


def _add_weight(name: str, key: Key, listing: Listing) -> None:
    if listing.weights.setdefault(name, key) != key:  # a second read of the same weight
        listing.entries.append(Entry("pd_op.assign", {0: [listing.weights[name]]}, {0: [key]}, {}))


def _interface_item(entry: Entry, slots: Slots) -> tuple[str, Key]:
    """The name and the value of an op that stands for an input or an output."""
    name = entry.attributes.get("name", entry.attributes.get("output_name"))
    if not isinstance(name, str) or not slots.get(0):
        raise ValueError(f"it is damaged: a {entry.type} lacks its name or its value")
    return name, slots[0][0]


def _declare(result: _Value, stop_gradient: bool, listing: Listing) -> None:
    if result.number in listing.declarations:
        raise ValueError(f"it is damaged: it defines the value %{result.number} twice")
    type_ = result.type or _Tagged("NULL")
    parts = map(_tensor, convert(type_.data, list[_Tagged])) if type_.tag == "0.t_vec" else None
    declared = _tensor(type_) if parts is None else list(parts)
    listing.declarations[result.number] = Declaration(declared, stop_gradient)


def _tensor(type_: _Tagged) -> TensorType | Unreadable:
    if type_.tag == "1.t_dense_tensor_array":
        dtype = _DTYPES.get(convert(type_.data, tuple[_Tagged, object, object])[0].tag)
        return blank_array(dtype) if dtype else Unreadable("an array of an unknown dtype")
    if type_.tag != "0.t_dtensor":
        return Unreadable(f"a value of type {json_names.full_name(type_.tag)}")
    element, dims, *_ = convert(type_.data, tuple[_Tagged, list[int], object, object, object])
    if element.tag not in _DTYPES:
        return Unreadable(f"a tensor of {json_names.full_name(element.tag)}")
    return tensor_type(_DTYPES[element.tag], dims)


def _entry(op: _Op) -> Entry:
    def slots(values: list[_Value]) -> Slots:
        return {position: [v.number] if v.number else [] for position, v in enumerate(values)}

    inputs, outputs = slots(op.operands), slots(convert(op.results, list[_Value]))
    return Entry(json_names.full_name(op.name), inputs, outputs, _attributes(op.attributes))


def _attributes(listed: list[object]) -> dict[str, FileValue]:
    def value(tagged: _Tagged) -> FileValue:
        is_array = tagged.tag == "0.a_array"
        return list(map(_item, convert(tagged.data, list[_Tagged]))) if is_array else _item(tagged)

    return {each.name: value(each.value) for each in convert(listed, list[_Attribute])}


def _item(tagged: _Tagged) -> FileValue:
    tag, data = tagged.tag, tagged.data
    if tag in _PLAIN:
        return None if data == json_names.NO_DTYPE else convert(data, _PLAIN[tag])
    if tag in ("0.a_f32", "0.a_f64"):
        number = convert(_NOT_FINITE.get((tagged.not_finite or "").upper(), data), float)
        with np.errstate(over="ignore"):
            return float(np.float32(number)) if tag == "0.a_f32" else number
    if tag in ("0.a_c64", "0.a_c128"):
        return complex(*convert(data, tuple[float, float]))
    return Unreadable(f"an attribute of type {json_names.full_name(tag)}")
