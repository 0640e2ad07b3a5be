"""Which equations each release's einsum takes, and how the others are written for it."""

import re
from collections.abc import Sequence

from minigraph.ir.common.building import Build
from minigraph.ir.common.history import CaseView, Changed, Departure, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.fields import Legacy, Pir
from minigraph.kernels.math.equations import Equation
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.math.einsum import equation_of, legacy_einsum, pir_einsum


def _broadcast_axes(equation: Equation, shapes: Sequence[Sequence[int]]) -> list[list[int]]:
    """For each operand, its axes of size 1 that may be longer in the other."""
    sizes = equation.sizes(list(map(tuple, shapes)))
    return [
        [axis for axis, label in enumerate(term) if shape[axis] == 1 != sizes[label]]
        for term, shape in zip(equation.terms, shapes, strict=True)
    ]


def _broadcasts(op: CaseView) -> bool:
    return any(
        _broadcast_axes(equation_of(op.equation, op.Operands), [x.shape for x in op.Operands])
    )


def _is_plain(text: str) -> bool:
    """Whether Paddle 3's op reads it. Paddle 2's also reads an ellipsis."""
    return re.fullmatch("[a-z,]*->[a-z]*", text) is not None


def _plain(text: str, operands: Sequence[Operand] | Operand) -> str:
    if not _is_plain(spelled := str(equation_of(text, operands).relettered())):
        raise NotImplementedError(f"{text} has more than 26 labels")
    return spelled


_BROADCASTS = Changed(
    (3, 0),
    "`einsum` broadcasts a labelled axis",
    "paddle.einsum('i,i->', float32([2]), float32([1, 2]))",
    before="ValueError",
    after="float32 6",
    shows=(Symptom("refuses", _broadcasts, says="Same label have different shapes"),),
)
_ELLIPSIS = Departure(
    "The `einsum` op still reads an ellipsis, which Paddle 3 leaves to the function",
    "legacy_op('einsum', 'Out InnerCache XShape', Operands=[float32([[1, 2]])], "
    "equation='...i->...')[0]",
    paddle2="float32 [3]",
    paddle3="ValueError",
    minigraph="float32 [3]",
    shows=(Symptom("refuses crashes differs", lambda op: "..." in op.equation, since=(3, 0)),),
)
_ANY_EQUATION = Departure(
    "The `einsum` op takes capitals, spaces and an implied result",
    "legacy_op('einsum', 'Out InnerCache XShape', Operands=[float32([1, 2])], equation='i')[0]",
    paddle2="crash",
    paddle3="crash",
    minigraph="float32 [1, 2]",
    shows=(
        Symptom("refuses crashes differs", lambda op: not _is_plain(op.equation.replace(".", ""))),
    ),
)
legacy_einsum.record(
    _BROADCASTS,
    _ELLIPSIS,
    _ANY_EQUATION,
    Fault(
        "The gradient of `einsum` fails where it broadcasts",
        "grad(paddle.einsum('ij,ij->i', float32([[1, 2]]), float32([[1], [2]])))",
        paddle2="ValueError",
        paddle3="RuntimeError",
        minigraph="float32 1x2 [5, 5]; float32 2x1 [3, 6]",
        shows=(Symptom("refuses", _broadcasts, kind="gradient", says="out of bound"),),
    ),
)


@legacy_einsum.written_as(_BROADCASTS)
def _(build: Build, op: Legacy.einsum) -> object:
    """An operand is the same all along an axis that it broadcasts, so it can do without it."""
    equation = equation_of(op.equation, op.Operands)
    dropped = _broadcast_axes(equation, [x.type.shape for x in op.Operands])
    if not any(dropped):
        return None
    operands, terms = list[Operand](), list[str]()
    for x, term, axes in zip(op.Operands, equation.terms, dropped, strict=True):
        operands.append(in_pir_terms(build)("pd_op.squeeze", x, axes) if axes else x)
        terms.append("".join(label for axis, label in enumerate(term) if axis not in axes))
    return build(legacy_einsum, operands, str(Equation(tuple(terms), equation.result)))


@legacy_einsum.written_as(_ANY_EQUATION, until=(3, 0))
def _(build: Build, op: Legacy.einsum) -> object:
    """An ellipsis stays, since only there does Paddle 2 broadcast sizes that are open."""
    return None if _is_plain(op.equation.replace(".", "")) else _spelled_out(build, op)


@legacy_einsum.written_as(_ELLIPSIS, since=(3, 0))
def _spelled_out(build: Build, op: Legacy.einsum) -> object:
    if _is_plain(op.equation):
        return None
    return build(legacy_einsum, op.Operands, _plain(op.equation, op.Operands))


@pir_einsum.written_as(_ELLIPSIS)
def _(build: Build, op: Pir.einsum) -> object:
    return None if _is_plain(op.equation) else build(pir_einsum, op.x, _plain(op.equation, op.x))
