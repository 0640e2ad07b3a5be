import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, cases, each, precise, sample
from minigraph.testing import OpTest

NUMBERS = {"momentum": 0.7, "epsilon": 0.1}


class TestBatchNorm(OpTest):
    op_type = "batch_norm"
    python_api = paddle._C_ops.batch_norm_

    def check(self, x, attrs, is_frozen, affine=("Scale", "Bias")):
        axis = -1 if attrs.get("data_layout") == "NHWC" else 1
        dtype = "float64" if x.dtype == "float64" else "float32"
        vectors = {slot: sample(x.shape[axis], dtype) for slot in ("Mean", "Variance", *affine)}
        vectors["Variance"] = abs(vectors["Variance"])
        self.inputs, self.attrs = {"X": x, **vectors}, attrs

        values = np.moveaxis(precise(x), axis, -1)
        mean, variance = running = precise(vectors["Mean"]), precise(vectors["Variance"])
        if not is_frozen:
            rows, kept = values.reshape(-1, len(mean)), attrs.get("momentum", 0.9)
            mean, variance = rows.mean(0), rows.var(0)
            running = kept * np.array(running) + (1 - kept) * np.array([mean, variance])
        std = np.sqrt(variance + attrs.get("epsilon", 1e-5))
        y = (values - mean) / std * vectors.get("Scale", 1) + vectors.get("Bias", 0)
        self.outputs = {
            "Y": np.moveaxis(y, -1, axis),
            "MeanOut": running[0],
            "VarianceOut": running[1],
            "SavedMean": mean,
            "SavedVariance": 1 / std,
            "ReserveSpace": np.empty(0, "uint8"),
        }
        self.check_output()
        self.check_grad(["X", *affine], "Y")

    @each(FLOATS)
    def test_training(self, dtype):
        self.check(sample((2, 3, 2, 4), dtype), NUMBERS, is_frozen=False)

    @cases(
        defaults=((5, 2), {}, False),
        inference=((2, 3, 2), NUMBERS | {"is_test": True, "data_layout": "NHWC"}, True),
        global_statistics=((2, 3, 2), {"use_global_stats": True}, True),
        trainable_statistics=((2, 3, 2), {"is_test": True, "trainable_statistics": True}, False),
        global_beats_trainable=(
            (3, 2),
            {"use_global_stats": True, "trainable_statistics": True},
            True,
        ),
        channels_last=((2, 1, 2, 2, 3), {"data_layout": "NHWC"}, False),
        empty_batch=((0, 3, 2), {"is_test": True}, True),
    )
    def test_mode(self, shape, attrs, is_frozen):
        self.check(sample(shape), attrs, is_frozen)

    @cases(no_scale=(["Bias"],), no_bias=(["Scale"],))
    def test_optional(self, affine):
        self.check(sample((4, 3)), NUMBERS, False, affine)

    def test_as_in_a_saved_model(self):
        self.check(sample((2, 3, 2, 2), "float32"), {"is_test": True}, is_frozen=True)

    def test_a_nan_variance_spoils_its_channel(self):
        self.inputs = {"X": np.ones((1, 2)), "Mean": np.zeros(2), "Variance": np.array([np.nan, 4])}
        self.attrs = {"is_test": True, "epsilon": 0.0}
        self.outputs = {"Y": np.array([[np.nan, 0.5]])}
        self.check_output(equal_nan=True)

    def test_a_variance_beyond_float16(self):
        self.check(sample((8, 2), "float16") * np.float16(1000), {}, False)
