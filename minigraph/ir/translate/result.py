"""What a translation gives."""

from typing import Any, NamedTuple


class Expansion(NamedTuple):
    """A legacy op, and what it became in PIR."""

    source: Any
    ops: list[Any]
    args: dict[str, Any]
    results: dict[Any, Any]
    """The value for each variable that it writes."""

    @property
    def helpers(self) -> list[Any]:
        """The ops that make none of its results, such as a literal for an attribute."""
        makers = {value.producer for value in self.results.values()}
        return [op for op in self.ops if op not in makers]


class Translation(NamedTuple):
    program: Any
    values: dict[Any, Any]
    """For each variable or value of the source, the one in `program` that fetches the same.

    PIR has nothing for an XShape, and the legacy IR nothing for a vector or for a constant that
    became an attribute.
    """
