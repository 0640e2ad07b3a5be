"""fused_conv2d_add_act, which the passes make of a convolution and the ops after it."""

from typing import Any

from minigraph.kernels.nn.convolution import Settings
from minigraph.kernels.nn.fused_convolution import conv2d_add_act
from minigraph.ops.nn.conv import SPELLINGS, onnx_conv2d
from minigraph.ops.toolkit import (
    Ints,
    OnnxBuilder,
    OpView,
    Symbol,
    correspond,
    legacy_op,
    pir_op,
    to_onnx,
)
from minigraph.tracing import tensors_in

# The second result would hold the parts of the first, by split_channels.
_UNSPLIT: dict[str, Any] = {"split_channels": []}


@legacy_op("fused_conv2d_add_act", "Output Outputs")
def legacy_fused_conv(
    Input: Symbol,
    Filter: Symbol,
    Bias: Symbol | None = None,
    ResidualData: Symbol | None = None,
    *,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    padding_algorithm: str = "EXPLICIT",
    dilations: Ints = (1, 1),
    groups: int = 1,
    data_format: str = "NCHW",
    activation: str = "relu",
    fuse_alpha: float = 0.0,
) -> Any:
    how = Settings(strides, paddings, padding_algorithm, dilations, groups, data_format)
    addends = tensors_in(Bias), tensors_in(ResidualData)
    return conv2d_add_act(Input, Filter, *addends, how, activation, fuse_alpha), []


@pir_op("pd_op.fused_conv2d_add_act", "output outputs")
def pir_fused_conv(
    input: Symbol,
    filter: Symbol,
    bias: Symbol | None = None,
    residual_data: Symbol | None = None,
    *,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    padding_algorithm: str = "EXPLICIT",
    dilations: Ints = (1, 1),
    groups: int = 1,
    data_format: str = "NCHW",
    activation: str = "relu",
    fuse_alpha: float = 0.0,
) -> Any:
    how = Settings(strides, paddings, padding_algorithm, dilations, groups, data_format)
    addends = tensors_in(bias), tensors_in(residual_data)
    return conv2d_add_act(input, filter, *addends, how, activation, fuse_alpha), []


correspond(
    legacy_fused_conv,
    pir_fused_conv,
    input="Input",
    bias="Bias",
    residual_data="ResidualData",
    activation="activation",
    fuse_alpha="fuse_alpha",
    **SPELLINGS,
)
legacy_fused_conv.for_inference_only()
pir_fused_conv.for_inference_only()
legacy_fused_conv.stored(fixed=_UNSPLIT, ignored={"is_test": True})
pir_fused_conv.stored(fixed=_UNSPLIT, ignored={"exhaustive_search": False, "workspace_size_MB": 32})


_IN_ONNX = {"relu": "Relu", "sigmoid": "Sigmoid", "tanh": "Tanh", "identity": "Identity"}


@to_onnx(pir_fused_conv)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    total = onnx_conv2d(onnx, op, op.bias)
    if op.residual_data is not None:
        total = onnx("Add", total, op.residual_data)
    if op.activation == "leaky_relu":
        return onnx("LeakyRelu", total, alpha=float(op.fuse_alpha)), []
    if op.activation == "swish":
        return onnx("Mul", total, onnx("Sigmoid", total)), []
    return onnx(_IN_ONNX[op.activation], total), []
