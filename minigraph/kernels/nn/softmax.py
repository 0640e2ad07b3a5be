"""softmax, and the cross-entropy between it and labels."""

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import FLOATS, INTEGERS
from minigraph.core.types import Shape, TensorType
from minigraph.kernels.canonical import canonical
from minigraph.kernels.deferred_checks import any_fault
from minigraph.kernels.inference import like_first, same_dtype
from minigraph.kernels.math.reduction import total
from minigraph.kernels.precision import narrow, select
from minigraph.tracing import Array, Backend, Rule, Symbol, kernel


def _below_peak(xp: Backend, x: Array, axis: int) -> Array:
    """`x` less its maximum along `axis`, so that its exponential cannot overflow."""
    wide = canonical(xp, x)
    if not x.size:
        return wide
    return wide - xp.max(wide, axis=shapes.reduction_axes([axis], x.ndim), keepdims=True)


def _sum_along(xp: Backend, x: Array, axis: int) -> Array:
    return total(xp, x, (axis,), True)


def _through_softmax(xp: Backend, out: Array, out_grad: Array, axis: int) -> Array:
    return (out_grad - _sum_along(xp, out_grad * out, axis)) * out


def _infer_softmax(x: Symbol, axis: int) -> TensorType:
    shapes.normalize_axis(axis, x.ndim)
    return x.type


@kernel(_infer_softmax, dtypes=FLOATS)
def softmax(xp: Backend, x: Array, axis: int) -> Array:
    weights = xp.exp(_below_peak(xp, x, axis))
    weights /= _sum_along(xp, weights, axis)
    return narrow(weights, x)


@kernel(like_first(FLOATS))
def softmax_grad(xp: Backend, out: Array, out_grad: Array, axis: int) -> Array:
    return narrow(_through_softmax(xp, canonical(xp, out), canonical(xp, out_grad), axis), out)


@kernel(_infer_softmax, dtypes=FLOATS)
def log_softmax(xp: Backend, x: Array, axis: int) -> Array:
    shifted = _below_peak(xp, x, axis)
    return narrow(shifted - xp.log(_sum_along(xp, xp.exp(shifted), axis)), x)


@kernel(like_first(FLOATS))
def log_softmax_grad(xp: Backend, out: Array, out_grad: Array, axis: int) -> Array:
    gradient = canonical(xp, out_grad)
    return narrow(gradient - xp.exp(canonical(xp, out)) * _sum_along(xp, gradient, axis), out)


def _loss_shape(logits: Shape, label: Shape, is_soft: bool, axis: int) -> Shape:
    if not logits:
        raise ValueError("the logits need an axis of classes, but are 0-D")
    loss = shapes.reduced(logits, [axis], True)
    if not shapes.compatible(label, wanted := logits if is_soft else loss):
        raise ValueError(
            f"for logits of shape {list(logits)}, the label must have the shape {list(wanted)}, "
            f"but has {list(label)}"
        )
    return loss


def _targets(
    xp: Backend, like: Array, label: Array, is_soft: bool, ignore_index: int, axis: int
) -> Array:
    """The weight of every class. A hard label gives 1 to its own, or to none if it is ignored."""
    if is_soft:
        return canonical(xp, label)
    label = label.astype("int64", copy=False)
    classes = xp.arange(like.shape[axis], dtype="int64")
    trailing = like.ndim - 1 - axis % like.ndim
    hits = (label == classes.reshape(classes.shape + (1,) * trailing)) & (label != ignore_index)
    return hits.astype(like.dtype)


def _require_classes(xp: Backend, label: Array, count: int, ignore_index: int) -> None:
    label = label.astype("int64", copy=False)
    if any_fault(xp, ((label < 0) | (label >= count)) & (label != ignore_index)):
        raise ValueError(f"a label is neither in [0, {count}) nor the ignore_index, {ignore_index}")


def _infer_cross_entropy(
    logits: Symbol, label: Symbol, is_soft: bool, ignore_index: int, axis: int
) -> tuple[TensorType, TensorType]:
    same_dtype((logits, label) if is_soft else (logits,), FLOATS)
    if not is_soft:
        dtypes.require(label.dtype, INTEGERS, "a hard label")
    dtypes.convert_number(ignore_index, dtypes.int32)  # raises if no file could hold it
    loss = _loss_shape(logits.shape, label.shape, is_soft, axis)
    return logits.type, TensorType(logits.dtype, loss)


@kernel(Rule(_infer_cross_entropy, FLOATS))
def cross_entropy(
    xp: Backend, logits: Array, label: Array, is_soft: bool, ignore_index: int, axis: int
) -> tuple[Array, Array]:
    """The softmax and the loss."""
    _loss_shape(logits.shape, label.shape, is_soft, axis)
    if not is_soft:
        _require_classes(xp, label, logits.shape[axis], ignore_index)
    shifted = _below_peak(xp, logits, axis)
    weights = xp.exp(shifted)
    partition = _sum_along(xp, weights, axis)
    targets = _targets(xp, shifted, label, is_soft, ignore_index, axis)
    terms = select(xp, targets != 0, targets * (xp.log(partition) - shifted))
    return narrow(weights / partition, logits), narrow(_sum_along(xp, terms, axis), logits)


@kernel(like_first(FLOATS))
def cross_entropy_grad(
    xp: Backend,
    softmax: Array,
    label: Array,
    softmax_grad: Array,
    loss_grad: Array,
    is_soft: bool,
    ignore_index: int,
    axis: int,
) -> Array:
    out, out_grad = canonical(xp, softmax), canonical(xp, softmax_grad)
    targets = _targets(xp, out, label, is_soft, ignore_index, axis)
    of_loss = (out * _sum_along(xp, targets, axis) - targets) * canonical(xp, loss_grad)
    # A sample that counts for nothing, such as padding, gets 0 even if its logits are not finite.
    counts = xp.any((targets != 0) | (out_grad != 0), axis=axis, keepdims=True)
    return narrow(select(xp, counts, of_loss + _through_softmax(xp, out, out_grad, axis)), softmax)


def _infer_log_loss(
    probabilities: Symbol, label: Symbol, is_soft: bool, ignore_index: int, axis: int
) -> TensorType:
    return _infer_cross_entropy(probabilities, label, is_soft, ignore_index, axis)[1]


@kernel(Rule(_infer_log_loss, FLOATS))
def log_loss(
    xp: Backend, probabilities: Array, label: Array, is_soft: bool, ignore_index: int, axis: int
) -> Array:
    """The cross-entropy of what is a softmax already."""
    _loss_shape(probabilities.shape, label.shape, is_soft, axis)
    if not is_soft:
        _require_classes(xp, label, probabilities.shape[axis], ignore_index)
    wide = canonical(xp, probabilities)
    targets = _targets(xp, wide, label, is_soft, ignore_index, axis)
    terms = select(xp, targets != 0, targets * -xp.log(wide))
    return narrow(_sum_along(xp, terms, axis), probabilities)


@kernel(like_first(FLOATS))
def log_loss_grad(
    xp: Backend,
    probabilities: Array,
    label: Array,
    copy_grad: Array,
    loss_grad: Array,
    is_soft: bool,
    ignore_index: int,
    axis: int,
) -> Array:
    wide = canonical(xp, probabilities)
    targets = _targets(xp, wide, label, is_soft, ignore_index, axis)
    of_loss = select(xp, targets != 0, targets / wide * canonical(xp, loss_grad))
    return narrow(canonical(xp, copy_grad) - of_loss, probabilities)
