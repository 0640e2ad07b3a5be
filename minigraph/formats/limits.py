"""What a file may ask for, all far above any real model. docs/models.md states them."""

GRAPH_BYTES = 256 * 2**20
OPS = 1_000_000
NESTING = 32
RANK = 16
ELEMENTS = 2**32
ARCHIVE_INDEX_BYTES = 64 * 2**20
UNPACKED_BYTES, UNPACKED_RATIO = 2**30, 100
"""An archive may unpack to this size, or to this many times its own if that is more."""


def require_within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise ValueError(f"it has {amount:,} {what}, and the limit is {limit:,}")
