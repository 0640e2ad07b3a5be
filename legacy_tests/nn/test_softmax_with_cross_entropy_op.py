import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, cases, each, precise, sample
from minigraph.testing import OpTest

inf, nan = np.inf, np.nan


def softmax_and_loss(logits, label, soft_label, use_softmax, is_stable, ignore_index, axis):
    if not use_softmax:
        how = soft_label, use_softmax, is_stable, ignore_index, axis
        return paddle._C_ops.cross_entropy_with_softmax(logits, label, *how)
    return paddle.nn.functional.softmax_with_cross_entropy(
        logits, label, soft_label, ignore_index, return_softmax=True, axis=axis
    )[::-1]


class TestSoftmaxWithCrossEntropy(OpTest):
    op_type = "softmax_with_cross_entropy"
    python_api = softmax_and_loss

    def check(self, logits, label, **attrs):
        axis, weights = attrs.get("axis", -1), np.exp(precise(logits))
        softmax = weights / weights.sum(axis, keepdims=True)
        if not attrs.get("use_softmax", True):
            softmax = precise(logits)
        if attrs.get("soft_label"):
            loss = -(precise(label) * np.log(softmax)).sum(axis, keepdims=True)
        else:
            counts = label != attrs.get("ignore_index", -100)
            loss = -np.log(np.take_along_axis(softmax, label * counts, axis)) * counts
        self.inputs, self.attrs = {"Logits": logits, "Label": label}, attrs
        self.outputs = {"Softmax": softmax, "Loss": loss}
        self.check_output()
        self.check_grad(["Logits"], ["Softmax", "Loss"])

    @each(FLOATS)
    def test_dtype(self, dtype):
        self.check(sample((3, 4), dtype), np.array([[3], [0], [1]]))

    @cases(
        ignored_by_default=((2, 3), [[-100], [2]], "int32", {}),
        a_class_is_ignored=((3, 3), [[1], [2], [0]], "uint8", {"ignore_index": 1}),
        middle_axis=((2, 3, 2), [[[2, 0]], [[255, 1]]], "int64", {"axis": 1, "ignore_index": 255}),
        negative_axis=((3, 3), [[2, 0, 0]], "int8", {"axis": -2}),
        one_sample=((3,), [1], "int64", {"numeric_stable_mode": False, "use_softmax": True}),
        no_samples=((0, 3), np.ones((0, 1)), "int64", {}),
    )
    def test_hard_labels(self, shape, label, dtype, attrs):
        self.check(sample(shape), np.array(label, dtype), **attrs)

    @cases(last_axis=("float16", -1), first_axis=("float64", 0))
    def test_soft_labels_need_not_sum_to_1(self, dtype, axis):
        label = np.array([[0.25, 0, 0.75], [0.5, 1, 0.125]], dtype)
        self.check(sample((2, 3), dtype), label, soft_label=True, ignore_index=1, axis=axis)

    def test_extreme_logits(self):
        logits = np.array([[1000, 0], [-inf, 3], [-inf, -inf], [nan, 0]])
        self.inputs = {"Logits": logits, "Label": np.array([[1], [1], [-100], [1]])}
        self.outputs = {
            "Softmax": np.array([[1, 0], [0, 1], [nan, nan], [nan, nan]]),
            "Loss": np.array([[1000], [0], [0], [nan]]),
        }
        self.check_output(equal_nan=True)
        self.check_grad(
            ["Logits"],
            "Loss",
            user_defined_grads=[np.array([[3, -3], [0, 0], [0, 0], [nan, nan]])],
            user_defined_grad_outputs=[np.full((4, 1), 3.0)],
        )

    def test_halves_accumulate_in_float32(self):
        label = np.array([[36000, 30000]], "float16")
        self.check(np.zeros((1, 2), "float16"), label, soft_label=True)

    @cases(
        hard=("float64", [[2], [1], [0]], {"ignore_index": 1}),
        soft=("float64", [[0.25, 0, 1]] * 3, {"soft_label": True, "axis": 0}),
        half=("float16", [[2], [1], [0]], {}),
        no_samples=("float32", np.ones((0, 1), "int64"), {}),
    )
    def test_probabilities_for_logits(self, dtype, label, attrs):
        probabilities = np.random.uniform(0.1, 1, (len(label), 3)).astype(dtype)
        self.check(probabilities, np.array(label), use_softmax=False, **attrs)

    def test_a_probability_of_0_counts_only_for_the_label(self):
        given = np.array([[0, 0.5], [0, 1], [nan, 1]])
        self.inputs = {"Logits": given, "Label": np.array([[1], [0], [0]])}
        self.attrs = {"use_softmax": False}
        self.outputs = {"Softmax": given, "Loss": np.array([[np.log(2)], [inf], [nan]])}
        self.check_output(equal_nan=True)
        self.check_grad(
            ["Logits"],
            "Loss",
            user_defined_grads=[np.array([[0, -2], [-inf, 0], [nan, 0]])],
            user_defined_grad_outputs=[np.ones((3, 1))],
        )

    def test_the_terms_of_half_probabilities_add_up_in_float32(self):
        label = np.array([[5000, -5000]], "float16")
        self.check(np.array([[0.25, 0.3]], "float16"), label, soft_label=True, use_softmax=False)
