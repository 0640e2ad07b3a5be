"""group_norm, and instance_norm, which has a group for each channel."""

from typing import Annotated

import numpy as np

from minigraph.core.dtypes import FLOATS, float16, float32
from minigraph.core.errors import require_default
from minigraph.ir.common.history import CaseView, Changed, Checkpoint, Departure, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Wide
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.nn import group_normalization as k
from minigraph.ops.nn.layouts import TAKES_OPEN_CHANNELS, as_image_layout
from minigraph.ops.nn.onnx_windows import channels_first
from minigraph.tracing import Symbol, tensors_in


@op("group_norm", "y mean variance", dtypes=FLOATS, data_format="data_layout")
def group_norm_op(
    x: Symbol,
    scale: Symbol | None = None,
    bias: Symbol | None = None,
    *,
    epsilon: Annotated[float, Wide(since=4)] = 1e-5,
    groups: int = -1,
    data_format: str = "NCHW",
) -> tuple[Symbol, ...]:
    return k.group_norm(x, tensors_in(scale), tensors_in(bias), epsilon, groups, data_format)


@group_norm_op.grad("x", "scale", "bias")
def _(
    x: Symbol,
    y_grad: Symbol,
    scale: Symbol | None,
    bias: Symbol | None,
    epsilon: float,
    groups: int,
    data_format: str,
) -> tuple[Symbol, ...]:
    affine = tensors_in(scale), tensors_in(bias)
    return k.group_norm_grad(x, y_grad, *affine, epsilon, groups, data_format)


@export("nn.functional")
def group_norm(
    x: Operand,
    num_groups: int,
    epsilon: float = 1e-05,
    weight: Operand | None = None,
    bias: Operand | None = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Operand:
    """Standardise each group of each sample's channels, then scale and shift each channel."""
    how = epsilon, num_groups, as_image_layout(data_format)
    return emit(group_norm_op, x, weight, bias, *how, name=name)[0]


@op("instance_norm", "y saved_mean saved_variance", dtypes=FLOATS)
def instance_norm_op(
    x: Symbol, scale: Symbol | None = None, bias: Symbol | None = None, *, epsilon: float = 1e-5
) -> tuple[Symbol, ...]:
    return k.instance_norm(x, tensors_in(scale), tensors_in(bias), epsilon)


@instance_norm_op.grad("x", "scale", "bias")
def _(
    x: Symbol, y_grad: Symbol, scale: Symbol | None, bias: Symbol | None, epsilon: float
) -> tuple[Symbol, ...]:
    return k.group_norm_grad(x, y_grad, tensors_in(scale), tensors_in(bias), epsilon, None, "NCHW")


@export("nn.functional")
def instance_norm(
    x: Operand,
    running_mean: Operand | None = None,
    running_var: Operand | None = None,
    weight: Operand | None = None,
    bias: Operand | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.9,
    eps: float = 1e-05,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Operand:
    """Standardise each channel of each sample, then scale and shift it.

    As in Paddle, the running statistics and the momentum are unused. Paddle also ignores
    `use_input_stats=False` and a layout with the channels last, which are refused here.
    """
    require_default("use_input_stats", use_input_stats, True)
    if as_image_layout(data_format) != "NCHW":
        raise ValueError(f"the channels must follow the batch, but data_format is {data_format!r}")
    return emit(instance_norm_op, x, weight, bias, eps, name=name)[0]


def _in_onnx(onnx: OnnxBuilder, op: Pir.group_norm, x: Wire) -> Wire:
    """`x` has its channels first. ONNX's own op for groups has a scale for each group."""
    neutral = (onnx.constant([number] * op.groups, op.x.dtype) for number in (1, 0))
    rows = onnx("Reshape", x, [0, op.groups, -1])
    standard = onnx("InstanceNormalization", rows, *neutral, epsilon=float(op.epsilon))
    result = onnx("Reshape", standard, onnx("Shape", x))
    for step, vector in (("Mul", op.scale), ("Add", op.bias)):
        if vector is not None:
            column = onnx("Reshape", onnx.cast(vector, op.x.dtype), [-1] + [1] * (op.x.ndim - 2))
            result = onnx(step, result, column)
    return result


@to_onnx(group_norm_op, (float16, float32))
def _(onnx: OnnxBuilder, op: Pir.group_norm) -> Wire:
    return channels_first(onnx, op.x, op.data_format, lambda x: _in_onnx(onnx, op, x))


@to_onnx(instance_norm_op, (float16, float32), ranks=range(3, 64))
def _(onnx: OnnxBuilder, op: Pir.instance_norm) -> Wire:
    channels = onnx("Shape", op.x, start=1, end=2)
    scale, bias = (
        onnx("Expand", neutral, channels) if given is None else onnx.cast(given, op.x.dtype)
        for given, neutral in ((op.scale, 1), (op.bias, 0))
    )
    return onnx("InstanceNormalization", op.x, scale, bias, epsilon=float(op.epsilon))


def _is_far_from_0(op: CaseView) -> bool:
    """Whether some group's mean is large beside its deviations."""
    x = np.moveaxis(op.X.astype(np.float64), 1 if op.data_layout == "NCHW" else -1, 1)
    groups = x.reshape(len(x) * op.groups, -1) if x.size else np.zeros((1, 1))
    return bool((groups.mean(1) ** 2 > 16 * (groups.var(1) + op.epsilon)).any())


group_norm_op.record(
    TAKES_OPEN_CHANNELS,
    Changed(
        (3, 0),
        "`group_norm` is a function, and not only a layer",
        "F.group_norm(float32([[0, 2]]), 1, 0.0)",
        before="AttributeError",
        after="float32 1x2 [-1, 1]",
    ),
    Changed(
        (3, 3),
        "`group_norm` keeps a float64 epsilon",
        "F.group_norm(float64([[0, 1]]), 1, 0.0001)[0, 1] < 0.999800059982",
        before="bool False",
        after="bool True",
        before_in=(3, 0),
    ),
    Fault(
        "The variance in `group_norm` cancels if the mean is large",
        "legacy_op('group_norm', 'Y Mean Variance', X=float32([[10000, 10001]]), groups=1, "
        "epsilon=0.0)[0]",
        paddle2="float32 1x2 [-inf, inf]",
        paddle3="float32 1x2 [-inf, inf]",
        minigraph="float32 1x2 [-1, 1]",
        shows=(Symptom("differs", _is_far_from_0, results="Y Variance X Scale"),),
    ),
    Fault(
        "Without a weight, the gradient of `group_norm` is wrong",
        "grad(legacy_op('group_norm', 'Y Mean Variance', X=float32([[0, 2]]), groups=1, "
        "epsilon=0.0)[0])",
        paddle2="float32 1x2 [1.5, 1.5]",
        paddle3="float32 1x2 [1.5, 1.5]",
        minigraph="float32 1x2 [0, 0]",
        shows=(Symptom("differs", lambda op: op.Scale is None, kind="gradient", results="X"),),
    ),
    Departure(
        "A 16-bit `group_norm` may have float32 weights, as the other norms may",
        "F.group_norm(float16([[0, 2]]), 1, 0.0, float32([1, 1]))",
        paddle2="AttributeError",
        paddle3="ValueError",
        minigraph="float16 1x2 [-1, 1]",
        shows=(Symptom("refuses", lambda op: op.X.itemsize == 2, says=r"retrieve \(float32\)"),),
    ),
)
instance_norm_op.record(
    Checkpoint("the scale and the bias are optional"),
    Fault(
        "`instance_norm` with only one of a weight and a bias gives it no gradient",
        "grad(F.instance_norm(float32([[[0, 2]]]), weight=float32([1]), eps=0.0))",
        paddle2="float32 1x1x2 [0, 0]; None",
        paddle3="float32 1x1x2 [0, 0]; None",
        minigraph="float32 1x1x2 [0, 0]; float32 [1]",
        shows=(
            Symptom(
                "differs",
                lambda op: op.Scale is None or op.Bias is None,
                kind="gradient",
                results="Scale Bias",
            ),
        ),
    ),
    Departure(
        "`instance_norm` refuses channels last, where Paddle takes them to be first",
        "F.instance_norm(float32([[[0, 2]]]), eps=0.0, data_format='NHWC')",
        paddle2="float32 1x1x2 [-1, 1]",
        paddle3="float32 1x1x2 [-1, 1]",
        minigraph="ValueError",
    ),
)
