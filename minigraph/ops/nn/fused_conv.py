"""fused_conv2d_add_act, which the passes make of a convolution and the ops after it."""

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common.history import Departure, Symptom
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.nn.convolution import Settings
from minigraph.kernels.nn.fused_convolution import conv2d_add_act
from minigraph.ops.nn.conv import onnx_conv
from minigraph.tracing import Symbol, tensors_in

# The second result would hold the parts of the first, by split_channels.
_UNSPLIT: dict[str, object] = {"split_channels": []}


@op(
    "fused_conv2d_add_act",
    "output outputs",
    dtypes=FLOATS,
    legacy=LegacyForm(fixes=_UNSPLIT, ignores={"is_test": True}),
    api_order="input filter bias residual_data strides paddings padding_algorithm dilations groups "
    "data_format activation split_channels exhaustive_search workspace_size_MB fuse_alpha",
    fixes=_UNSPLIT,
    ignores={"exhaustive_search": False, "workspace_size_MB": 32},
)
def fused_conv_op(
    input: Symbol,
    filter: Symbol,
    bias: Symbol | None = None,
    residual_data: Symbol | None = None,
    *,
    how: Settings,
    activation: str = "relu",
    fuse_alpha: float = 0.0,
) -> tuple[Symbol, list[Symbol]]:
    addends = tensors_in(bias), tensors_in(residual_data)
    return conv2d_add_act(input, filter, *addends, how, activation, fuse_alpha), []


fused_conv_op.for_inference_only()
fused_conv_op.record(
    Departure(
        "`fused_conv2d_add_act` runs on the CPU, where Paddle has no kernel for it",
        "legacy_op('fused_conv2d_add_act', 'Output', Input=float32([[[[3]]]]), "
        "Filter=float32([[[[2]]]]))",
        paddle2="RuntimeError",
        paddle3="RuntimeError",
        minigraph="float32 1x1x1x1 [6]",
        shows=(Symptom("refuses", says="`fused_conv2d_add_act` is not registered|_dtype: *$"),),
    )
)


_IN_ONNX = {"relu": "Relu", "sigmoid": "Sigmoid", "tanh": "Tanh", "identity": "Identity"}


@to_onnx(fused_conv_op)
def _(onnx: OnnxBuilder, op: Pir.fused_conv2d_add_act) -> tuple[Wire, list[Wire]]:
    total = onnx_conv(onnx, op, op.bias)
    if op.residual_data is not None:
        total = onnx("Add", total, op.residual_data)
    if op.activation == "leaky_relu":
        return onnx("LeakyRelu", total, alpha=float(op.fuse_alpha)), []
    if op.activation == "swish":
        return onnx("Mul", total, onnx("Sigmoid", total)), []
    return onnx(_IN_ONNX[op.activation], total), []
