"""Activations and clip: precision, spellings that give the same bits, and what files hold."""

import math

import numpy as np
import pytest
from api_calls import cases, evaluate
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


def append(op_type, inputs, **attrs):
    block = static.default_main_program().global_block()
    block.append_op(type=op_type, inputs=inputs, outputs={"Out": block.create_var()}, attrs=attrs)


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
