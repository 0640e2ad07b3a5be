"""The cases that every elementwise op shares. A test class mixes them into `OpTest`."""

import numpy as np
from parameterized import parameterized

from legacy_tests.samples import INEXACT, array_of, precise, sample

inf, nan = np.inf, np.nan

BROADCASTS = [
    ("same_shape", (13, 17), (13, 17)),
    ("both_0d", (), ()),
    ("x_0d", (), (3, 4)),
    ("y_0d", (3, 4), ()),
    ("y_of_one_element", (2, 3, 4), (1,)),
    ("y_shorter", (3, 3, 3), (3,)),
    ("x_shorter", (3, 3), (3, 3, 3)),
    ("both_stretch", (2, 1, 4, 1), (3, 1, 5)),
    ("zero_size", (0, 3), (0, 3)),
    ("zero_size_stretches_y", (2, 0, 3), (1, 3)),
    ("zero_size_stretches_x", (3, 1), (0,)),
]

# The last column is the shape that the shorter operand stands for. Where sizes are equal, a
# wrong alignment gives wrong values rather than an error.
ALIGNMENTS = [
    ("y_leads", (3, 3, 3), (3,), 0, (3, 1, 1)),
    ("y_in_the_middle", (2, 2, 2), (2,), 1, (1, 2, 1)),
    ("y_trails", (3, 3, 3), (3,), 2, (1, 1, 3)),
    ("y_is_a_matrix_and_x_stretches", (2, 1, 4, 5), (3, 4), 1, (1, 3, 4, 1)),
    ("x_leads", (3, 3), (3, 3, 3), 0, (3, 3, 1)),
    ("x_in_the_middle", (2,), (2, 2, 2), 1, (1, 2, 1)),
    ("y_0d", (2, 3), (), 1, (1, 1)),
    ("zero_size", (3, 0), (3,), 0, (3, 1)),
    ("y_of_zero_size", (0, 3), (0,), 0, (0, 1)),
]


class ElementwiseCase:
    """A class gives `op_type`, `python_api`, and its NumPy `reference`."""

    differentiable = INEXACT
    result_dtype = None

    def operands(self, x_shape, y_shape, dtype="float64"):
        return sample(x_shape, dtype), sample(y_shape, dtype)

    def expected(self, x, y):
        out = type(self).reference(precise(x), precise(y))
        return np.asarray(out).astype(self.result_dtype or x.dtype)

    def check(self, x, y, out=None, **attrs):
        self.inputs, self.attrs = {"X": x, "Y": y}, attrs
        self.outputs = {"Out": self.expected(x, y) if out is None else out}
        self.check_output()
        if x.dtype.name in self.differentiable:
            self.check_grad(["X", "Y"], "Out")

    def check_dtype(self, dtype):
        self.check(*self.operands((4, 1, 6), (5, 6), dtype))

    def check_alignment(self, x_shape, y_shape, axis, padded):
        x, y = self.operands(x_shape, y_shape)
        aligned = (x.reshape(padded), y) if x.ndim < y.ndim else (x, y.reshape(padded))
        self.check(x, y, self.expected(*aligned), axis=axis)

    def check_table(self, dtype, rows):
        """Each row is x, y and the result, then perhaps the derivatives in x and in y."""
        x, y, out, *grads = zip(*rows, strict=True)
        self.inputs = {"X": array_of(x, dtype), "Y": array_of(y, dtype)}
        self.outputs = {"Out": array_of(out, self.result_dtype or dtype)}
        self.check_output(equal_nan=True)
        if grads:
            self.check_grad(
                ["X", "Y"],
                "Out",
                user_defined_grads=[array_of(grad, dtype) for grad in grads],
                user_defined_grad_outputs=[array_of(np.ones(len(rows)), dtype)],
            )


class ShapeCases(ElementwiseCase):
    @parameterized.expand(BROADCASTS)
    def test_broadcast(self, _, x_shape, y_shape):
        self.check(*self.operands(x_shape, y_shape))

    @parameterized.expand(ALIGNMENTS)
    def test_axis(self, _, *alignment):
        self.check_alignment(*alignment)


class DifferentiableCases(ShapeCases):
    @parameterized.expand([("X", "Y"), ("Y", "X")])
    def test_gradient_of_only(self, wanted, frozen):
        x, y = self.operands((2, 1, 4), (3, 1))
        self.inputs, self.outputs = {"X": x, "Y": y}, {"Out": self.expected(x, y)}
        self.check_grad([wanted], "Out", no_grad_set={frozen})
