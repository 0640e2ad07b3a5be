"""Passes that fold what follows a convolution into it."""

from typing import NamedTuple

import numpy as np

from minigraph.core.types import HostArray
from minigraph.ir.pir import Operation, Value
from minigraph.kernels.nn.windows import has_channels_last
from minigraph.ops.nn.batch_norm import is_frozen
from minigraph.passes.capability import EQ, LE
from minigraph.passes.registry import register
from minigraph.passes.rewriter import Rewriter, require

_CONVOLUTIONS = ("pd_op.conv2d", "pd_op.depthwise_conv2d")
_AFTER_TWO_SUMS = ("relu", "sigmoid", "tanh")
_AFTER_ONE_SUM = (*_AFTER_TWO_SUMS, "swish", "leaky_relu")

_CONV = [LE("conv2d", 1), LE("depthwise_conv2d", 1), LE("elementwise_add", 1)]
_CONV_ACT = [*_CONV, *(EQ(name, 0) for name in (*_AFTER_TWO_SUMS, "identity"))]


class _Biased(NamedTuple):
    """A convolution, and what is added to it."""

    conv: Operation
    addend: Value

    @classmethod
    def match(cls, value: Value) -> "_Biased | None":
        if value.producer.name() == "pd_op.add":
            x, y = value.producer.inputs().values()
            for result, addend in ((x, y), (y, x)):
                if result.producer.name() in _CONVOLUTIONS:
                    return cls(result.producer, addend)
        return None

    def bias(self, rewriter: Rewriter) -> HostArray:
        """The addend, with an element for each channel."""
        result = self.conv.result(0)
        require(rewriter.has_one_use(result), "the convolution is fetched, or has another user")
        addend = rewriter.require_constant(self.addend, "the addend is not a weight")
        by_channel = _by_channel(self.conv)
        require(min(by_channel) > 0, "the number of channels is not known")
        pairs = zip(reversed(addend.shape), reversed(by_channel), strict=False)
        require(addend.ndim <= 4, "the addend has more dimensions than the convolution")
        require(all(n in (1, m) for n, m in pairs), "the addend does not go along the channels")
        return np.broadcast_to(addend, by_channel).reshape(-1)


def _by_channel(conv: Operation) -> tuple[int, ...]:
    channels = conv.inputs()["filter"].shape[0]
    is_last = has_channels_last(conv.attributes["data_format"])
    return (1, 1, 1, channels) if is_last else (1, channels, 1, 1)


def _fuse(op: Operation, biased: _Biased, residual: Value | None, rewriter: Rewriter) -> None:
    activation = "identity" if op.name() == "pd_op.add" else op.name().removeprefix("pd_op.")
    bias = rewriter.new_weight("bias", biased.bias(rewriter))
    fused, _ = rewriter.build(
        "pd_op.fused_conv2d_add_act",
        *biased.conv.operands,
        bias,
        residual,
        **biased.conv.attributes,
        activation=activation,
        fuse_alpha=op.attributes.get("negative_slope", 0.0),
    )
    rewriter.replace(op, {op.result(0): fused})


@register(
    "conv_elementwise_add2_act_fuse_pass",
    roots=[f"pd_op.{name}" for name in _AFTER_TWO_SUMS],
    stage=60,
    capability=[_CONV_ACT],
    needs_gpu_in_paddle=True,
)
def fuse_two_sums_and_activation(op: Operation, rewriter: Rewriter) -> None:
    total = op.inputs()["x"]
    terms = list(total.producer.inputs().values()) if total.producer.name() == "pd_op.add" else []
    for first_sum, residual in zip(terms[::-1], terms, strict=True):
        if biased := _Biased.match(first_sum):
            require(rewriter.has_one_use(total), "the second sum is fetched, or has another user")
            require(
                rewriter.has_one_use(first_sum), "the first sum is fetched, or has another user"
            )
            require(residual.shape == first_sum.shape, "the residual has another shape")
            _fuse(op, biased, residual, rewriter)
            return


@register(
    "conv_elementwise_add_act_fuse_pass",
    roots=[f"pd_op.{name}" for name in _AFTER_ONE_SUM],
    stage=61,
    capability=[[*_CONV_ACT, LE("leaky_relu", 1), EQ("swish", 0)]],
    needs_gpu_in_paddle=True,
)
def fuse_sum_and_activation(op: Operation, rewriter: Rewriter) -> None:
    if biased := _Biased.match(total := op.inputs()["x"]):
        require(rewriter.has_one_use(total), "the sum is fetched, or has another user")
        _fuse(op, biased, None, rewriter)


@register(
    "conv_elementwise_add_fuse_pass",
    roots=["pd_op.add"],
    stage=62,
    capability=[_CONV],
    needs_gpu_in_paddle=True,
)
def fuse_sum(op: Operation, rewriter: Rewriter) -> None:
    if biased := _Biased.match(op.result(0)):
        _fuse(op, biased, None, rewriter)


@register(
    "conv_bn_fuse_pass",
    roots=["pd_op.batch_norm_"],
    stage=40,
    capability=[[*_CONV, EQ("batch_norm", 0)]],
)
def fold_batch_norm(op: Operation, rewriter: Rewriter) -> None:
    """Scales the filter, and leaves a bias. The convolution's own bias is folded in."""
    x, *operands = op.inputs().values()
    biased = _Biased.match(x)
    conv = biased.conv if biased else x.producer
    if conv.name() not in _CONVOLUTIONS:
        return
    flags = (op.attributes[n] for n in ("is_test", "use_global_stats", "trainable_statistics"))
    require(is_frozen(*flags), "it is in training")
    require(not any(map(rewriter.is_used, op.values[1:])), "its statistics are used")
    require(rewriter.has_one_use(x), "its input is fetched, or has another user")
    layouts = {has_channels_last(each.attributes["data_format"]) for each in (op, conv)}
    require(len(layouts) == 1, "its channels are not the convolution's")
    filter = rewriter.require_constant(conv.inputs()["filter"], "the filter is not a weight")
    neutral = (0.0, 1.0, 1.0, 0.0)
    given = [
        n if v is None else rewriter.constant(v) for v, n in zip(operands, neutral, strict=True)
    ]
    require(
        all(array is not None for array in given), "its statistics, scale or bias are not weights"
    )
    mean, variance, scale, shift = (np.asarray(array, np.float64) for array in given)
    earlier = biased.bias(rewriter).astype(np.float64) if biased else 0.0

    with np.errstate(all="ignore"):
        slope = scale / np.sqrt(variance + op.attributes["epsilon"])
        scaled = (filter.astype(np.float64) * slope.reshape(-1, 1, 1, 1)).astype(filter.dtype)
        bias = ((earlier - mean) * slope + shift).astype(filter.dtype).reshape(_by_channel(conv))
    is_finite = all(np.isfinite(array.astype(np.float64)).all() for array in (scaled, bias))
    require(is_finite, "the folded weights would not be finite")
    new_filter = rewriter.new_weight("filter", scaled)
    result = rewriter.build(conv.definition, conv.operands[0], new_filter, **conv.attributes)
    total = rewriter.build("pd_op.add", result, rewriter.new_weight("bias", bias))
    rewriter.replace(op, {op.result(0): total})
