import numpy as np

import minigraph as paddle
from legacy_tests.samples import ALL_DTYPES, cases, each, sample
from minigraph.testing import OpTest


class TestShape(OpTest):
    op_type = "shape"
    python_api = paddle._C_ops.shape

    def check(self, shape, dtype="float32"):
        self.inputs = {"Input": sample(shape, dtype)}
        self.outputs = {"Out": np.array(shape, "int32")}
        self.check_output()

    @each(ALL_DTYPES)
    def test_is_int32_for(self, dtype):
        self.check((2, 3, 4), dtype)

    @cases(zero_d=((),), vector=((5,),), zero_size=((2, 0, 3),))
    def test_shape(self, shape):
        self.check(shape)
