"""softmax: alone, as a logarithm, and with a cross-entropy."""

import numpy as np

from minigraph.core import dtypes
from minigraph.core.errors import require_default
from minigraph.ir.common.history import CaseView, Changed, Departure, Fault, OtherVersion, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.math import unary
from minigraph.kernels.nn import softmax as k
from minigraph.ops.arguments import DTypeLike, require_tensor
from minigraph.ops.manipulation.views import unsqueeze
from minigraph.ops.math.cast import cast_if_needed
from minigraph.ops.math.pointwise import IS_TEST
from minigraph.tracing import Symbol


@op("softmax", dtypes=dtypes.FLOATS, legacy=LegacyForm(ignores=IS_TEST | {"data_format": None}))
def softmax_op(x: Symbol, *, axis: int = -1) -> Symbol:
    return k.softmax(x, axis)


@softmax_op.grad("x")
def _(out: Symbol, out_grad: Symbol, axis: int) -> Symbol:
    return k.softmax_grad(out, out_grad, axis)


@export("paddle", "nn.functional", method=True)
def softmax(
    x: Operand,
    axis: int = -1,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    out: None = None,
) -> Operand:
    """exp(x) over its sum along `axis`, of `x` cast to `dtype`."""
    require_default("out", out, None)
    return emit(softmax_op, _cast_to(x, dtype), axis, name=name)


def _cast_to(x: Operand, dtype: DTypeLike | None) -> Operand:
    return x if dtype is None else cast_if_needed(require_tensor(x), dtypes.as_dtype(dtype))


@op("log_softmax", dtypes=dtypes.FLOATS)
def log_softmax_op(x: Symbol, *, axis: int = -1) -> Symbol:
    return k.log_softmax(x, axis)


@log_softmax_op.grad("x")
def _(out: Symbol, out_grad: Symbol, axis: int) -> Symbol:
    return k.log_softmax_grad(out, out_grad, axis)


@export("nn.functional")
def log_softmax(
    x: Operand, axis: int = -1, dtype: DTypeLike | None = None, name: str | None = None
) -> Operand:
    """The logarithm of `softmax`, which stays finite where that would round to 0."""
    return emit(log_softmax_op, _cast_to(x, dtype), axis, name=name)


_ALWAYS_STABLE = {"numeric_stable_mode": True}


@op(
    "cross_entropy_with_softmax",
    "softmax loss",
    dtypes=dtypes.FLOATS,
    legacy=LegacyForm("softmax_with_cross_entropy", ignores=_ALWAYS_STABLE),
    api_order="input label soft_label use_softmax numeric_stable_mode ignore_index axis",
    ignores=_ALWAYS_STABLE,
    input="Logits",
)
def cross_entropy_op(
    input: Symbol,
    label: Symbol,
    *,
    soft_label: bool = False,
    use_softmax: bool = True,
    ignore_index: int = -100,
    axis: int = -1,
) -> tuple[Symbol, ...]:
    """Without `use_softmax`, `input` holds probabilities, and is the first result as it is."""
    if use_softmax:
        return k.cross_entropy(input, label, soft_label, ignore_index, axis)
    return unary.identity(input), k.log_loss(input, label, soft_label, ignore_index, axis)


@cross_entropy_op.grad("input")
def _(
    softmax: Symbol,
    label: Symbol,
    softmax_grad: Symbol,
    loss_grad: Symbol,
    soft_label: bool,
    use_softmax: bool,
    ignore_index: int,
    axis: int,
) -> Symbol:
    gradient = k.cross_entropy_grad if use_softmax else k.log_loss_grad
    return gradient(softmax, label, softmax_grad, loss_grad, soft_label, ignore_index, axis)


def _has_distant_logits(op: CaseView) -> bool:
    logits = op.X if "X" in op.arguments else op.Logits
    if not logits.ndim or not op.arguments.get("use_softmax", True):
        return False
    return bool((logits < logits.max(op.axis, keepdims=True, initial=-np.inf) - 64).any())


def _weighs_a_bad_logarithm_by_0(op: CaseView) -> bool:
    if not op.soft_label:
        return False
    unweighed = op.Logits[op.Label == 0]
    return not (np.isfinite(unweighed) & (op.use_softmax | (unweighed > 0))).all()


_RAISES_LOGITS = Fault(
    "`softmax` and its cross-entropy raise every logit to within 64 of the largest",
    "F.softmax(float32([0, -inf]))",
    paddle2="float32 [1, 1.6038109e-28]",
    paddle3="float32 [1, 1.6038109e-28]",
    minigraph="float32 [1, 0]",
    shows=(Symptom("differs", _has_distant_logits, results="Loss Logits X"),),
)
cross_entropy_op.record(
    OtherVersion(1),
    Fault(
        "The cross-entropy's gradient assumes that soft labels sum to 1",
        "grad(F.softmax_with_cross_entropy(float32([[0, 0]]), paddle.assign(np.float32([[0.5, "
        "1.5]])), True))",
        paddle2="float32 1x2 [0, -1]",
        paddle3="float32 1x2 [0, -1]",
        minigraph="float32 1x2 [0.5, -0.5]",
        shows=(
            Symptom(
                "differs",
                lambda op: (
                    op.soft_label
                    and op.use_softmax
                    and (abs(op.Label.sum(op.axis) - 1) > 1e-13).any()
                ),
                kind="gradient",
            ),
        ),
    ),
    Fault(
        "No gradient flows through the softmax that the cross-entropy returns",
        "grad(F.softmax_with_cross_entropy(float32([[0, 0]]), int64([[0]]), "
        "return_softmax=True)[1])",
        paddle2="nothing",
        paddle3="float32 1x2 [0, 0]",
        minigraph="float32 1x2 [-0.25, 0.25]",
        shows=(
            Symptom("differs", lambda op: np.any(op.cotangents.get("Softmax")), kind="gradient"),
            Symptom("differs", lambda op: "Loss" not in op.cotangents, kind="gradient"),
        ),
    ),
    Fault(
        "The cross-entropy of a probability of 0 is 1e20",
        "legacy_op('softmax_with_cross_entropy', 'Softmax Loss', Logits=float32([[0, 1]]), "
        "Label=int64([[0]]), use_softmax=False)[1]",
        paddle2="float32 1x1 [1e+20]",
        paddle3="float32 1x1 [1e+20]",
        minigraph="float32 1x1 [inf]",
        shows=(
            Symptom("differs", lambda op: not (op.use_softmax or op.Logits.all()), results="Loss"),
        ),
    ),
    _RAISES_LOGITS,
    Departure(
        "A class whose soft label is 0 adds nothing to the loss, whatever its probability",
        "legacy_op('softmax_with_cross_entropy', 'Softmax Loss', Logits=float32([nan, 1]), "
        "Label=float32([0, 1]), soft_label=True, use_softmax=False)[1]",
        paddle2="float32 [nan]",
        paddle3="float32 [nan]",
        minigraph="float32 [0]",
        shows=(Symptom("differs", _weighs_a_bad_logarithm_by_0, results="Loss Logits"),),
    ),
    Departure(
        "A hard label may lack the axis of classes in PIR too",
        "F.softmax_with_cross_entropy(float32([[0, 0]]), int64([0]))",
        paddle2="float32 1x1 [0.6931472]",
        paddle3="ValueError",
        minigraph="float32 1x1 [0.6931472]",
    ),
    Departure(
        "A label that is no class is a ValueError",
        "F.softmax_with_cross_entropy(float32([[0, 0]]), int64([[2]]))",
        paddle2="IndexError",
        paddle3="IndexError",
        minigraph="ValueError",
    ),
)


@export("nn.functional")
def softmax_with_cross_entropy(
    logits: Operand,
    label: Operand,
    soft_label: bool = False,
    ignore_index: int = -100,
    numeric_stable_mode: bool = True,
    return_softmax: bool = False,
    axis: int = -1,
) -> Operand | tuple[Operand, Operand]:
    """The cross-entropy along `axis`, which keeps a size of 1; and the softmax, if asked for.

    A hard label is the index of a class, or `ignore_index` for a loss of 0. Soft labels weigh every
    class, and get no gradient. The computation is always the numerically stable one.
    """
    rank = require_tensor(logits, "logits").ndim
    if not rank or require_tensor(label, "label").ndim > rank:
        raise ValueError(
            f"the logits need an axis of classes and the label's, but are {logits.type}"
        )
    if not soft_label and label.ndim == rank - 1:
        label = unsqueeze(label, axis)
    how = soft_label, True, ignore_index, axis
    probabilities, loss = emit(cross_entropy_op, logits, label, *how)
    return (loss, probabilities) if return_softmax else loss


@to_onnx(softmax_op, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: Pir.softmax) -> Wire:
    return onnx("Softmax", op.x, axis=op.axis)


@to_onnx(log_softmax_op, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: Pir.log_softmax) -> Wire:
    return onnx("LogSoftmax", op.x, axis=op.axis)


log_softmax_op.record(
    Fault(
        "`log_softmax` takes no logit to be more than 64 below the largest",
        "F.log_softmax(float32([0, -100]))",
        paddle2="float32 [0, -64]",
        paddle3="float32 [0, -64]",
        minigraph="float32 [0, -100]",
        shows=(Symptom("differs", _has_distant_logits),),
    )
)
softmax_op.record(
    Changed(
        (3, 2),
        "Tensors have a `softmax` method",
        "float32([3, 3]).softmax(0)",
        before="AttributeError",
        after="float32 [0.5, 0.5]",
    ),
    _RAISES_LOGITS,
)
