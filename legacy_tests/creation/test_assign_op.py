import minigraph as paddle
from legacy_tests.samples import ALL_DTYPES, INEXACT, cases, each, sample
from minigraph.testing import OpTest


class TestAssign(OpTest):
    op_type = "assign"
    python_api = paddle.assign

    def check(self, x):
        self.inputs, self.outputs = {"X": x}, {"Out": x}
        self.check_output()
        if x.dtype.name in INEXACT:
            self.check_grad(["X"], "Out")

    @each(ALL_DTYPES)
    def test_dtype(self, dtype):
        self.check(sample((3, 4), dtype))

    @cases(zero_d=((),), zero_size=((2, 0),))
    def test_shape(self, shape):
        self.check(sample(shape))
