"""batch_norm. In PIR it is pure: new running statistics reach the scope through `set_parameter`."""

from typing import Any

from minigraph.kernels.nn import normalization as k
from minigraph.ops.creation.assign import overwrite
from minigraph.ops.nn.onnx_windows import channels_first
from minigraph.ops.toolkit import (
    OnnxBuilder,
    Operand,
    OpView,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    to_onnx,
)
from minigraph.tracing import tensors_in

_FLAGS = ("is_test", "use_global_stats", "trainable_statistics")


def is_frozen(is_test: bool, use_global_stats: bool, trainable_statistics: bool) -> bool:
    """Whether the running statistics are used as they are, in place of the batch's."""
    return use_global_stats or (is_test and not trainable_statistics)


def _forward(
    x: Symbol,
    running: tuple[Symbol, Symbol],
    scale: Symbol | None,
    bias: Symbol | None,
    momentum: float,
    epsilon: float,
    data_format: str,
    frozen: bool,
) -> Any:
    mean, variance = running if frozen else k.batch_moments(x, data_format)
    if not frozen:
        running = (
            k.moving_average(x, running[0], mean, momentum),
            k.moving_average(x, running[1], variance, momentum),
        )
    # What Paddle calls the saved variance is this.
    inverse_std = k.inverse_std(variance, epsilon)
    out = k.batch_norm(x, mean, inverse_std, tensors_in(scale), tensors_in(bias), data_format)
    return out, *running, mean, inverse_std, k.reserve_space()


@legacy_op(
    "batch_norm",
    "Y MeanOut VarianceOut SavedMean SavedVariance ReserveSpace",
    api_order="X Mean Variance Scale Bias is_test momentum epsilon data_layout "
    "use_global_stats trainable_statistics",
)
def legacy_batch_norm(
    X: Symbol,
    Mean: Symbol,
    Variance: Symbol,
    Scale: Symbol | None = None,
    Bias: Symbol | None = None,
    *,
    is_test: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-5,
    data_layout: str = "NCHW",
    use_global_stats: bool = False,
    trainable_statistics: bool = False,
) -> Any:
    frozen = is_frozen(is_test, use_global_stats, trainable_statistics)
    return _forward(X, (Mean, Variance), Scale, Bias, momentum, epsilon, data_layout, frozen)


@legacy_batch_norm.gradient_op("X", "Scale", "Bias")
def _(
    X: Symbol,
    SavedMean: Symbol,
    SavedVariance: Symbol,
    Y_GRAD: Symbol,
    Scale: Symbol | None = None,
    *,
    is_test: bool = False,
    data_layout: str = "NCHW",
    use_global_stats: bool = False,
    trainable_statistics: bool = False,
) -> Any:
    frozen = is_frozen(is_test, use_global_stats, trainable_statistics)
    saved = SavedMean, SavedVariance
    return k.batch_norm_grad(X, Y_GRAD, *saved, tensors_in(Scale), data_layout, frozen)


@pir_op("pd_op.batch_norm_", "out mean_out variance_out saved_mean saved_variance reserve_space")
def pir_batch_norm(
    x: Symbol,
    mean: Symbol,
    variance: Symbol,
    scale: Symbol | None = None,
    bias: Symbol | None = None,
    *,
    is_test: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-5,
    data_format: str = "NCHW",
    use_global_stats: bool = False,
    trainable_statistics: bool = False,
) -> Any:
    frozen = is_frozen(is_test, use_global_stats, trainable_statistics)
    return _forward(x, (mean, variance), scale, bias, momentum, epsilon, data_format, frozen)


@pir_batch_norm.gradient_op("x", "scale", "bias")
def _(
    x: Symbol,
    saved_mean: Symbol,
    saved_variance: Symbol,
    out_grad: Symbol,
    scale: Symbol | None = None,
    *,
    is_test: bool = False,
    data_format: str = "NCHW",
    use_global_stats: bool = False,
    trainable_statistics: bool = False,
) -> Any:
    frozen = is_frozen(is_test, use_global_stats, trainable_statistics)
    saved = saved_mean, saved_variance
    return k.batch_norm_grad(x, out_grad, *saved, tensors_in(scale), data_format, frozen)


correspond(
    legacy_batch_norm,
    pir_batch_norm,
    x="X",
    mean="Mean",
    variance="Variance",
    scale="Scale",
    bias="Bias",
    data_format="data_layout",
    **{name: name for name in ("momentum", "epsilon", *_FLAGS)},
)
legacy_batch_norm.stored(in_place={"MeanOut": "Mean", "VarianceOut": "Variance"})


@api
def batch_norm(
    x: Operand,
    running_mean: Operand,
    running_var: Operand,
    weight: Operand | None = None,
    bias: Operand | None = None,
    training: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-05,
    data_format: str = "NCHW",
    use_global_stats: bool | None = None,
    name: str | None = None,
) -> Any:
    """Standardise each channel, then scale and shift it.

    In `training` it uses the batch's statistics, and each run moves the running ones towards them.
    `use_global_stats`, if given, decides that instead, even in a clone for testing.
    """
    formats = ("NC", "NCL", "NCHW", "NCDHW", "NLC", "NHWC", "NDHWC")
    if data_format not in formats:
        raise ValueError(f"data_format must be one of {list(formats)}, but is {data_format!r}")
    return normalized_batch(
        x,
        running_mean,
        running_var,
        weight,
        bias,
        is_test=not training,
        momentum=momentum,
        epsilon=epsilon,
        data_format="NCHW" if data_format[1] == "C" else "NHWC",
        use_global_stats=not training if use_global_stats is None else use_global_stats,
        trainable_statistics=use_global_stats is not None and not use_global_stats,
        name=name,
    )


def normalized_batch(x: Operand, mean: Operand, variance: Operand, *args: Any, **attrs: Any) -> Any:
    """The op's first result. The next two become `mean` and `variance`, if they can differ."""
    out, new_mean, new_variance, *_ = emit(pir_batch_norm, x, mean, variance, *args, **attrs)
    if not is_frozen(*(attrs[flag] for flag in _FLAGS)):
        overwrite(mean, new_mean)
        overwrite(variance, new_variance)
    return out


@to_onnx(pir_batch_norm, ranks=range(2, 6))
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    onnx.require(is_frozen(*(getattr(op, flag) for flag in _FLAGS)), "it is in training")
    scale, bias = (
        onnx("Expand", onnx.scalar(neutral, op.mean.dtype), onnx("Shape", op.mean))
        if given is None
        else given
        for given, neutral in ((op.scale, 1), (op.bias, 0))
    )

    def normalized(x: Any) -> Any:
        statistics = op.mean, op.variance
        return onnx("BatchNormalization", x, scale, bias, *statistics, epsilon=float(op.epsilon))

    return channels_first(onnx, op.x, op.data_format, normalized), op.mean, op.variance
