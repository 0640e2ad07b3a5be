"""batch_norm. In PIR it is pure: new running statistics reach the scope through `set_parameter`."""

from typing import Any

from minigraph.core.dtypes import FLOATS
from minigraph.ir.common.history import CaseView, Changed, Departure, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.nn import normalization as k
from minigraph.ops.creation.assign import overwrite
from minigraph.ops.nn.layouts import as_image_layout
from minigraph.ops.nn.onnx_windows import channels_first
from minigraph.tracing import Symbol, tensors_in

_FLAGS = ("is_test", "use_global_stats", "trainable_statistics")


def is_frozen(is_test: bool, use_global_stats: bool, trainable_statistics: bool) -> bool:
    """Whether the running statistics are used as they are, in place of the batch's."""
    return use_global_stats or (is_test and not trainable_statistics)


@op(
    "batch_norm_",
    "out mean_out variance_out saved_mean saved_variance reserve_space",
    dtypes=FLOATS,
    legacy=LegacyForm(
        outputs="Y MeanOut VarianceOut SavedMean SavedVariance ReserveSpace",
        in_place={"MeanOut": "Mean", "VarianceOut": "Variance"},
    ),
    data_format="data_layout",
)
def batch_norm_op(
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
) -> tuple[Symbol, ...]:
    running_mean, running_variance = mean, variance
    if not is_frozen(is_test, use_global_stats, trainable_statistics):
        mean, variance = k.batch_moments(x, data_format)
        running_mean = k.moving_average(x, running_mean, mean, momentum)
        running_variance = k.moving_average(x, running_variance, variance, momentum)
    inverse_std = k.inverse_std(variance, epsilon)  # which Paddle calls the saved variance
    out = k.batch_norm(x, mean, inverse_std, tensors_in(scale), tensors_in(bias), data_format)
    return out, running_mean, running_variance, mean, inverse_std, k.reserve_space()


@batch_norm_op.grad("x", "scale", "bias")
def _(
    x: Symbol,
    saved_mean: Symbol,
    saved_variance: Symbol,
    out_grad: Symbol,
    scale: Symbol | None,
    is_test: bool,
    data_format: str,
    use_global_stats: bool,
    trainable_statistics: bool,
) -> tuple[Symbol, ...]:
    frozen = is_frozen(is_test, use_global_stats, trainable_statistics)
    return k.batch_norm_grad(
        x, out_grad, saved_mean, saved_variance, tensors_in(scale), data_format, frozen
    )


@export("nn.functional")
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
) -> Operand:
    """Standardise each channel, then scale and shift it.

    In `training` it uses the batch's statistics, and each run moves the running ones towards them.
    `use_global_stats`, if given, decides that instead, even in a clone for testing.
    """
    return normalized_batch(
        x,
        running_mean,
        running_var,
        weight,
        bias,
        is_test=not training,
        momentum=momentum,
        epsilon=epsilon,
        data_format=as_image_layout(data_format),
        use_global_stats=not training if use_global_stats is None else use_global_stats,
        trainable_statistics=use_global_stats is not None and not use_global_stats,
        name=name,
    )


def normalized_batch(
    x: Operand, mean: Operand, variance: Operand, *args: object, **attrs: Any
) -> Operand:
    """The op's first result. The next two become `mean` and `variance`, if they can differ."""
    out, new_mean, new_variance, *_ = emit(batch_norm_op, x, mean, variance, *args, **attrs)
    if not is_frozen(*(attrs[flag] for flag in _FLAGS)):
        overwrite(mean, new_mean)
        overwrite(variance, new_variance)
    return out


@to_onnx(batch_norm_op, ranks=range(2, 6))
def _(onnx: OnnxBuilder, op: Pir.batch_norm_) -> tuple[Wire, ...]:
    onnx.require(
        is_frozen(op.is_test, op.use_global_stats, op.trainable_statistics), "it is in training"
    )
    scale, bias = (
        onnx("Expand", onnx.scalar(neutral, op.mean.dtype), onnx("Shape", op.mean))
        if given is None
        else given
        for given, neutral in ((op.scale, 1), (op.bias, 0))
    )

    def normalized(x: Wire) -> Wire:
        statistics = op.mean, op.variance
        return onnx("BatchNormalization", x, scale, bias, *statistics, epsilon=float(op.epsilon))

    return channels_first(onnx, op.x, op.data_format, normalized), op.mean, op.variance


def _is_frozen(op: CaseView) -> bool:
    return is_frozen(*(getattr(op, flag) for flag in _FLAGS))


def _legacy(arguments: str, result: int = 0) -> str:
    outputs = "Y MeanOut=Mean VarianceOut=Variance SavedMean SavedVariance ReserveSpace"
    statistics = "Mean=float32([1]), Variance=float32([1])"
    return f"legacy_op('batch_norm', {outputs!r}, {statistics}, {arguments})[{result}]"


batch_norm_op.record(
    Fault(
        "Training `batch_norm` on one element for each channel returns the input",
        "F.batch_norm(float32([[3]]), paddle.zeros([1]), paddle.ones([1]), paddle.ones([1]), "
        "paddle.zeros([1]), True)",
        paddle2="float32 1x1 [3]",
        paddle3="float32 1x1 [3]",
        minigraph="float32 1x1 [0]",
        shows=(Symptom("differs", lambda op: op.X.size == op.Mean.size and not _is_frozen(op)),),
    ),
    Fault(
        "Outside training, the gradient of `batch_norm` ignores `use_global_stats=False`",
        "grad(F.batch_norm(float32([[1], [3]]), paddle.zeros([1]), paddle.ones([1]), "
        "paddle.ones([1]), paddle.zeros([1]), epsilon=0.0, use_global_stats=False))",
        paddle2="float32 2x1 [1, 2]",
        paddle3="float32 2x1 [1, 2]",
        minigraph="float32 2x1 [0, 0]",
        shows=(
            Symptom(
                "differs",
                lambda op: op.is_test and not _is_frozen(op),
                kind="gradient",
                results="X Scale",
            ),
        ),
    ),
    Fault(
        "`batch_norm` with only one of a weight and a bias gives it no gradient",
        "grad(F.batch_norm(float32([[3]]), paddle.zeros([1]), paddle.ones([1]), float32([1]), "
        "epsilon=0.0))",
        paddle2="RuntimeError",
        paddle3="float32 1x1 [1]; None",
        minigraph="float32 1x1 [1]; float32 [3]",
        shows=(
            Symptom(
                "differs",
                lambda op: op.Scale is None or op.Bias is None,
                kind="gradient",
                results="Scale Bias",
            ),
            Symptom(
                "refuses",
                kind="gradient",
                routes="legacy pir_translated",
                says=r"null at same time|No Input\(Scale\) found for BatchNormGrad",
            ),
        ),
    ),
    Changed(
        (3, 0),
        "A `batch_norm` that is cloned for testing needs no weight and no bias",
        _legacy("X=float32([[3]]), is_test=True, epsilon=0.0"),
        before="RuntimeError",
        after="float32 1x1 [2]",
        shows=(
            Symptom(
                "refuses",
                lambda op: op.is_test and (op.Scale is None or op.Bias is None),
                says="Invalid dimension to be accessed",
            ),
        ),
    ),
    Changed(
        (3, 1),
        "In training, the reserve space of `batch_norm` holds bytes",
        _legacy("X=float32([[3], [1]])", 5),
        before="float32 []",
        after="uint8 []",
        shows=(Symptom("differs", lambda op: not _is_frozen(op), results="ReserveSpace"),),
    ),
    Departure(
        "`batch_norm` sets its saved statistics and reserve space outside training, and of no data",
        _legacy("X=float32([[3]]), use_global_stats=True", 5),
        paddle2="float32 []",
        paddle3="float32 []",
        minigraph="uint8 []",
        shows=(
            Symptom(
                "differs",
                lambda op: _is_frozen(op) or not op.X.size,
                results="SavedMean SavedVariance ReserveSpace",
            ),
        ),
    ),
    Departure(
        "The legacy `batch_norm` takes an empty batch and any epsilon, as PIR's does",
        _legacy("X=float32([[3]]), use_global_stats=True, epsilon=3.0"),
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x1 [1]",
        shows=(
            Symptom(
                "refuses",
                lambda op: not (op.X.size and 0 <= op.epsilon <= 0.001),
                routes="legacy pir_translated",
                says="'epsilon' should be|but received 0",
            ),
        ),
    ),
)
