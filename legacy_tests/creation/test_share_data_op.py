from legacy_tests.samples import ALL_DTYPES, cases, each, sample
from minigraph.testing import OpTest


def detach(x):
    return x.detach()


class TestShareData(OpTest):
    op_type = "share_data"
    python_api = detach

    def check(self, x):
        self.inputs, self.outputs = {"X": x}, {"Out": x}
        self.check_output()

    @each(ALL_DTYPES)
    def test_dtype(self, dtype):
        self.check(sample((3, 4), dtype))

    @cases(zero_d=((),), zero_size=((2, 0),))
    def test_shape(self, shape):
        self.check(sample(shape))
