"""einsum of one or two operands, as sums and a single batched matrix product."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from minigraph.core.dtypes import INDICES, INEXACT
from minigraph.core.types import TensorType
from minigraph.kernels.canonical import dense
from minigraph.kernels.inference import same_dtype
from minigraph.kernels.math.equations import Equation, parse
from minigraph.kernels.math.reduction import total
from minigraph.kernels.precision import conjugate, narrow, widen
from minigraph.tracing import Array, Arrays, Backend, Rule, Shaped, Symbol, kernel

Sizes = Mapping[str, int]


class _Factor(NamedTuple):
    array: Array
    labels: str
    """One for each axis, and no two alike."""

    def arranged(self, labels: str) -> Array:
        return self.array.transpose([self.labels.index(label) for label in labels])


def _distinct(labels: Iterable[str]) -> str:
    return "".join(dict.fromkeys(labels))


def _unbroadcast(term: str, x: Shaped, sizes: Sizes) -> str:
    """The term without the labels along which `x` is broadcast."""
    return "".join(label for label, size in zip(term, x.shape, strict=True) if size == sizes[label])


def _factor(xp: Backend, x: Array, term: str, sizes: Sizes) -> _Factor:
    labels = _unbroadcast(term, x, sizes)
    x = widen(x).reshape([sizes[label] for label in labels])
    while repeated := next((label for label in labels if labels.count(label) > 1), ""):
        x = xp.diagonal(x, 0, labels.index(repeated), labels.rindex(repeated))
        before, _, rest = labels.partition(repeated)
        between, _, after = rest.rpartition(repeated)
        labels = before + between + after + repeated
    return _Factor(x, labels)


def _summed(xp: Backend, factor: _Factor, kept: str) -> _Factor:
    axes = tuple(axis for axis, label in enumerate(factor.labels) if label not in kept)
    labels = _distinct(label for label in factor.labels if label in kept)
    return _Factor(total(xp, factor.array, axes, False), labels) if axes else factor


def _product(xp: Backend, x: _Factor, y: _Factor, kept: str, sizes: Sizes) -> _Factor:
    x, y = _summed(xp, x, kept + y.labels), _summed(xp, y, kept + x.labels)
    batch = _distinct(label for label in x.labels if label in y.labels and label in kept)
    inner = _distinct(label for label in x.labels if label not in kept)
    rows = _distinct(label for label in x.labels if label not in y.labels)
    columns = _distinct(label for label in y.labels if label not in x.labels)

    def matrices(factor: _Factor, *groups: str) -> Array:
        shape = [math.prod(sizes[label] for label in group) for group in groups]
        return dense(xp, factor.arranged("".join(groups)).reshape(shape))

    product = xp.matmul(matrices(x, batch, rows, inner), matrices(y, batch, inner, columns))
    labels = batch + rows + columns
    return _Factor(product.reshape([sizes[label] for label in labels]), labels)


def _spread(xp: Backend, factor: _Factor, term: str, sizes: Sizes) -> Array:
    """Broadcast along the labels that it lacks, and put on the diagonal of those that repeat."""
    firsts = [axis for axis, label in enumerate(term) if term.index(label) == axis]
    own = [axis for axis in firsts if term[axis] in factor.labels]

    def along(*axes: int) -> list[int]:
        return [sizes[label] if axis in axes else 1 for axis, label in enumerate(term)]

    result = factor.arranged("".join(term[axis] for axis in own)).reshape(along(*own))
    for axis, label in enumerate(term):
        if axis not in firsts:
            steps = xp.arange(sizes[label])
            is_diagonal = steps.reshape(along(term.index(label))) == steps.reshape(along(axis))
            result = xp.where(is_diagonal, result, result.dtype.type(0))
    shape = tuple(sizes[label] for label in term)
    return result if result.shape == shape else xp.broadcast_to(result, shape)


def _contract(xp: Backend, factors: Sequence[_Factor], term: str, sizes: Sizes) -> Array:
    x, *others = factors
    result = _product(xp, x, others[0], term, sizes) if others else _summed(xp, x, term)
    return _spread(xp, result, term, sizes)


def _read(text: str, operands: Sequence[Shaped]) -> tuple[Equation, Sizes]:
    equation = parse(text, tuple(x.ndim for x in operands))
    return equation, equation.sizes([x.shape for x in operands])


def _infer_einsum(operands: list[Symbol], text: str) -> TensorType:
    dtype = same_dtype(operands, INDICES + INEXACT)
    if len(operands) > 2:
        raise ValueError(f"the op takes one operand or two, but got {len(operands)}")
    equation, sizes = _read(text, operands)
    return TensorType(dtype, tuple(sizes[label] for label in equation.result))


@kernel(Rule(_infer_einsum, INDICES + INEXACT))
def einsum(xp: Backend, operands: Arrays, text: str) -> Array:
    equation, sizes = _read(text, operands)
    pairs = zip(operands, equation.terms, strict=True)
    factors = [_factor(xp, x, term, sizes) for x, term in pairs]
    return narrow(_contract(xp, factors, equation.result, sizes), operands[0])


@kernel(lambda operands, out_grad, text, position: operands[position].type)
def einsum_grad(xp: Backend, operands: Arrays, out_grad: Array, text: str, position: int) -> Array:
    """The same contraction, in which that operand and the result have changed places."""
    equation, sizes = _read(text, operands)
    pairs = list(zip(operands, equation.terms, strict=True))
    x, term = pairs.pop(position)
    factors = [_factor(xp, conjugate(other), labels, sizes) for other, labels in pairs]
    factors.append(_factor(xp, out_grad, equation.result, sizes))
    return narrow(_contract(xp, factors, _unbroadcast(term, x, sizes), sizes).reshape(x.shape), x)
