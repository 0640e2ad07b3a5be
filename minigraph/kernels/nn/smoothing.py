"""Mixing labels with a prior distribution."""

from collections.abc import Sequence

from minigraph.core import shapes
from minigraph.core.dtypes import FLOATS
from minigraph.core.types import TensorType
from minigraph.kernels.inference import like_first, same_dtype
from minigraph.kernels.precision import narrow, scalar, widen
from minigraph.tracing import Array, Arrays, Backend, Rule, Shaped, Symbol, kernel


def _require_classes(label: Shaped, prior: Sequence[Shaped]) -> None:
    if not label.shape:
        raise ValueError("the label needs an axis of classes, but is 0-D")
    for given in prior:
        if not shapes.compatible((shapes.size(given.shape),), label.shape[-1:]):
            raise ValueError(
                f"the prior needs {label.shape[-1]} element(s), but is {list(given.shape)}"
            )


def _infer(label: Symbol, prior: list[Symbol], epsilon: float) -> TensorType:
    same_dtype((label, *prior), FLOATS)
    _require_classes(label, prior)
    return label.type


@kernel(Rule(_infer, FLOATS))
def smoothed(xp: Backend, label: Array, prior: Arrays, epsilon: float) -> Array:
    """The prior is a list of one array, or of none for the uniform distribution."""
    _require_classes(label, prior)
    share = scalar(epsilon, label)
    spread = widen(prior[0]).reshape(-1) * share if prior else share / max(label.shape[-1], 1)
    return narrow(widen(label) * (1 - share) + spread, label)


@kernel(like_first(FLOATS))
def smoothed_grad(xp: Backend, out_grad: Array, epsilon: float) -> Array:
    return narrow(widen(out_grad) * (1 - scalar(epsilon, out_grad)), out_grad)
