"""How Paddle's files hold an op, as in `Annotated[float, Wide(since=4)]`."""

from collections.abc import Mapping
from enum import Enum
from typing import Annotated, NamedTuple

import numpy as np

from minigraph.core import dtypes
from minigraph.core.errors import unsupported_value
from minigraph.ir.common.building import Rule
from minigraph.ir.common.kinds import Numbers
from minigraph.ir.common.signature import Signature
from minigraph.tracing import Ints

HINTS = frozenset(
    [
        "op_role",
        "op_role_var",
        "op_namescope",
        "op_callstack",
        "op_device",
        "struct_name",
        "skip_eager_deletion_vars",
        "use_mkldnn",
        "use_onednn",
        "use_cudnn",
        "force_cpu",
        "place_type",
        "with_quant_attr",
        "use_quantizer",
        "workspace_size_MB",
        "exhaustive_search",
    ]
)
"""Attributes that any op may carry. They are bookkeeping, or say where to run, not what."""

NEUTRAL: dict[str, object] = {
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


class Wide(NamedTuple):
    """Marks an attribute whose numbers a file holds in 64 bits, not 32."""

    since: int = 0
    """The version of PIR's format. A .pdmodel counts as 0."""


class Mark(Enum):
    EXACT = "it counts in full even where the op computes in float32"
    INTEGERS = "it holds only integers, though its kind takes any number"
    INT_ARRAY = "a .json holds it as Paddle's IntArray, and not as a list"
    UNSAVED = "Paddle's op lacks it, so a file never holds it"


WideInts = Annotated[Ints, Wide()]
WideShape = Annotated[Ints, Wide(), Mark.INT_ARRAY]
WideNumbers = Annotated[Numbers, Wide()]

PLACE = {"place": "any"}
"""For `ignores`: a PIR op that makes a tensor says where. Here the plan chooses."""
ANY_DEVICE = {"force_cpu": False}
"""The same for a legacy op. Paddle-Lite aborts without it."""


class Storage:
    def __init__(
        self,
        signature: Signature,
        ignores: Mapping[str, object],
        fixes: Mapping[str, object],
        in_place: Mapping[str, str],
    ) -> None:
        marks = [(p.name, mark) for p in signature.parameters.values() for mark in p.marks]
        for name in signature.parameters.keys() & {*ignores, *fixes}:
            raise ValueError(f"{name!r} is one of the op's parameters, so it cannot do without it")
        self.wide = {name: mark.since for name, mark in marks if isinstance(mark, Wide)}
        self.exact = {name for name, mark in marks if mark is Mark.EXACT}
        self.integers = {name for name, mark in marks if mark is Mark.INTEGERS}
        self.int_arrays = {name for name, mark in marks if mark is Mark.INT_ARRAY}
        self.wide |= {name: 0 for name, v in {**ignores, **fixes}.items() if type(v) is np.int64}
        self.fixed = fixes
        """Paddle's attributes of which only this value is implemented."""
        self.ignored = {name: None for name, mark in marks if mark is Mark.UNSAVED} | dict(ignores)
        """Paddle's attributes that change no result, with the value to write, or None for none."""
        self.in_place = in_place
        """Outputs that Paddle requires to be the same variable as an input."""
        self.rule: Rule | None = None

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
