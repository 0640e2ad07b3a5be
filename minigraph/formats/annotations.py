"""Carrying a quantiser's annotations, such as `out_threshold`, from one file to another.

Every op that is built for an annotated one inherits them with its origin. In a file they go on the
last of those that is the same op, in whichever IR.
"""

import json
import re
from collections.abc import Iterable, Iterator

from minigraph.core.errors import Location
from minigraph.formats.attributes import Attribute, Element
from minigraph.formats.listing import Entry, FileValue
from minigraph.formats.model import Model
from minigraph.formats.pruning import AnyOp, needed_ops
from minigraph.ir import legacy
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.origin import Annotations

_NAMES = re.compile(
    r"(out|[A-Z]\w*\d)_threshold|.+(_quant_scale|\.min|\.max)|skip_quant|quantization_type"
    r"|bit_length|(activation|weight|quantize_weight)_bits"
)
_ELEMENTS: dict[type, Element] = {bool: "bool", int: "int", str: "str", float: "float"}


def is_annotation(name: str, value: FileValue) -> bool:
    if name == "with_quant_attr":
        return value is True
    if name == "op_namescope":
        return isinstance(value, str) and "skip_quant" in value
    is_plain = type(value) in _ELEMENTS
    is_scales = isinstance(value, list) and all(type(item) is float for item in value)
    return (is_plain or is_scales) and bool(_NAMES.fullmatch(name))


def annotations_on(entry: Entry, definition: Definition) -> Annotations | None:
    items = tuple(
        (name, tuple(value) if isinstance(value, list) else value)
        for name, value in sorted(entry.attributes.items())
        if name not in definition.signature.attributes and is_annotation(name, value)
        if name not in definition.storage.fixed and isinstance(value, int | float | str | list)
    )
    return Annotations(definition.name, items) if items else None


def to_write(ops: Iterable[AnyOp]) -> dict[AnyOp, list[Attribute]]:
    """The further attributes of those ops that carry annotations."""
    return {op: list(_attributes(notes)) for (_, notes), op in _carriers(ops).items()}


def lost(source: Model, written: Model) -> list[tuple[str, str]]:
    """Each annotated op of the source that is no longer there, and why that is refused."""
    origins = (op.origin for op in needed_ops(source))
    annotated = {(each.location, each.annotations) for each in origins if each.annotations}
    held = _carriers(needed_ops(written)) if annotated else {}
    why = "other ops take its place, and they cannot hold its quantisation annotations"
    return sorted((notes.op, why) for _, notes in annotated - held.keys())


def as_json(model: Model) -> str | None:
    """For a format whose ops are not Paddle's. None if there is no annotation."""
    listed = [
        {"op": notes.op, "number": at.line, "attributes": dict(notes.items)}
        for at, notes in _carriers(needed_ops(model))
    ]
    return json.dumps(listed) if listed else None


def _carriers(ops: Iterable[AnyOp]) -> dict[tuple[Location, Annotations], AnyOp]:
    return {
        (op.origin.location, notes): op
        for op in ops
        if (notes := op.origin.annotations) and notes.op in _names_of(op.definition)
    }


def _names_of(op: Definition) -> set[str]:
    """Its own, its counterparts', and those of the retired ops that become it."""
    forms = {op, *op.counterparts}
    retired = (each for each in legacy.LegacyOp.registry.values() if each.retired)
    return {form.name for form in forms} | {
        each.name for each in retired if not forms.isdisjoint(each.counterparts)
    }


def _attributes(notes: Annotations) -> Iterator[Attribute]:
    for name, value in notes.items:
        if isinstance(value, tuple):
            yield Attribute(name, "float", False, list(value))
        else:
            yield Attribute(name, _ELEMENTS[type(value)], False, value)
