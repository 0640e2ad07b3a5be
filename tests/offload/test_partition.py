"""Cutting subgraphs, and an engine op's life."""

import gc

import numpy as np
import pytest
from engines import Evaluator

import minigraph as paddle
from minigraph import offload, static
from minigraph.nn import functional as F
from minigraph.pir_utils import test_with_pir_api

pytestmark = [pytest.mark.pir, pytest.mark.usefixtures("clean_slate")]

X = np.arange(-3, 5, dtype="float32").reshape(2, 4) / 3


def data():
    return static.data("x", [-1, 4])


def offloaded(*fetches, **options):
    program, run = fetches[0].program, static.Executor().run
    result = offload.apply(program, fetches, **options)
    pairs = (run(each, {"x": X}, list(fetches)) for each in (result.program, program))
    for after, before in zip(*pairs, strict=True):
        np.testing.assert_allclose(after, before, rtol=1e-5, atol=1e-6, strict=True)
    return result


def reasons(result):
    return [(miss.op.removeprefix("pd_op."), miss.reason) for miss in result.left_behind]


@test_with_pir_api
def test_one_op_carries_the_model_and_its_weights():
    y = static.nn.fc(data(), 3, activation="tanh")
    static.Executor().run(static.default_startup_program())
    result = offloaded(y)
    assert (result.program.ir, result.program.all_parameters()) == (y.program.ir, [])
    assert len(result.subgraphs[0].model.graph.initializer) >= 2
    assert str(result.program).count("onnx_engine(") == 1
    assert result.left_behind == []


@test_with_pir_api
def test_a_path_around_an_unsupported_op_makes_no_cycle():
    a = F.relu(data())
    result = offloaded(a + a.cumprod(0) + paddle.exp(a))
    assert len(result.subgraphs) == 2
    assert reasons(result) == [("cumprod", "it has no ONNX rule")]
    assert result.left_behind[0].location.startswith(__file__)


@test_with_pir_api
def test_unsupported_ops_side_by_side_cut_only_once():
    x = data()
    branches = [paddle.tanh(x * n).cumprod(0) + 1 for n in range(1, 4)]
    assert len(offloaded(paddle.concat(branches), x.cumprod(0) + 1).subgraphs) == 2


@test_with_pir_api
def test_small_subgraphs_and_denied_ops_stay():
    y = paddle.exp(F.sigmoid(paddle.tanh(F.relu(data()).cumprod(0) * 2)))
    result = offloaded(y, min_subgraph_size=2, deny=["exp"])
    assert reasons(result) == [
        ("relu", "its subgraph has 1 op(s), and min_subgraph_size is 2"),
        ("cumprod", "it has no ONNX rule"),
        ("exp", "it is on the deny list"),
    ]


@pytest.mark.parametrize("name", ["elementwise_add", "add", "pd_op.add"])
def test_either_ir_s_name_denies_an_op(name):
    x = data()
    assert reasons(offloaded(x + x, deny=[name])) == [("add", "it is on the deny list")]


@pytest.mark.parametrize("deny", [[], ["split"], ["concat"], ["stack"], ["reshape2"], ["slice"]])
@pytest.mark.parametrize("size", [1, 3])
@test_with_pir_api
def test_lists_and_sizes_cross_a_cut(deny, size):
    x = data()
    left, right = paddle.split(x + 1, 2, axis=1)
    joined = paddle.concat([right.cumprod(0), left], axis=1)
    y = paddle.reshape(joined, [paddle.shape(x)[0], 2, paddle.shape(x)[1] - 2])
    assert offloaded(y, left, x, y, deny=deny, min_subgraph_size=size).subgraphs


@test_with_pir_api
def test_the_rest_of_a_training_program_still_trains():
    loss = (static.nn.fc(data(), 3) ** 2).mean()
    paddle.optimizer.SGD(0.1).minimize(loss)
    run, twin = static.Executor().run, static.Scope()
    run(static.default_startup_program())
    twin.arrays.update(static.global_scope().arrays)
    result = offload.apply(loss.program, [loss])
    for _ in range(3):
        after = run(result.program, {"x": X}, [loss], scope=twin)
        np.testing.assert_allclose(after, run(loss.program, {"x": X}, [loss]), rtol=1e-5)
    assert result.subgraphs


@test_with_pir_api
def test_no_gradient_goes_through_an_engine_and_no_file_holds_one(tmp_path):
    x = data()
    x.stop_gradient = False
    result = offloaded(paddle.tanh(x))
    with pytest.raises(NotImplementedError, match=r"cannot differentiate through .*onnx_engine"):
        static.gradients(result.fetches, [result.values[x]])
    with pytest.raises(NotImplementedError, match="cannot hold an engine"):
        static.save_inference_model(
            str(tmp_path / "m"), [result.values[x]], result.fetches, None, program=result.program
        )


def test_an_engine_is_asked_compiles_once_and_goes_with_its_program():
    engine, y = Evaluator(lacks=["Exp"]), paddle.exp(F.relu(data()))
    result = offloaded(y, engine=engine)
    assert reasons(result) == [("exp", "evaluator declines it: no Exp")]
    copy = paddle.pir.translate_to_legacy(result.program.clone())
    static.Executor().run(copy, {"x": np.tile(X, (3, 1))}, [y.name])
    del result
    gc.collect()
    assert (len(engine.ranges), engine.released) == (1, 0)
    del copy
    gc.collect()
    assert engine.released == 1


def test_a_released_engine_says_so():
    result = offloaded(y := F.relu(data()))
    result.subgraphs[0].release()
    with pytest.raises(ValueError, match="its engine has been released"):
        static.Executor().run(result.program, {"x": X}, [y])


@pytest.mark.parametrize(
    ("change", "message"),
    [(lambda _, ys: [ys[0].astype(float)], "gave float64"), (lambda *_: [], "gave 0 result")],
)
def test_an_engine_s_results_are_checked(change, message):
    with pytest.raises(ValueError, match=message):
        offloaded(F.relu(data()), engine=Evaluator(change=change))


def test_an_op_that_onnx_runtime_has_no_kernel_for_stays():
    [(op, why)] = reasons(offloaded(F.gelu(data().astype("float64"))))
    assert (op, why.startswith("onnxruntime:cpu declines it"), "Erf" in why) == ("gelu", True, True)


RANGE = {"x": ([2, 4], [3, 4], [5, 4])}


def test_ranges_reach_inner_subgraphs():
    engine = Evaluator()
    offloaded(F.relu(data().cumprod(0).reshape([-1]).cumprod(0)), engine=engine, shapes=RANGE)
    assert engine.ranges[-1] == {"in0": ((8,), (12,), (20,)), "in1": ((2, 4), (3, 4), (5, 4))}


@pytest.mark.parametrize("rows", [1, 6])
def test_a_feed_outside_its_range_is_an_error_even_if_no_subgraph_reads_it(rows):
    result = offloaded(y := F.relu(data().mean(0)), shapes=RANGE, deny=["reduce_mean"])
    with pytest.raises(ValueError, match=rf"'x' has the shape \[{rows}, 4\], outside the range"):
        static.Executor().run(result.program, {"x": np.ones((rows, 4), "float32")}, [y])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"engine": "tvm"}, "there is no engine 'tvm'"),
        ({"engine": "onnxruntime:cude"}, "did you mean 'cuda'"),
        ({"engine": "onnxruntime:cpu:float16"}, "only TensorRT has a precision"),
        ({"engine": "onnxruntime:tensorrt:int8"}, "precision must be"),
        ({"engine": object()}, "is not an engine: it lacks name"),
        ({"deny": ["rleu"]}, "did you mean 'relu'"),
        ({"min_subgraph_size": -3}, "cannot be negative"),
        ({"deny": "relu"}, "deny is a list"),
        ({"shapes": {"y": RANGE["x"]}}, "'y' is not an input"),
        ({"shapes": {"x": [[1, 4], [2, 4]]}}, "needs three"),
        ({"shapes": {"x": [[1, 3], [2, 4], [2, 4]]}}, r"cannot be \[1, 3\]"),
        ({"shapes": {"x": [[3, 4], [2, 4], [9, 4]]}}, "min <= opt <= max"),
        ({"shapes": RANGE}, r"pd_op.reshape cannot take x \[3, 4\]"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        offloaded(data().reshape([8]), **options)


def test_a_hand_built_op_checks_its_inputs():
    model = offload.export(static.default_main_program(), [F.relu(data())])
    with pytest.raises(TypeError, match="the model's input 'x' is float32"):
        offload.run_onnx(model, [static.data("wide", [2, 5])])
    with pytest.raises(ValueError, match="takes 1 input"):
        offload.run_onnx(model, [])
    with pytest.raises(TypeError, match=r"must be an onnx\.ModelProto"):
        offload.run_onnx("model.onnx", [])


@test_with_pir_api
def test_export_names_every_blocker_at_once():
    x = data()
    fetches = [x.cumprod(0).cumprod(1), F.dropout(x), x.astype("complex64")]
    with pytest.raises(NotImplementedError) as raised:
        offload.export(x.program, fetches)
    for part in ("cumprod: it has no ONNX rule (2 times)", "it is in training", "complex64"):
        assert part in str(raised.value)


@test_with_pir_api
def test_export_keeps_names_whatever_they_are():
    x, _ = static.data("t0", [-1, 4]), static.data("unused", [1])
    y = paddle.assign(F.relu(x))
    model = offload.export(x.program, [y, x, F.relu(x) + 1])
    assert [end.name for end in model.graph.input] == ["t0"]
    assert [end.name for end in model.graph.output][:2] == [y.name, "t0"]
    results = Evaluator().compile(model, {}).run([X])
    np.testing.assert_array_equal(results, [X.clip(0), X, X.clip(0) + 1])


def test_the_runtime_s_faulty_fusions_are_off():
    x = data()
    offloaded(F.relu6(F.relu(x.astype("float64"))), paddle.ones([1, 1, 1]) / (x + 9) * x)


@pytest.mark.parametrize("name", ["sum", "max", "min", "argmax"])
@test_with_pir_api
def test_integers_and_masks_are_reduced_in_the_engine(name):
    x = data()
    whole = (x * 4).astype("int64")
    results = [getattr(paddle, name)(whole, axis) for axis in (1, None)]
    assert offloaded(*results, (x > 0).sum(1)).left_behind == []
