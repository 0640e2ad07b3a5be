"""How Paddle's files hold an op, where its signature does not say."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from minigraph.core import dtypes
from minigraph.core.errors import unsupported_value

Release = tuple[int, int]

HINTS = frozenset(
    {
        *("op_role", "op_role_var", "op_namescope", "op_callstack", "op_device", "struct_name"),
        *("use_mkldnn", "use_onednn", "use_cudnn", "force_cpu", "place_type"),
        *("with_quant_attr", "use_quantizer", "workspace_size_MB", "exhaustive_search"),
    }
)
"""Attributes that any op may carry. They are bookkeeping, or say where to run, not what."""

NEUTRAL: dict[str, Any] = {
    **dict.fromkeys(["Scale_x", "Scale_y", "Scale_in", "Scale_in_eltwise", "Scale_out"], 1),
    **dict.fromkeys(["fuse_relu", "fuse_with_relu", "fuse_relu_before_depthwise_conv"], False),
    **dict.fromkeys(["fuse_brelu", "fuse_residual_connection"], False),
    **dict.fromkeys(["force_fp32_output", "use_addto"], False),
    **dict.fromkeys(["fuse_activation", "x_data_format", "y_data_format"], ""),
    **{f"fused_{how}_{slot}": [] for how in ("reshape", "transpose") for slot in ("X", "Y", "Out")},
    "fuse_alpha": 0,
    "fuse_beta": 0,
    "fuse_brelu_threshold": 6,
    "Scale_weights": [1],
    "mkldnn_data_type": "float32",
    "onednn_data_type": "",
}
"""What Paddle's fusion and quantisation passes may set on an op, with the value for "off"."""


class Change(NamedTuple):
    """A release of Paddle in which an op began to behave otherwise."""

    release: Release
    what: str
    applies: Callable[[Any], bool] = lambda op: True
    """Whether it touches an op with these arguments."""


@dataclass
class Storage:
    wide: Mapping[str, int] = field(default_factory=dict)
    """The attributes whose numbers have 64 bits, not 32, each from which PIR version on."""
    exact: frozenset[str] = frozenset()
    """Those that count in full even where the op computes in float32."""
    integers: frozenset[str] = frozenset()
    """Those that hold only integers, though their kind takes any number."""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """Paddle's attributes of which only this value is implemented."""
    ignored: Mapping[str, Any] = field(default_factory=dict)
    """Paddle's attributes that change no result, with the value to write, or None for none."""
    in_place: Mapping[str, str] = field(default_factory=dict)
    """Outputs that Paddle requires to be the same variable as an input."""
    changes: tuple[Change, ...] = ()
    rule: Callable[[Any, Any], Any] | None = None

    def accepts(self, name: str, value: object) -> bool:
        """Whether an op can do without this attribute. Raises for a value that it cannot."""
        if name in self.fixed:
            require_value(name, value, self.fixed[name])
        return name in self.fixed or name in self.ignored


def require_value(name: str, value: object, implemented: object) -> None:
    if (list(value) if isinstance(value, tuple) else value) != implemented:
        raise unsupported_value(name, value, f"it must be {implemented!r}")


def survives_narrowing(number: complex, dtype: dtypes.DType) -> bool:
    """Whether an op whose result has `dtype` gives the same for `number` as a float32."""
    if isinstance(number, complex):
        return False
    rounds_it_anyway = dtype in (dtypes.float16, dtypes.bfloat16, dtypes.float32, dtypes.complex64)
    with np.errstate(over="ignore"):
        return rounds_it_anyway or number != number or float(np.float32(number)) == number
