"""Which attributes of a file have the value that Paddle gives them when none is named."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from msgspec import UNSET

from minigraph.core import dtypes
from minigraph.formats.listing import Entry, FileValue, Listing
from minigraph.migration.catalogue import Argument, find


def at_default(listing: Listing) -> Iterator[tuple[Entry, str]]:
    for entry in listing.ops:
        for name, argument in defaults_of(entry.type).items():
            if name in entry.attributes and _is_default(entry.attributes[name], argument):
                yield entry, name


@cache
def defaults_of(op: str) -> dict[str, Argument]:
    """From the catalogue. Where PIR has no default, Paddle's translator gives the legacy op's."""
    if not (entry := find(op)):
        return {}
    attributes = legacy = entry.legacy.attributes if entry.legacy else {}
    if op != entry.name or not entry.legacy:
        schema = entry.pir_schema(op)
        attributes = {
            name: legacy.get(own.spelling or name, own) if own.default is UNSET else own
            for name, own in (schema.attributes if schema else {}).items()
        }
    return {name: each for name, each in attributes.items() if each.default is not UNSET}


def _is_default(value: FileValue, argument: Argument) -> bool:
    default = argument.default
    if isinstance(value, float) and isinstance(default, float):
        return value in (default, float(np.float32(default)))
    if isinstance(value, str) and value in _CODES and isinstance(default, int):
        return _CODES[value] == default
    return value == default


_CODES = {dtype.name: dtype.code for dtype in dtypes.ALL}
