"""Choosing few recordings that still show everything once."""

from collections import Counter
from collections.abc import Iterator, Sequence

from minigraph.formats import json_reader, pdmodel_reader
from minigraph.formats.listing import Listing
from tools.recordings.archive import Recording
from tools.recordings.defaults import at_default
from tools.recordings.forms import form_of

Feature = tuple[object, ...]


def listing_of(graph: bytes) -> Listing:
    return json_reader.decode(graph) if graph.startswith(b"{") else pdmodel_reader.decode(graph)


def features(graph: bytes, in_depth: bool) -> set[Feature]:
    """Its ops, dtypes and attributes' types; `in_depth`, also its slots and attributes' values."""
    return {*_of_types(graph), *(_of_arguments(listing_of(graph)) if in_depth else ())}


def _of_types(graph: bytes) -> Iterator[Feature]:
    for op in form_of(graph).ops.values():
        yield "op", op.type
        for name, (type, value) in op.attributes.items():
            yield "attribute", op.type, name, type
            if isinstance(value, dict):  # the field that holds it, or a number that JSON lacks
                yield "held", type, *(value.values() if "VD" in value else value)
        yield from (("dtype", type.element) for types in op.outputs.values() for type in types)


def _of_arguments(listing: Listing) -> Iterator[Feature]:
    defaults = {(id(entry), name) for entry, name in at_default(listing)}
    for entry in listing.ops:
        yield from (("slot", entry.type, slot) for slot, keys in entry.inputs.items() if keys)
        for name, value in entry.attributes.items():
            flag = value if isinstance(value, bool) else None
            yield "value", entry.type, name, (id(entry), name) in defaults, flag


def without_needless(recordings: Sequence[Recording], in_depth: bool) -> list[Recording]:
    """Drops, last first, each that shows nothing of its own."""
    kept = {each.name: features(each.graph, in_depth) for each in recordings}
    counts = Counter(feature for shown in kept.values() for feature in shown)
    for name, shown in reversed(list(kept.items())):
        if all(counts[feature] > 1 for feature in shown):
            counts.subtract(kept.pop(name))
    return [each for each in recordings if each.name in kept]
