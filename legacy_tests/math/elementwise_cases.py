"""The rows that the elementwise ops share."""

import numpy as np

from legacy_tests.samples import FLOATS, sample
from minigraph.peers.expressions import counting
from minigraph.testing import Call, Case

ZERO_SIZE, HALF = "Zero-size operands work", "The CPU computes in float16"
TIES, NANS = "At a tie, `maximum`", "pass on a nan from either side"

EACH_DTYPE = Case("both stretch in", X=(4, 1, 6), Y=(5, 6))
BROADCASTS = [
    Case("same shape", X=(13, 17), Y=(13, 17)).onnx(),
    Case("both 0-D", X=(), Y=()),
    Case("x is 0-D", X=(), Y=(3, 4)),
    Case("y is 0-D", X=(3, 4), Y=()).onnx(),
    Case("y has one element", X=(2, 3, 4), Y=(1,)),
    Case("y is shorter", X=(3, 3, 3), Y=(3,)),
    Case("x is shorter", X=(3, 3), Y=(3, 3, 3)),
    Case("both stretch", X=(2, 1, 4, 1), Y=(3, 1, 5)),
    Case("zero size", X=(0, 3), Y=(0, 3)),
    Case("zero size stretches y", X=(2, 0, 3), Y=(1, 3)),
    Case("zero size stretches x", X=(3, 1), Y=(0,)),
]
SHAPES = [
    *BROADCASTS,
    # Where sizes are equal, a wrong alignment gives wrong values rather than an error.
    Case("y leads", X=(3, 3, 3), Y=(3,), axis=0).onnx(weights="Y"),
    Case("y in the middle", X=(2, 2, 2), Y=(2,), axis=1),
    Case("y trails", X=(3, 3, 3), Y=(3,), axis=2),
    Case("y is a matrix and x stretches", X=(2, 1, 4, 5), Y=(3, 4), axis=1),
    Case("x leads", X=(3, 3), Y=(3, 3, 3), axis=0),
    Case("x in the middle", X=(2,), Y=(2, 2, 2), axis=1),
    Case("axis with a 0-D y", X=(2, 3), Y=(), axis=1),
    Case("axis with an empty x", X=(3, 0), Y=(3,), axis=0),
    Case("axis with an empty y", X=(0, 3), Y=(0,), axis=0),
]
ONE_GRADIENT = [Case(f"only {s}", X=(2, 1, 4), Y=(3, 1)).gradients_of(s) for s in "XY"]


def aligned(function):
    """A reference in which the shorter operand's dimensions start at `axis`."""

    def reference(X, Y, axis=-1):
        def placed(short, rank):
            return short[(None,) * axis + (...,) + (None,) * (rank - axis - short.ndim)]

        if axis == -1:
            return function(X, Y)
        return function(placed(X, Y.ndim), Y) if X.ndim < Y.ndim else function(X, placed(Y, X.ndim))

    return reference


def points(label, *rows):
    """Each row is x, y and the result, then perhaps the derivatives in x and in y."""
    x, y, out, *grads = map(list, zip(*rows, strict=True))
    case = Case(label, X=x, Y=y).gives(out)
    return case.gradients(X=grads[0], Y=grads[1]) if grads else case.gradients_of()


def bases(shape, dtype):
    """Numbers that have every power."""
    values = sample(shape, dtype)
    return np.asarray(abs(values)) if dtype in FLOATS else values


def eighths(*shape):
    """Odd eighths of both signs, whose sums and products are exact in any order."""
    return (14 * counting(*shape, dtype="float64") % 48 - 23) / 8


def powers_of_two(*shape):
    """They divide exactly, and no odd eighth ties with one."""
    return 2 ** (counting(*shape, dtype="float64") % 3 - 1)


def broadcast_calls(function, x_values=eighths, has_gradient=True, gradient_differs=()):
    """`paddle.<function>` on equal, stretched, 0-D and empty shapes."""
    for x, y in [((2, 3), (2, 3)), ((2, 1, 3), (4, 1)), ((), ()), ((), (2, 3)), ((0, 3), (3,))]:
        known = [ZERO_SIZE] if 0 in x else []
        call = Call(f"paddle.{function}(x, y)", x=x_values(*x), y=powers_of_two(*y)).differs(*known)
        yield call.and_gradient(differs=known or gradient_differs) if has_gradient else call


def unary_calls(source, *empty_differs):
    """An expression of x and its gradient, on a matrix, a 0-D tensor and an empty one."""
    for shape in [(2, 3), (), (0, 3)]:
        known = empty_differs if 0 in shape else ()
        call = Call(source, x=eighths(*shape).astype("float32"))
        yield call.differs(*known).and_gradient(differs=known)
