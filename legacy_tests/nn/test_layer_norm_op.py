import math

import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, cases, each, precise, sample
from minigraph.testing import OpTest


class TestLayerNorm(OpTest):
    op_type = "layer_norm"
    python_api = paddle._C_ops.layer_norm

    def check(self, x, attrs, affine=("Scale", "Bias"), affine_dtype=None):
        first = attrs.get("begin_norm_axis", 1)
        axes, layer = tuple(range(first, x.ndim)), x.shape[first:]
        vectors = {slot: sample(math.prod(layer), affine_dtype or x.dtype.name) for slot in affine}
        self.inputs, self.attrs = {"X": x, **vectors}, attrs

        values = precise(x)
        shaped = {slot: precise(vector).reshape(layer) for slot, vector in vectors.items()}
        mean, variance = values.mean(axes, keepdims=True), values.var(axes, keepdims=True)
        standard = (values - mean) / np.sqrt(variance + attrs.get("epsilon", 1e-5))
        moment_dtype = "float64" if x.dtype == "float64" else "float32"
        self.outputs = {
            "Y": standard * shaped.get("Scale", 1) + shaped.get("Bias", 0),
            "Mean": mean.squeeze(axes).astype(moment_dtype),
            "Variance": variance.squeeze(axes).astype(moment_dtype),
        }
        self.check_output()
        self.check_grad(["X", *affine], "Y")

    @each(FLOATS)
    def test_dtype(self, dtype):
        self.check(sample((2, 3, 4), dtype), {"epsilon": 0.1, "begin_norm_axis": 2})

    @cases(
        defaults=((2, 3, 2), {}),
        empty_batch=((0, 2, 3), {"begin_norm_axis": 2}),
        no_scale=((2, 4), {}, ["Bias"]),
        no_bias=((2, 4), {}, ["Scale"]),
    )
    def test_shape(self, shape, *rest):
        self.check(sample(shape), *rest)

    def test_as_in_a_saved_model(self):
        self.check(sample((2, 3, 4), "float32"), {"begin_norm_axis": 2})

    def test_float32_parameters_and_a_variance_beyond_float16(self):
        self.check(sample((2, 8), "float16") * np.float16(1000), {}, affine_dtype="float32")
