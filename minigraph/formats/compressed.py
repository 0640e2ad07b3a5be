"""Weights that a quantiser has narrowed without telling the graph."""

from collections.abc import Mapping
from dataclasses import replace

from minigraph.core import dtypes
from minigraph.core.types import TensorType
from minigraph.formats.listing import Declaration, Entry, Key, Listing


def with_stored_types(listing: Listing, stored: Mapping[str, TensorType]) -> Listing:
    """An op gets integers as they are, to dequantise. It gets a float16 widened again."""
    declarations, weights, casts = dict(listing.declarations), dict(listing.weights), []
    for name, type in stored.items():
        key = weights[name]
        if type.dtype is dtypes.float16:
            weights[name] = f"{key}@stored"
            casts.append(_widening(listing.ir, weights[name], key))
        declarations[weights[name]] = Declaration(type, stop_gradient=True)
    entries = casts + listing.entries
    return replace(listing, declarations=declarations, weights=weights, entries=entries)


def _widening(ir: str, source: Key, target: Key) -> Entry:
    if ir == "PIR":
        return Entry(
            "pd_op.cast", {0: [source]}, {0: [target]}, {"dtype": dtypes.float32}, [], True
        )
    ends = {"in_dtype": dtypes.float16, "out_dtype": dtypes.float32}
    return Entry("cast", {"X": [source]}, {"Out": [target]}, {**ends}, [], True)
