"""What a translation gives."""

from typing import Any, NamedTuple


class Translation(NamedTuple):
    program: Any
    values: dict[Any, Any]
    """For each variable or value of the source, the one in `program` that fetches the same.

    PIR has nothing for an XShape, and the legacy IR nothing for a vector or for a constant that
    became an attribute.
    """
