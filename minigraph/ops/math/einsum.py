"""einsum. The op takes one operand or two, and the function any number."""

import string
from collections.abc import Sequence
from itertools import combinations
from math import prod

from minigraph.core.types import OPEN
from minigraph.ir.common import kinds
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import CaseView, Changed, Departure, Symptom
from minigraph.ir.common.kinds import Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.correspondence import correspond
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.kernels.creation import filling
from minigraph.kernels.math import einsum as kernels
from minigraph.kernels.math.equations import Equation, parse
from minigraph.ops.arguments import require_tensor
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.tracing import Symbol

Results = tuple[Symbol, list[Symbol], list[Symbol]]


def _results(operands: Symbols, equation: str) -> Results:
    """Paddle keeps two tensors of each operand for its gradient. Here they hold nothing."""
    out = kernels.einsum(operands, equation)
    caches, shapes = ([filling.full((0,), 0, out.dtype) for _ in operands] for _ in range(2))
    return out, caches, shapes


def _gradients(operands: Symbols, out_grad: Symbol, equation: str) -> list[Symbol]:
    return [kernels.einsum_grad(operands, out_grad, equation, n) for n in range(len(operands))]


@legacy_op("einsum", "Out InnerCache XShape", dtypes=kernels.einsum.dtypes)
def legacy_einsum(Operands: Symbols, *, equation: str) -> Results:
    return _results(Operands, equation)


@legacy_einsum.gradient_op("Operands")
def legacy_einsum_grad(Operands: Symbols, Out_GRAD: Symbol, *, equation: str) -> list[Symbol]:
    return _gradients(Operands, Out_GRAD, equation)


@pir_op("pd_op.einsum", "out inner_cache xshape")
def pir_einsum(x: Symbols, *, equation: str) -> Results:
    return _results(x, equation)


@pir_einsum.gradient_op("x")
def pir_einsum_grad(x: Symbols, out_grad: Symbol, *, equation: str) -> list[Symbol]:
    return _gradients(x, out_grad, equation)


@to_pir(legacy_einsum, pir_einsum)
def _(build: Build, op: Legacy.einsum) -> object:
    return build(pir_einsum, op.Operands, op.equation)


@to_legacy(pir_einsum)
def _(build: Build, op: Pir.einsum) -> object:
    return build(legacy_einsum, op.x, op.equation)


correspond(
    legacy_einsum_grad, pir_einsum_grad, x="Operands", out_grad="Out_GRAD", equation="equation"
)


def _parsed(text: str, operands: Sequence[Operand] | Operand) -> Equation:
    symbols = operands.symbol if isinstance(operands, Operand) else operands
    return parse(text, tuple(x.ndim for x in symbols))


@export("paddle")
def einsum(equation: str, *operands: Operand) -> Operand:
    """Sums of products, in Einstein's notation. As in Paddle, a label's case does not count.

    Of more than two operands, the pair with the smallest product goes first.
    """
    pending = [require_tensor(x, "an operand") for x in operands]
    whole = _parsed(kinds.accept("equation", kinds.string, equation).lower(), pending)
    terms, sizes = list(whole.terms), whole.sizes([x.type.shape for x in pending])

    def still_needed(pair: tuple[int, int]) -> str:
        later = whole.result + "".join(term for n, term in enumerate(terms) if n not in pair)
        return "".join(dict.fromkeys(c for n in pair for c in terms[n] if c in later))

    def cost(pair: tuple[int, int]) -> tuple[int, int]:
        shape = [sizes[label] for label in still_needed(pair)]
        return shape.count(OPEN), abs(prod(shape))

    while len(pending) > 2:
        first, second = pair = min(combinations(range(len(pending)), 2), key=cost)
        step = Equation((terms[first], terms[second]), still_needed(pair))
        pending[first] = emit(pir_einsum, [pending[first], pending.pop(second)], str(step))[0]
        terms[first] = step.result
        del terms[second]
    return emit(pir_einsum, pending, str(Equation(tuple(terms), whole.result)))[0]


@to_onnx(pir_einsum)
def _(onnx: OnnxBuilder, op: Pir.einsum) -> tuple[Wire, list[Wire], list[Wire]]:
    equation = _parsed(op.equation, op.x)
    onnx.require(len(set(equation.result)) == len(equation.result), "it fills a diagonal")
    onnx.require(all(equation.terms), "an operand is 0-D")
    nothing = [onnx.constant([], x.dtype) for x in op.x]
    return onnx("Einsum", *op.x, equation=str(equation)), nothing, nothing


def _broadcast_axes(equation: Equation, shapes: Sequence[Sequence[int]]) -> list[list[int]]:
    """For each operand, its axes of size 1 that may be longer in the other."""
    sizes = equation.sizes(list(map(tuple, shapes)))
    return [
        [axis for axis, label in enumerate(term) if shape[axis] == 1 != sizes[label]]
        for term, shape in zip(equation.terms, shapes, strict=True)
    ]


def _broadcasts(op: CaseView) -> bool:
    return any(_broadcast_axes(_parsed(op.equation, op.Operands), [x.shape for x in op.Operands]))


def _in_lower_case(equation: Equation) -> str:
    text = str(equation)
    capitals = sorted(set(filter(str.isupper, text)))
    spare = [letter for letter in string.ascii_lowercase if letter not in text]
    if len(capitals) > len(spare):
        raise NotImplementedError(f"{text} has more than 26 labels")
    return text.translate(dict(zip(map(ord, capitals), spare, strict=False)))


_BROADCASTS = Changed(
    (3, 0),
    "`einsum` broadcasts a labelled axis",
    "paddle.einsum('i,i->', float32([2]), float32([1, 2]))",
    before="ValueError",
    after="float32 6",
    shows=(Symptom("refuses", _broadcasts),),
)
_ANY_EQUATION = Departure(
    "The `einsum` op takes an ellipsis, capitals, spaces and an implied result",
    "legacy_op('einsum', 'Out InnerCache XShape', Operands=[float32([1, 2])], equation='...')[0]",
    paddle2="ValueError",
    paddle3="ValueError",
    minigraph="float32 [1, 2]",
    shows=(
        Symptom(
            "refuses crashes differs",
            lambda op: op.equation != _in_lower_case(_parsed(op.equation, op.Operands)),
        ),
    ),
)
legacy_einsum.record(_BROADCASTS, _ANY_EQUATION)


@legacy_einsum.written_as(_BROADCASTS)
def _(build: Build, op: Legacy.einsum) -> object:
    """An operand is the same all along an axis that it broadcasts, so it can do without it."""
    equation = _parsed(op.equation, op.Operands)
    dropped = _broadcast_axes(equation, [x.type.shape for x in op.Operands])
    operands, terms = list[Operand](), list[str]()
    for x, term, axes in zip(op.Operands, equation.terms, dropped, strict=True):
        operands.append(in_pir_terms(build)("pd_op.squeeze", x, axes) if axes else x)
        terms.append("".join(label for axis, label in enumerate(term) if axis not in axes))
    plain = str(Equation(tuple(terms), equation.result))
    return build(legacy_einsum, operands, plain) if any(dropped) else None


@legacy_einsum.written_as(_ANY_EQUATION, until=(3, 0))
def _(build: Build, op: Legacy.einsum) -> object:
    """Paddle 2 reads an ellipsis, and only there does it broadcast sizes that are open."""
    is_read = "->" in op.equation and op.equation == op.equation.lower().replace(" ", "")
    return None if is_read else _spelled_out(build, op)


@legacy_einsum.written_as(_ANY_EQUATION, since=(3, 0))
def _spelled_out(build: Build, op: Legacy.einsum) -> object:
    plain = _in_lower_case(_parsed(op.equation, op.Operands))
    return None if plain == op.equation else build(legacy_einsum, op.Operands, plain)


@pir_einsum.written_as(_ANY_EQUATION)
def _(build: Build, op: Pir.einsum) -> object:
    plain = _in_lower_case(_parsed(op.equation, op.x))
    return None if plain == op.equation else build(pir_einsum, op.x, plain)
