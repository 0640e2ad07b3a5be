"""Activations, clip, softmax, logic and maxima, as their API functions give them."""

import math

import numpy as np
import pytest
from api_calls import cases, differentiate, evaluate
from helpers import assert_same

import minigraph as paddle
from minigraph import static
from minigraph.pir_utils import OldIrGuard, test_with_pir_api

F = paddle.nn.functional
ROWS = np.array([[-1.0, 4.0, 0.5], [2.0, 0.0, -7.0]])


@cases("dtype", float32="float32", float64="float64")
@test_with_pir_api
def test_gelu_keeps_its_precision_far_into_the_tail(dtype):
    limits = np.finfo(dtype)
    x = np.linspace(-math.sqrt(-1.9 * math.log(limits.tiny)), 9, 2001).astype(dtype)
    exact = np.array([v * math.erfc(-v / math.sqrt(2)) / 2 for v in x.tolist()])
    # Rounding a negative x alone moves the result by some x² ulps.
    allowed = (4 + 2 * x.clip(max=0) ** 2) * limits.eps * np.abs(exact)
    assert (np.abs(evaluate(F.gelu, x) - exact) <= allowed).all()


@test_with_pir_api
def test_gelu_takes_the_name_of_its_form():
    for name, flag in (("tanh", True), ("none", False)):
        by_name, by_flag = (evaluate(lambda x, a=a: F.gelu(x, a), ROWS) for a in (name, flag))
        assert_same(by_name, by_flag)


@test_with_pir_api
def test_an_activation_by_name_has_the_defaults_of_its_op():
    plain = "relu6", "sigmoid", "tanh", "silu", "swish", "hardswish", "gelu", "softmax"
    functions = {name: getattr(F, name) for name in plain} | {"hard_swish": F.hardswish}
    functions |= dict.fromkeys(["hardsigmoid", "hard_sigmoid"], lambda x: F.hardsigmoid(x, 0.2))
    for name, function in functions.items():
        by_name = evaluate(lambda x, name=name: paddle.scale(x, act=name), ROWS)
        assert_same(by_name, evaluate(function, ROWS))


@test_with_pir_api
def test_integers_become_float32():
    x = np.array([0, 1, 4], "int8")
    for function in (paddle.exp, paddle.sqrt, paddle.tanh, paddle.sigmoid):
        assert_same(evaluate(function, x), evaluate(function, x.astype("float32")))


@test_with_pir_api
def test_results_with_open_sizes():
    flags, half = ROWS > 0, np.array([0.5], "float32")
    whole = np.array([-(2**63), 1, 2**63 - 1])
    for function, arrays, expected in (
        (F.hardsigmoid, [np.ones(1)], [0.1666667 + 0.5]),
        (abs, [np.array([3 + 4j], "complex64")], np.float32([5])),
        (lambda x: x.clip(max=1), [np.array([-1e300, 2])], [-1e300, 1]),
        (lambda x: x.clip(1), [np.float32([0, 3e38])], np.float32([1, 3e38])),
        (lambda x: x.clip(), [whole], whole),
        (lambda x: x.clip(0, 1.5), [whole], np.float32([0, 1, 1.5])),
        (lambda x, low: x.clip(low, 2), [whole, half], np.float32([0.5, 1, 2])),
        (lambda x: x.softmax(0, "float64"), [np.array([3, 3])], [0.5, 0.5]),
        (lambda x: x.max(), [ROWS], 4.0),
        (lambda x: x.argmax(), [ROWS.T], 2),
        (lambda x: x.argmax(0, True, "int32"), [ROWS], np.int32([[1, 0, 0]])),
        (lambda x: x.all(0), [ROWS], [True, False, True]),
        (lambda x: x.any(keepdim=True), [flags], [[True]]),
        (lambda a, b: (a & ~b) | b.logical_and(~a), list(flags), flags[0] != flags[1]),
        (paddle.logical_or, [np.zeros(2), half], [True, True]),
    ):
        assert_same(evaluate(function, *arrays, open_sizes=True), expected)


@test_with_pir_api
def test_static_shapes_keep_what_is_known():
    with static.program_guard(static.Program(), static.Program()):
        x, label = static.data("x", [-1, 3, 4]), static.data("label", [-1, 4], "int64")
        assert F.softmax_with_cross_entropy(x, label, axis=1).shape == [-1, 1, 4]
        assert x.argmax(1).shape == x.max(1).shape == x.any(1).shape == [-1, 4]


@test_with_pir_api
def test_a_hard_label_may_lack_the_axis_of_classes():
    loss, grad, _ = differentiate(F.softmax_with_cross_entropy, np.zeros((2, 2)), [1, 0])
    np.testing.assert_allclose(loss, np.full((2, 1), math.log(2)))
    assert_same(grad, [[0.5, -0.5], [-0.5, 0.5]])


@test_with_pir_api
def test_mistakes_in_building():
    with static.program_guard(static.Program(), static.Program()):
        x, empty = static.data("x", [2, 3]), static.data("empty", [2, 0])
        label, loss = static.data("label", [2, 1], "int64"), F.softmax_with_cross_entropy
        for call, error, message in (
            (lambda: F.gelu(x, "erf"), ValueError, "approximate must be a bool, 'tanh' or 'none'"),
            (lambda: F.relu6(label), TypeError, "int64"),
            (lambda: F.silu(x, True), NotImplementedError, "inplace=True"),
            (lambda: paddle.exp(x, out=x), NotImplementedError, "out="),
            (lambda: x.clip(2, 1), ValueError, "min must be at most max"),
            (lambda: x.clip(math.nan), ValueError, "min must be at most max"),
            (lambda: x.clip(1j), TypeError, "min must be a real number"),
            (lambda: x.clip(0, x), ValueError, "a tensor for max must have one element"),
            (lambda: x.softmax(2), ValueError, "axis 2 is out of range"),
            (lambda: loss(x, x), TypeError, "a hard label"),
            (lambda: loss(x, label, True), TypeError, "one dtype"),
            (lambda: loss(x, label, axis=0), ValueError, r"must have the shape \[1, 3\]"),
            (lambda: loss(x, label, False, 2**70), ValueError, "does not fit"),
            (lambda: loss(x.max(), label.max()), ValueError, "need an axis of classes"),
            (lambda: empty.max(1), ValueError, "has no maximum"),
            (lambda: empty.argmax(), ValueError, "has no maximum"),
            (lambda: x.argmax(1.0), TypeError, "axis must be an int"),
            (lambda: x.argmax(dtype="float32"), TypeError, "the result"),
            (lambda: x.any(label), TypeError, "axis must be a list of ints"),
            (lambda: label & label, TypeError, "only bool tensors"),
        ):
            with pytest.raises(error, match=message):
                call()


@test_with_pir_api
def test_mistakes_that_only_a_run_shows():
    loss = F.softmax_with_cross_entropy
    for function, arrays, message in (
        (loss, [ROWS, [[0], [3]]], r"a label is neither in \[0, 3\)"),
        (loss, [ROWS, [[-1], [0]]], r"a label is neither in \[0, 3\)"),
        (loss, [ROWS, [[0]]], r"must have the shape \[2, 1\]"),
        (paddle.clip, [ROWS, 2.0, 1.0], "min must be at most max"),
        (paddle.max, [np.ones(0)], "has no maximum"),
        (paddle.argmax, [np.ones(0)], "has no maximum"),
    ):
        with pytest.raises(ValueError, match=message):
            evaluate(function, *arrays, open_sizes=True)


def append(op_type, inputs, **attrs):
    block = static.default_main_program().global_block()
    outputs = {"Loss" if "Logits" in inputs else "Out": block.create_var()}
    return block.append_op(type=op_type, inputs=inputs, outputs=outputs, attrs=attrs)


def test_attributes_of_old_files_are_taken_only_at_their_usual_values():
    with OldIrGuard(), static.program_guard(static.Program(), static.Program()):
        x = static.data("x", [2, 3])
        append("softmax", {"X": x}, is_test=True, data_format="AnyLayout")
        for op_type, name, usual, other in (
            ("hard_swish", "threshold", 6.0, 4.0),
            ("hard_swish", "scale", 6.0, 4.0),
            ("hard_swish", "offset", 3.0, 4.0),
            ("swish", "beta", 1.0, 2.0),
            ("relu6", "threshold", 6.0, 4.0),
            ("reduce_mean", "out_dtype", -1, 6),
            ("reduce_max", "out_dtype", -1, 6),
        ):
            append(op_type, {"X": x}, **{name: usual})
            with pytest.raises(NotImplementedError, match=f"{name}={other} is not supported"):
                append(op_type, {"X": x}, **{name: other})


@cases(
    "dtype, low, high",
    float32=("float32", 1.1, None),
    float64=("float64", 1.1, None),
    int32=("int32", None, 2**24 + 1),
    int64=("int64", 2**24 + 1, 2**53 + 1),
)
@test_with_pir_api
def test_a_file_holds_the_bounds_of_clip_exactly(dtype, low, high, tmp_path):
    array, executor = np.array([1, 2**30], dtype) ** (2 if "64" in dtype else 1), static.Executor()
    with static.program_guard(static.Program(), static.Program()):
        x = static.data("x", [2], dtype)
        static.save_inference_model(tmp_path / "clip", [x], [x.clip(low, high)], executor)
        program, _, fetches = static.load_inference_model(tmp_path / "clip", executor)
        assert_same(executor.run(program, {"x": array}, fetches)[0], array.clip(low, high))
