"""Legacy schemas, from a 2.x release's op protos."""

from typing import Any

import numpy as np
from msgspec import UNSET

from minigraph.migration.catalogue import Argument, LegacySchema

_ON_EVERY_OP = {
    "op_role",
    "op_role_var",
    "op_namescope",
    "op_callstack",
    "op_device",
    "with_quant_attr",
}
_ELEMENTS = {
    "BOOLEAN": "bool",
    "INT": "int32",
    "LONG": "int64",
    "FLOAT": "float32",
    "FLOAT64": "float64",
    "STRING": "str",
    "BLOCK": "block",
    "SCALAR": "scalar",
}
_TYPES = _ELEMENTS | {f"{name}S": f"{element}[]" for name, element in _ELEMENTS.items()}


def schema(proto: dict[str, Any]) -> LegacySchema:
    """`proto` is one of `jobs.legacy_ops`."""
    attributes = {
        name: Argument(
            _TYPES[stored],
            _shortest(proto["defaults"].get(name, UNSET), _TYPES[stored]),
            extra=is_extra or name.startswith("@"),
            takes_tensor=takes_tensor,
        )
        for name, (stored, is_extra, takes_tensor) in proto["attributes"].items()
        if name not in _ON_EVERY_OP
    }
    # Paddle gives these a default, and no type.
    extras = {
        name: Argument("unknown", _shortest(default, "float32"), extra=True)
        for name, default in sorted(proto["extras"].items())
        if name not in attributes
    }
    return LegacySchema(
        _slots(proto["inputs"]),
        attributes | extras,
        _slots(proto["outputs"]),
        proto["version"],
        proto["has_gradient"],
    )


def _slots(slots: dict[str, set[str]]) -> dict[str, Argument]:
    return {
        name: Argument(
            "tensor[]" if "duplicable" in flags else "tensor",
            optional="dispensable" in flags,
            intermediate="intermediate" in flags,
            extra="extra" in flags,
        )
        for name, flags in slots.items()
    }


def _shortest(value: Any, stored: str) -> Any:
    """A float32 as it was written: 1e-05, and not 9.999999747378752e-06."""
    if isinstance(value, list):
        return [_shortest(item, stored) for item in value]
    is_single = isinstance(value, float) and stored.startswith("float32")
    return float(str(np.float32(value))) if is_single else value
