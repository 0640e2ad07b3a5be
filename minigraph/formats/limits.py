"""What a file may ask for, all far above any real model. docs/models.md states them."""

GRAPH_BYTES = 256 * 2**20
OPS = 1_000_000
NESTING = 32
RANK = 16
ELEMENTS = 2**32


def require_within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise ValueError(f"it has {amount:,} {what}, and the limit is {limit:,}")
