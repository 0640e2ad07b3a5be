import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, cases, each, precise
from minigraph.testing import OpTest

X = np.array([[-2, -0.75, -0.25], [0.5, 1, 3]])


def confined(x, low, high):
    return np.where(x < low, low, np.where(x > high, high, x))


class TestClip(OpTest):
    op_type = "clip"
    python_api = paddle.clip

    def check(self, x, low, high, tensors=(), **attrs):
        self.inputs = {"X": x, **dict(tensors)}
        self.attrs = {"min": low, "max": high} | attrs
        self.outputs = {"Out": confined(precise(x), low, high)}
        self.check_output()
        self.check_grad(["X"], "Out")

    @each(FLOATS)
    def test_dtype(self, dtype):
        self.check(X.astype(dtype), -0.3, 0.7)

    @cases(zero_d=(np.array(0.5),), zero_size=(np.ones((2, 0)),))
    def test_shape(self, x):
        self.check(x, -0.3, 0.7)

    @cases(
        min=({"Min": np.array([-0.5])}, {"min": 9.0}),
        max=({"Max": np.array(0.75, "float32")}, {"max": -9.0}),
        both=({"Min": np.array(-0.5), "Max": np.array([0.75])}, {"min": 0.0, "max": 0.0}),
    )
    def test_a_tensor_overrides_its_attribute(self, tensors, attrs):
        self.check(X, -0.5, 0.75, tensors, **attrs)

    @cases(
        # As float32s, both of these bounds would lie further in.
        closed=(0.1, 0.7, [0.1, 0.7, 0.7, np.nan, 0.1, 0.7], [3, 3, 3, 0, 0, 0]),
        one_point=(0.7, 0.7, [0.7, 0.7, 0.7, np.nan, 0.7, 0.7], [0] * 6),
        open_below=(-np.inf, 0.1, [0.1, 0.1, 0.1, np.nan, -np.inf, 0.1], [3, 0, 0, 0, 3, 0]),
    )
    def test_the_bounds_have_a_gradient_and_nan_has_none(self, low, high, out, grad):
        self.inputs = {"X": np.array([0.1, 0.7, 0.7, np.nan, -np.inf, np.inf])}
        self.attrs, self.outputs = {"min": low, "max": high}, {"Out": np.array(out)}
        self.check_output(equal_nan=True)
        self.check_grad(
            ["X"],
            "Out",
            user_defined_grads=[np.array(grad, "float64")],
            user_defined_grad_outputs=[np.full(6, 3.0)],
        )

    @cases(lower=(0.0, 1.0), upper=(-1.0, 0.0))
    def test_zero_as_a_bound_has_a_gradient(self, low, high):
        self.inputs, self.outputs = {"X": np.zeros(1)}, {"Out": np.zeros(1)}
        self.attrs, weight = {"min": low, "max": high}, np.array([3.0])
        self.check_grad(
            ["X"], "Out", user_defined_grads=[weight], user_defined_grad_outputs=[weight]
        )

    @cases(
        exact=(
            "int64",
            [-(2**60), 5, 2**60],
            -(2**53) - 1,
            2**53 + 1,
            [-(2**53) - 1, 5, 2**53 + 1],
        ),
        truncated=("int32", [-4, 0, 4], -1.5, 2.5, [-1, 0, 2]),
        beyond_the_range=("int32", [-(2**31), 2**31 - 1], -np.inf, 3e38, [-(2**31), 2**31 - 1]),
    )
    def test_integers(self, dtype, x, low, high, out):
        self.python_api = paddle._C_ops.clip
        self.inputs, self.attrs = {"X": np.array(x, dtype)}, {"min": low, "max": high}
        self.outputs = {"Out": np.array(out, dtype)}
        self.check_output()
