"""einsum. The op takes one operand or two, and the function any number."""

from collections.abc import Sequence
from itertools import combinations
from math import prod

from minigraph.core.types import OPEN
from minigraph.ir.common import kinds
from minigraph.ir.common.building import Build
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
from minigraph.tracing import Symbol

Results = tuple[Symbol, list[Symbol], list[Symbol]]


def _standard(equation: str, operands: Symbols) -> str:
    """The kernels get one spelling of each equation, so that two can be seen to be the same."""
    parsed = parse(equation, tuple(x.ndim for x in operands))
    parsed.sizes([x.shape for x in operands])  # so that a mistake is told in the user's labels
    return str(parsed.relettered())


def _results(operands: Symbols, equation: str) -> Results:
    """Paddle keeps two tensors of each operand for its gradient. Here they hold nothing."""
    out = kernels.einsum(operands, _standard(equation, operands))
    caches, shapes = ([filling.full((0,), 0, out.dtype) for _ in operands] for _ in range(2))
    return out, caches, shapes


def _gradients(operands: Symbols, out_grad: Symbol, equation: str) -> list[Symbol]:
    text = _standard(equation, operands)
    return [kernels.einsum_grad(operands, out_grad, text, n) for n in range(len(operands))]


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


def equation_of(text: str, operands: Sequence[Operand] | Operand) -> Equation:
    symbols = operands.symbol if isinstance(operands, Operand) else operands
    return parse(text, tuple(x.ndim for x in symbols))


@export("paddle")
def einsum(equation: str, *operands: Operand) -> Operand:
    """Sums of products, in Einstein's notation. As in Paddle, a label's case does not count.

    Of more than two operands, the pair with the smallest product goes first.
    """
    pending = [require_tensor(x, "an operand") for x in operands]
    whole = equation_of(kinds.accept("equation", kinds.string, equation).lower(), pending)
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
    equation = equation_of(op.equation, op.x)
    onnx.require(len(set(equation.result)) == len(equation.result), "it fills a diagonal")
    onnx.require(all(equation.terms), "an operand is 0-D")
    nothing = [onnx.constant([], x.dtype) for x in op.x]
    return onnx("Einsum", *op.x, equation=str(equation)), nothing, nothing
