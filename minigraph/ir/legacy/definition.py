"""Defining a legacy op."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from minigraph.ir.common.definition import Definition, Meaning
from minigraph.ir.common.storage import require_value

HINTS = frozenset(
    {
        *("op_role", "op_role_var", "op_namescope", "op_callstack", "op_device"),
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
}
"""What Paddle's fusion and quantisation passes may set on an op, with the value for "off"."""


class LegacyOp(Definition):
    ir = "legacy"
    registry: ClassVar[dict[str, Any]] = {}
    grad_suffix = "_GRAD"

    def __init__(
        self,
        name: str,
        meaning: Meaning,
        outputs: Sequence[str] = ("Out",),
        differentiable: bool = True,
        api_order: Sequence[str] = (),
        legacy_only: Sequence[str] = (),
        retired: bool = False,
    ) -> None:
        super().__init__(name, meaning, outputs, differentiable)
        order = api_order or self.signature.parameters
        self.api_order = [tuple(argument.split("|")) for argument in order]
        self.legacy_only = frozenset(legacy_only)
        self.retired = retired

    def does_without(self, name: str, value: object) -> bool:
        """Whether this attribute, which the signature lacks, changes nothing."""
        if name in NEUTRAL:
            require_value(name, value, NEUTRAL[name])
        return name in HINTS or name in NEUTRAL or self.storage.accepts(name, value)


def legacy_op(
    name: str,
    outputs: str = "Out",
    *,
    differentiable: bool = True,
    api_order: str = "",
    legacy_only: str = "",
    retired: bool = False,
) -> Callable[[Meaning], LegacyOp]:
    """Decorator: define an op by a function from its slots and attributes to kernel calls.

    `api_order` lists what an OpTest passes to its `python_api`, if not everything in order;
    `A|b` there means slot A if it is given, and otherwise b. `legacy_only` lists the attributes
    that no PIR op has, so that a `python_api` can express them only by taking them. A `retired`
    op has a rule to PIR, and comes back as other ops.
    """
    return lambda meaning: LegacyOp(
        name,
        meaning,
        outputs.split(),
        differentiable,
        api_order.split(),
        legacy_only.split(),
        retired,
    )


def slot_label(name: str) -> str:
    """A slot as Paddle spells it, given its name as a Python parameter."""
    return name.replace("_GRAD", "@GRAD")


def slot_name(label: str) -> str:
    return label.replace("@GRAD", "_GRAD")
