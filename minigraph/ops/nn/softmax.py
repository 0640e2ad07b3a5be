"""softmax, alone and with a cross-entropy."""

from typing import Any

from minigraph.core import dtypes
from minigraph.core.errors import require_default
from minigraph.kernels.math import unary
from minigraph.kernels.nn import softmax as k
from minigraph.ops.manipulation.views import unsqueeze
from minigraph.ops.math.cast import cast_if_needed
from minigraph.ops.math.pointwise import IS_TEST
from minigraph.ops.toolkit import (
    Operand,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    require_tensor,
    to_onnx,
)


@legacy_op("softmax")
def legacy_softmax(X: Symbol, *, axis: int = -1) -> Any:
    return k.softmax(X, axis)


@legacy_softmax.gradient_op("X")
def _(Out: Symbol, Out_GRAD: Symbol, *, axis: int = -1) -> Any:
    return k.softmax_grad(Out, Out_GRAD, axis)


@pir_op("pd_op.softmax")
def pir_softmax(x: Symbol, *, axis: int = -1) -> Any:
    return k.softmax(x, axis)


@pir_softmax.gradient_op("x")
def _(out: Symbol, out_grad: Symbol, *, axis: int = -1) -> Any:
    return k.softmax_grad(out, out_grad, axis)


correspond(legacy_softmax, pir_softmax, x="X", axis="axis")
legacy_softmax.stored(ignored={**IS_TEST, "data_format": None})


@api
def softmax(
    x: Operand, axis: int = -1, dtype: object = None, name: str | None = None, *, out: None = None
) -> Any:
    """exp(x) over its sum along `axis`, of `x` cast to `dtype`."""
    require_default("out", out, None)
    if dtype is not None:
        x = cast_if_needed(require_tensor(x), dtypes.as_dtype(dtype))
    return emit(pir_softmax, x, axis, name=name)


def _cross_entropy(x: Symbol, label: Symbol, use_softmax: bool, *how: object) -> Any:
    """Without `use_softmax`, `x` holds probabilities, and is the first result as it is."""
    if use_softmax:
        return k.cross_entropy(x, label, *how)
    return unary.identity(x), k.log_loss(x, label, *how)


@legacy_op(
    "softmax_with_cross_entropy",
    "Softmax Loss",
    api_order="Logits Label soft_label use_softmax numeric_stable_mode ignore_index axis",
)
def legacy_cross_entropy(
    Logits: Symbol,
    Label: Symbol,
    *,
    soft_label: bool = False,
    use_softmax: bool = True,
    ignore_index: int = -100,
    axis: int = -1,
) -> Any:
    return _cross_entropy(Logits, Label, use_softmax, soft_label, ignore_index, axis)


@legacy_cross_entropy.gradient_op("Logits")
def _(
    Softmax: Symbol,
    Label: Symbol,
    Softmax_GRAD: Symbol,
    Loss_GRAD: Symbol,
    *,
    soft_label: bool = False,
    use_softmax: bool = True,
    ignore_index: int = -100,
    axis: int = -1,
) -> Any:
    grads = Softmax_GRAD, Loss_GRAD
    gradient = k.cross_entropy_grad if use_softmax else k.log_loss_grad
    return gradient(Softmax, Label, *grads, soft_label, ignore_index, axis)


@pir_op(
    "pd_op.cross_entropy_with_softmax",
    "softmax loss",
    api_order="input label soft_label use_softmax numeric_stable_mode ignore_index axis",
)
def pir_cross_entropy(
    input: Symbol,
    label: Symbol,
    *,
    soft_label: bool = False,
    use_softmax: bool = True,
    ignore_index: int = -100,
    axis: int = -1,
) -> Any:
    return _cross_entropy(input, label, use_softmax, soft_label, ignore_index, axis)


@pir_cross_entropy.gradient_op("input")
def _(
    softmax: Symbol,
    label: Symbol,
    softmax_grad: Symbol,
    loss_grad: Symbol,
    *,
    soft_label: bool = False,
    use_softmax: bool = True,
    ignore_index: int = -100,
    axis: int = -1,
) -> Any:
    grads = softmax_grad, loss_grad
    gradient = k.cross_entropy_grad if use_softmax else k.log_loss_grad
    return gradient(softmax, label, *grads, soft_label, ignore_index, axis)


correspond(
    legacy_cross_entropy,
    pir_cross_entropy,
    input="Logits",
    label="Label",
    soft_label="soft_label",
    use_softmax="use_softmax",
    ignore_index="ignore_index",
    axis="axis",
)
for _op in (legacy_cross_entropy, pir_cross_entropy):
    _op.stored(ignored={"numeric_stable_mode": True})
legacy_cross_entropy.version_elsewhere = 1


@api
def softmax_with_cross_entropy(
    logits: Operand,
    label: Operand,
    soft_label: bool = False,
    ignore_index: int = -100,
    numeric_stable_mode: bool = True,
    return_softmax: bool = False,
    axis: int = -1,
) -> Any:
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
    probabilities, loss = emit(pir_cross_entropy, logits, label, *how)
    return (loss, probabilities) if return_softmax else loss


to_onnx(pir_softmax, ranks=range(1, 64))(lambda onnx, op: onnx("Softmax", op.x, axis=op.axis))
