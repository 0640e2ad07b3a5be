"""Programs, their clones, and what the values in them say about themselves."""

import copy
import sys

import numpy as np
import pytest
from helpers import assert_same, data, run, start

import minigraph as paddle
from minigraph import base, static
from minigraph.framework import in_pir_mode
from minigraph.nn import functional as F
from minigraph.pir_utils import test_with_pir_api

X = np.arange(1, 13, dtype="float32").reshape(3, 4)


def op_names(program):
    return [op.name() if program.ir == "PIR" else op.type for op in program.global_block().ops]


@test_with_pir_api
def test_each_ir_has_ops_of_its_own():
    paddle.mean(paddle.unsqueeze(static.data("x", [3, 4]), 0))
    constant = "pd_op.full_int_array"
    in_pir = ["pd_op.data", constant, "pd_op.unsqueeze", constant, "pd_op.mean"]
    expected = in_pir if in_pir_mode() else ["unsqueeze2", "reduce_mean"]
    assert op_names(static.default_main_program()) == expected


@test_with_pir_api
def test_the_older_spellings_build_and_run():
    paddle.enable_static()
    main, startup = base.Program(), base.Program()
    with base.program_guard(main, startup):
        out = static.data("x", [None, 4], base.core.VarDesc.VarType.FP32) * 2
    paddle.disable_static()
    assert isinstance(main, static.Program) and not paddle.in_dynamic_mode()
    assert main.num_blocks == 1 and main.block(0) is main.current_block() is main.global_block()
    assert base.core.is_float16_supported(base.CPUPlace())
    assert_same(base.Executor().run(main, {"x": X}, [out])[0], X * 2)


@test_with_pir_api
def test_a_shape_acts_as_a_list_and_as_a_tuple():
    shape = static.data("x", [-1, 4, 5]).shape
    assert shape == [-1, 4, 5] and shape == (-1, 4, 5) and shape != [1, 4, 5]
    assert [2] + shape[1:] == shape[:0] + (2, 4, 5) == [2, 4, 5]  # noqa: RUF005
    assert shape[-1] == 5 and {shape: 1}[(-1, 4, 5)] == 1


@test_with_pir_api
def test_a_value_is_fetched_by_its_name():
    x = data("x", X)
    plain, named = x + 1, paddle.mean(x, name="loss")
    again = paddle.sum(x, name="loss")
    assert named.name == "loss.tmp_0" and again.name != named.name
    got = run([plain.name, "loss.tmp_0", again.name, "x"], x=X)
    for result, expected in zip(got, [X + 1, X.mean(), X.sum(), X], strict=True):
        assert_same(result, expected)


@test_with_pir_api
def test_declaring_the_same_data_again_gives_the_same_tensor():
    assert static.data("x", [2]) is static.data("x", [2])
    with pytest.raises(ValueError, match=r"already has .*'x': float32\[2\]"):
        static.data("x", [3])


@test_with_pir_api
def test_a_clone_grows_apart_from_its_source():
    out = data("x", X) + 1
    main = static.default_main_program()
    clone = copy.deepcopy(main)
    before = str(main)
    assert str(clone) == before
    with static.program_guard(clone):
        doubled = out * 2
    assert str(main) == before
    assert_same(static.Executor().run(clone.clone(), {"x": X}, [doubled, out])[1], X + 1)
    with pytest.raises(ValueError, match="another program"):
        static.Executor().run(clone, {"x": X}, [out * 3])


@pytest.mark.parametrize("axis", [None, 0])
@test_with_pir_api
def test_a_test_clone_neither_drops_nor_trains(axis):
    weight = static.create_parameter(
        [4], "float32", default_initializer=paddle.nn.initializer.Constant(2)
    )
    out = F.dropout(data("x", X) * weight, 0.75, axis, mode="downscale_in_infer")
    _, [(_, gradient)] = paddle.optimizer.Adam(1.0).minimize(out.mean())
    logged = gradient.sum()
    test = static.default_main_program().clone(for_test=True)
    start()
    for _ in range(2):
        got, kept = static.Executor().run(test, {"x": X}, [out, weight])
        assert_same(got, X / 2)
        assert_same(kept, np.full(4, 2, "float32"))
    assert not any("grad" in name or "adam" in name for name in op_names(test))
    assert [v.name for v in test.list_vars() if v.persistable] == [weight.name]
    with pytest.raises(ValueError, match="another program"):
        static.Executor().run(test, {"x": X}, [logged])


@test_with_pir_api
def test_all_parameters_leaves_out_data_and_optimizer_state():
    out = static.nn.fc(static.data("x", [-1, 4]), 2)
    paddle.optimizer.Adam().minimize(out.mean())
    for program in (static.default_main_program(), static.default_startup_program()):
        assert [p.name for p in program.all_parameters()] == ["fc_0.w_0", "fc_0.b_0"]
        assert [p.shape for p in program.global_block().all_parameters()] == [(4, 2), (2,)]


@test_with_pir_api
def test_a_value_made_persistable_stays_in_the_scope():
    out = data("x", X) + 1
    out.persistable = True
    run([], x=X)
    assert_same(np.array(static.global_scope().find_var(out.name).get_tensor()), X + 1)
    with pytest.raises(ValueError, match="cannot stop being persistable"):
        out.persistable = False


@test_with_pir_api
def test_a_counter_counts_runs_and_later_ops_see_its_new_value():
    counter = static.create_global_var([1], 10, "int64", persistable=True, name="step")
    before = counter * 1
    paddle.assign(counter + 1, counter)
    after = counter * 1
    start()
    for step in (10, 11):
        assert [a.item() for a in run([before, after, "step"])] == [step, step + 1, step + 1]


@test_with_pir_api
def test_a_tensor_has_no_truth_value():
    x = static.data("x", [1])
    with pytest.raises(TypeError, match="neither true nor false"):
        bool(x > 0)
    assert (x == None) is False  # noqa: E711


@test_with_pir_api
def test_the_default_dtype_applies_where_none_is_named():
    paddle.set_default_dtype("float64")
    try:
        assert static.data("x", [1]).dtype is paddle.ones([1]).dtype is paddle.float64
    finally:
        paddle.set_default_dtype("float32")
    assert paddle.get_default_dtype() == "float32"


@test_with_pir_api
def test_a_long_chain_needs_no_recursion():
    x = out = data("x", np.zeros(2))
    depth = sys.getrecursionlimit() + 1
    for _ in range(depth):
        out = out + 1
    [gradient] = static.gradients(out, x)
    program, values = paddle.pir.translate(static.default_main_program().clone())
    assert len(values) > 2 * depth
    got = static.Executor().run(program, {"x": np.zeros(2)}, [out.name, gradient.name])
    assert [a.tolist() for a in got] == [[depth, depth], [1, 1]]


@test_with_pir_api
def test_names_are_those_that_paddle_gives():
    weight = static.create_parameter([2], "float32", name="w")
    unnamed = static.create_parameter([2], "float32", name="layer", attr=paddle.ParamAttr())
    assert (weight.name, unnamed.name) == ("w", "layer.w_0")
    assert (paddle.add(weight, weight, "sum").name, weight.mean(name="m").name) == (
        "sum",
        "m.tmp_0",
    )


@test_with_pir_api
def test_an_argument_for_a_missing_feature_is_taken_only_at_its_default():
    weight = static.create_parameter([], "float32", attr=paddle.ParamAttr(regularizer=None))
    paddle.optimizer.Adam(grad_clip=None, lazy_mode=False, name="adam").minimize(weight)
    assert static.Executor("cpu").place == paddle.CPUPlace()
    for call in (
        lambda: paddle.ParamAttr(regularizer=0.1),
        lambda: paddle.optimizer.SGD(grad_clip=object()),
        lambda: paddle.optimizer.Adam(lazy_mode=True),
        lambda: static.Executor("cpu").run(use_prune=True),
    ):
        with pytest.raises(NotImplementedError, match="is not supported; it must be"):
            call()
