import numpy as np
from parameterized import parameterized

import minigraph as paddle
from legacy_tests.samples import FLOATS, precise, sample
from minigraph.testing import OpTest, convert_float_to_uint16, convert_uint16_to_float

UPSCALE, DOWNGRADE = "upscale_in_train", "downgrade_in_infer"
MODES = [UPSCALE, DOWNGRADE]
SHAPES = [("0d", ()), ("1d", (37,)), ("3d", (3, 5, 7)), ("zero_size", (2, 0, 3))]

PROGRAM_KEY = (123, 0)  # OpTest's seed, and the program's first random op


def own_key(seed):
    return seed % 2**64, 2**64 - 1


def philox_mask(shape, p, key=PROGRAM_KEY):
    generator = np.random.Generator(np.random.Philox(key=np.array(key, dtype=np.uint64)))
    words = generator.integers(2**32, size=shape, dtype=np.uint32)
    return np.asarray(words / 2**32 >= np.float32(p), dtype=np.uint8)


class DropoutCase:
    op_type = "dropout"
    python_api = paddle._C_ops.dropout

    def check(self, x, mask, factor, inputs=None, **attrs):
        """The output is `factor` times `x` where `mask` is set."""
        self.inputs, self.attrs = {"X": x, **(inputs or {})}, attrs
        out = np.where(mask, precise(x) * factor, 0).astype(x.dtype)
        self.outputs = {"Out": out, "Mask": mask}
        self.check_output()
        self.check_grad(["X"], "Out")


class TestDropoutInTraining(DropoutCase, OpTest):
    def check_mode(self, x, p, mode):
        factor = 1 / (1 - float(p)) if mode == UPSCALE else 1
        self.check(x, philox_mask(x.shape, p), factor, dropout_prob=p, dropout_implementation=mode)

    def test_defaults_drop_half_and_do_not_scale(self):
        self.check(sample((8, 9)), philox_mask((8, 9), 0.5), 1)

    @parameterized.expand([(f"{dtype}_{mode}", dtype, mode) for dtype in FLOATS for mode in MODES])
    def test_dtype(self, _, dtype, mode):
        self.check_mode(sample((8, 9), dtype), 0.35, mode)

    def test_bfloat16_given_as_uint16(self):
        x, mask = convert_float_to_uint16(sample((8, 9))), philox_mask((8, 9), 0.75)
        self.inputs = {"X": x}
        self.attrs = {"dropout_prob": 0.75, "dropout_implementation": UPSCALE}
        out = convert_float_to_uint16(convert_uint16_to_float(x) * 4 * mask)
        self.outputs = {"Out": out, "Mask": mask}
        self.check_output()
        self.check_grad(["X"], "Out")

    @parameterized.expand(SHAPES)
    def test_shape(self, _, shape):
        self.check_mode(sample(shape), 0.1, UPSCALE)

    @parameterized.expand(MODES)
    def test_p_of_0_keeps_everything(self, mode):
        kept = np.ones((8, 9), "uint8")
        self.check(sample((8, 9)), kept, 1, dropout_prob=0.0, dropout_implementation=mode)

    @parameterized.expand(MODES)
    def test_p_of_1_drops_everything(self, mode):
        x = np.array([1.5, -2.0, np.inf, -np.inf, np.nan])
        self.inputs, self.attrs = {"X": x}, {"dropout_prob": 1.0, "dropout_implementation": mode}
        self.outputs = {"Out": np.zeros(5), "Mask": np.zeros(5, "uint8")}
        self.check_output()
        self.check_grad(
            ["X"], "Out", user_defined_grads=[np.zeros(5)], user_defined_grad_outputs=[x]
        )

    def test_inf_and_nan_pass_only_where_kept(self):
        x, mask = np.tile([np.inf, -np.inf, np.nan], 12), philox_mask(36, 0.5)
        out = np.where(mask, x, 0)
        self.inputs, self.outputs = {"X": x}, {"Out": out, "Mask": mask}
        self.check_output(equal_nan=True)
        self.check_grad(["X"], "Out", user_defined_grads=[out], user_defined_grad_outputs=[x])

    @parameterized.expand([("float32", (1,)), ("float64", ())])
    def test_p_as_a_tensor(self, dtype, shape):
        p = np.full(shape, 0.35, dtype)
        mask, factor = philox_mask((8, 9), 0.35), 1 / (1 - p.item())
        self.check(sample((8, 9)), mask, factor, dropout_prob=p, dropout_implementation=UPSCALE)

    @parameterized.expand([("few", 0.02), ("some", 0.35), ("most", 0.9)])
    def test_drop_rate(self, _, p):
        def is_binomial(outputs):
            out, mask = outputs
            np.testing.assert_array_equal(out, mask)
            # If this holds and a bound below does not, the cause is chance.
            np.testing.assert_array_equal(mask, philox_mask(mask.shape, p))
            for part in (mask, mask[::2], mask[:, ::8]):
                self.assertLess(abs(1 - part.mean() - p), 4 * np.sqrt(p * (1 - p) / part.size))

        # Enough for the smallest part to expect 2600 drops, and so to show a rate 8% off.
        x = np.ones((4096, 256), "float32")
        self.inputs, self.attrs, self.outputs = {"X": x}, {"dropout_prob": p}, {"Out": x}
        self.check_output_customized(is_binomial)


class TestDropoutSeeds(DropoutCase, OpTest):
    @parameterized.expand(
        [("zero", 0), ("small", 7), ("negative", -7), ("beyond_a_double", 2**53 + 1)]
    )
    def test_fixed_seed(self, _, seed):
        mask = philox_mask((8, 9), 0.5, own_key(seed))
        self.check(sample((8, 9)), mask, 1, seed=seed, fix_seed=True)

    def test_seed_is_ignored_unless_fixed(self):
        self.check(sample((8, 9)), philox_mask((8, 9), 0.5), 1, seed=7)

    @parameterized.expand(
        [
            ("int32", np.array([125], "int32"), {}),
            ("int64", np.array(2**53 + 1), {}),
            ("zero", np.array([0], "int32"), {}),
            ("overrides_a_fixed_seed", np.array([125], "int32"), {"seed": 7, "fix_seed": True}),
        ]
    )
    def test_seed_input(self, _, seed, attrs):
        mask = philox_mask((8, 9), 0.5, own_key(seed.item()))
        self.check(sample((8, 9)), mask, 1, {"Seed": seed}, **attrs)


class TestDropoutAtInference(DropoutCase, OpTest):
    def check_inference(self, x, factor, **attrs):
        self.check(x, np.ones(x.shape, "uint8"), factor, is_test=True, **attrs)

    def test_defaults_halve(self):
        self.check_inference(sample((8, 9)), 0.5)

    @parameterized.expand(FLOATS)
    def test_downgrade_scales(self, dtype):
        self.check_inference(sample((8, 9), dtype), 0.65, dropout_prob=0.35)

    @parameterized.expand(FLOATS)
    def test_upscale_changes_nothing(self, dtype):
        x = sample((8, 9), dtype)
        self.check_inference(x, 1, dropout_prob=0.35, dropout_implementation=UPSCALE)

    @parameterized.expand(SHAPES)
    def test_shape(self, _, shape):
        self.check_inference(sample(shape), 0.25, dropout_prob=0.75)

    @parameterized.expand(
        [("0", 0.0, DOWNGRADE, 1), ("1", 1.0, DOWNGRADE, 0), ("1_upscaled", 1.0, UPSCALE, 1)]
    )
    def test_p_of(self, _, p, mode, factor):
        self.check_inference(sample((8, 9)), factor, dropout_prob=p, dropout_implementation=mode)

    def test_p_as_a_tensor(self):
        self.check_inference(sample((8, 9)), 0.65, dropout_prob=np.array([0.35]))


def public_dropout(x, seed, p, is_test, mode):
    mode = "downscale_in_infer" if mode == DOWNGRADE else mode
    return paddle.nn.functional.dropout(x, p, training=not is_test, mode=mode)


class TestDropoutThroughThePublicFunction(DropoutCase, OpTest):
    python_api = public_dropout

    @parameterized.expand(
        [
            ("upscale_in_training", UPSCALE, False, 1 / 0.65),
            ("upscale_at_inference", UPSCALE, True, 1),
            ("downgrade_in_training", DOWNGRADE, False, 1),
            ("downgrade_at_inference", DOWNGRADE, True, 0.65),
        ]
    )
    def test_mode(self, _, mode, is_test, factor):
        mask = philox_mask((8, 9), 0 if is_test else 0.35)
        attrs = {"dropout_prob": 0.35, "is_test": is_test, "dropout_implementation": mode}
        self.check(sample((8, 9)), mask, factor, **attrs)
