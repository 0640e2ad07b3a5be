"""`cond` and `while_loop` under both IRs, and what translation, passes and engines make of them."""

import tracemalloc

import numpy as np
import pytest

import minigraph as paddle
from minigraph import offload, passes, pir, static, tensor
from minigraph.nn import functional as F
from minigraph.pir_utils import OldIrGuard, test_with_pir_api
from minigraph.static.nn import cond, while_loop

X = np.float32([[1, -2], [3, 4]])


def run(*fetches, program=None, **feed):
    return static.Executor().run(program, {"x": X, **feed}, list(fetches))


def data():
    x = static.data("x", [2, 2])
    x.stop_gradient = False
    return x


def repeat(count, body, value):
    return while_loop(lambda i, _: i < count, lambda i, y: [i + 1, body(y)], [0, value])[1]


@test_with_pir_api
def test_results_keep_their_nesting_and_numbers_become_tensors():
    x = data()
    out = cond(x.sum() > 9, lambda: {"b": (x, None), "a": 1}, lambda: {"a": 2, "b": (x * 2, None)})
    assert out["b"][1] is None
    assert [y.tolist() for y in run(out["a"], out["b"][0])] == [[2], (X * 2).tolist()]


@test_with_pir_api
def test_an_untaken_branch_is_not_computed_and_a_taken_one_names_its_op():
    x, i = data(), static.data("i", [1], "int64")
    y = cond(i < 5, lambda: repeat(2, lambda y: paddle.gather(y, i) + y, x), lambda: x)
    assert run(y, i=[9])[0].tolist() == X.tolist()
    with pytest.raises(ValueError, match=r"(?s)in its true branch: .*in iteration 0: .*gather"):
        run(y, i=[3])


@test_with_pir_api
def test_a_body_that_changes_a_size_sees_it_open():
    seen = []
    y = repeat(2, lambda y: seen.append(y.shape) or paddle.concat([y, y]), data())
    assert (seen, y.shape, run(y)[0].shape) == ([(2, 2), (-1, 2)], (-1, 2), (8, 2))


@test_with_pir_api
def test_changes_in_place_outlast_the_loop_and_reach_the_scope():
    x, turns = data(), static.create_global_var([1], 0, "int64", persistable=True)
    table, i = paddle.zeros([3, 2]), paddle.full([], 0, "int64")

    def body(j):
        cond(j != 1, lambda: table.__setitem__(j, x[0] + j.astype("float32")))
        paddle.increment(turns)
        return paddle.increment(j)

    [last] = while_loop(lambda j: j < 3, body, [i])
    static.Executor().run(static.default_startup_program())
    run(table)
    expected = [[[1, -2], [0, 0], [3, 0]], [6], 0, 3]
    assert [y.tolist() for y in run(table, turns, i, last)] == expected


@test_with_pir_api
def test_dropout_draws_anew_in_each_iteration_and_each_run():
    masks, ones = tensor.create_array("float32"), paddle.ones([64])

    def body(y):
        tensor.array_write(F.dropout(y), tensor.array_length(masks), masks)
        return y

    repeat(2, lambda y: repeat(2, body, y), ones)
    stacked, _ = tensor.tensor_array_to_tensor(masks, 0, use_stack=True)
    rows = np.concatenate([static.Executor().run(fetch_list=[stacked])[0] for _ in range(2)])
    assert len(np.unique(rows, axis=0)) == 8


@test_with_pir_api
def test_a_loop_s_memory_does_not_grow_with_its_iterations():
    count = static.data("count", [1], "int64")
    y = repeat(count, lambda y: y * 0.5 + 1, paddle.ones([10_000])).sum()
    peaks = []
    for turns in (2, 2, 200):
        tracemalloc.start()
        static.Executor().run(feed={"count": [turns]}, fetch_list=[y])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 40_000


@test_with_pir_api
def test_a_layer_in_a_loop_trains_and_its_test_clone_draws_nothing():
    x = data()
    loss = (
        repeat(3, lambda y: F.dropout(static.nn.fc(y, 2, activation="tanh"), 0.1), x) ** 2
    ).mean()
    for_test = loss.program.clone(for_test=True)
    paddle.optimizer.SGD(0.1).minimize(loss)
    static.Executor().run(static.default_startup_program())
    before = run(loss, program=for_test)
    assert run(loss, program=loss.program.clone(for_test=True)) == before
    for _ in range(5):
        run(loss)
    assert run(loss, program=for_test) < before


@test_with_pir_api
def test_stop_gradient_counts_inside_a_body_and_an_unread_input_gets_none():
    x, idle = data(), static.data("idle", [])
    idle.stop_gradient = False

    def body(y):
        factor = y * 1
        factor.stop_gradient = True
        return cond(idle > 0, lambda: y * factor, lambda: y)

    gradient, nothing = static.gradients(repeat(1, body, x), [x, idle])
    assert (run(gradient, idle=1.0)[0].tolist(), nothing) == (X.tolist(), None)
    with pytest.raises(NotImplementedError, match="double gradients"):
        static.gradients(gradient, x)


def leaks(x):
    inner = []
    cond(x.sum() > 0, lambda: inner.append(x + 1))
    return inner[0]


def frozen(y):
    y.stop_gradient = True
    return y


MISTAKES = {
    "a condition must be one bool": lambda x: cond(x > 0, lambda: x, lambda: x),
    "result 0 is float32.* in the true branch, but int64": lambda x: cond(
        x.sum() > 0, lambda: x, lambda: 1
    ),
    r"true_fn returns \[tensor\], but false_fn returns None": lambda x: cond(
        x.sum() > 0, lambda: [x]
    ),
    "true_fn must be a function": lambda x: cond(x.sum() > 0, x, x),
    "loop variable 1 is float32.* before the body": lambda x: repeat(1, lambda y: y.sum(), x),
    r"but body returns \[tensor, tensor\]": lambda x: while_loop(
        lambda y: y.sum() < 0, lambda y: [y, y], [x]
    ),
    "loop_vars must be a list": lambda x: while_loop(bool, bool, x),
    "stop_gradient=True is not supported": lambda x: repeat(1, frozen, x),
    "gradients cannot be taken inside": lambda x: repeat(1, lambda y: static.gradients(y, x), x),
    "which it also creates": lambda x: repeat(1, static.nn.batch_norm, x),
    "array_read": lambda x: tensor.create_array("float32", [x])[0],
    "nothing has been written": lambda x: tensor.array_read(tensor.create_array("float32"), 0),
    "may differ only in size": lambda x: tensor.create_array("int64", [x]),
    "expected a tensor array": lambda x: tensor.array_length(x),
    "does not fit a slice": lambda x: static.setitem(x, 0, [1, 2, 3]),
    "cannot be used as a tensor": lambda x: tensor.create_array("float32", [x]) / 2,
    "must have one element": paddle.increment,
}


@pytest.mark.parametrize("message", MISTAKES)
@test_with_pir_api
def test_a_mistake_is_named_and_leaves_no_block_open(message):
    x = data()
    with pytest.raises((TypeError, ValueError, NotImplementedError), match=message):
        MISTAKES[message](x)
    assert (x.program.current_block(), x.program.num_blocks) == (x.program.global_block(), 1)
    assert run(x + 0)[0].tolist() == X.tolist()


@test_with_pir_api
def test_what_cannot_be_used_or_fetched():
    x = data()
    inner, array = leaks(x), tensor.create_array("float32", [x])
    for use in (paddle.exp, run):
        with pytest.raises(ValueError, match="exists only inside its branch"):
            use(inner)
    with pytest.raises(ValueError, match="use tensor_array_to_tensor"):
        run(array)
    with pytest.raises(ValueError, match="cannot read element 1 of an array of 1"):
        run(tensor.array_read(array, 1))
    with pytest.raises(ValueError, match="cannot write element 2 of an array of 1"):
        run(tensor.array_length(tensor.array_write(x, 2, array)))


@pytest.mark.parametrize(
    "key", [0, (1, -1), np.s_[:, 1], np.s_[None, 0, ::2], np.s_[..., None], ()]
)
@test_with_pir_api
def test_item_assignment_is_numpy_s(key):
    y, expected = data() * 1, X.copy()
    expected[key] = value = np.arange(X[key].size).reshape(X[key].shape) + 7
    y[key] = value
    np.testing.assert_array_equal(run(y)[0], expected, strict=True)


@pytest.mark.pir
@pytest.mark.parametrize("flag", [False, True])
def test_a_legacy_block_that_writes_an_outer_variable_translates(flag):
    with OldIrGuard(), static.program_guard(program := static.Program(), static.Program()):
        x, taken = data(), static.data("flag", [], "bool")
        y = x * 3
        block = program._create_block()
        block.append_op("elementwise_mul", {"X": y, "Y": x}, {"Out": y})
        program._rollback()
        program.global_block().append_op(
            "conditional_block", {"Cond": taken}, {}, {"sub_block": block}
        )
        early, values = pir.translate(program)
        [gradient] = static.gradients(y, x)
    late, all_values = pir.translate(program)
    expected = [3 * X * X, 6 * X] if flag else [3 * X, np.full_like(X, 3)]
    for each, fetches in (
        (program, [y, gradient]),
        (early, [values[y], *static.gradients(values[y], values[x])]),
        (late, [all_values[y], all_values[gradient]]),
    ):
        np.testing.assert_array_equal(run(*fetches, program=each, flag=flag), expected)


def test_a_legacy_loop_must_write_its_condition():
    with OldIrGuard(), static.program_guard(program := static.Program(), static.Program()):
        inputs = {"Condition": static.data("flag", [], "bool"), "X": []}
        block = program._create_block()
        program._rollback()
        with pytest.raises(ValueError, match="never writes the condition 'flag'"):
            program.global_block().append_op("while", inputs, {}, {"sub_block": block})


LOOP = """
%x = pd_op.data() {name="x", shape=[2, 2], dtype=float32}
%go = pd_op.full() {shape=[], value=true, dtype=bool}
%y = pd_op.while(%go, %x) {
^body(%rows: tensor<-1x2xf32>)
  %more = pd_op.if(%go) {
  ^true_block()
    %both = builtin.combine(%rows, %x)
    %axis = pd_op.full() {shape=[1], value=0, dtype=int32}
    %joined = pd_op.concat(%both, %axis)
    cf.yield(%joined)
  ^false_block()
    cf.yield(%rows)
  }
  %stop = pd_op.logical_not(%go)
  cf.yield(%stop, %more)
}
"""


@pytest.mark.pir
def test_a_branch_comes_back_from_the_legacy_ir_as_one_op():
    program = pir.parse(LOOP)
    assert run("%y", program=program)[0].shape == (4, 2)
    in_legacy = pir.translate_to_legacy(program)
    assert str(in_legacy).count("= conditional_block(") == 2
    assert str(pir.translate_to_pir(in_legacy)).count("pd_op.if") == 1


@pytest.mark.pir
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("yield(%stop, %more)", "yield(%stop, %joined)", "exists only inside its branch"),
        ("yield(%rows)", "yield(%y)", "%y is used before it is defined"),
        ("yield(%rows)", "yield(%go)", "in the true branch, but bool"),
        ("yield(%stop, %more)", "yield(%stop, %go)", "before the body, but bool"),
        ("yield(%stop, %more)", "yield(%more, %more)", "a condition must be one bool"),
        ("tensor<-1x2xf32>", "tensor<2x2xf32>", r"must take \(float32\[-1, 2\]\)"),
        ("tensor<-1x2xf32>", "tensor<2xq8>", "expected a type"),
        ("    cf.yield(%rows)\n", "", "must end in cf.yield"),
        ("  %stop =", "  cf.yield(%go)\n  %stop =", "may only end a region"),
        (
            "  %stop =",
            '  %d = pd_op.data() {name="d", shape=[], dtype=bool}\n%stop =',
            "in a region",
        ),
        ("  %stop =", "  builtin.block_arguments()\n  %stop =", "it is not an op"),
        ("  ^true_block()\n", "", "a region begins with"),
        ("%more)\n}", "%more)", "are not closed"),
        ("%more)\n}", "%more)\n}\n}", "no op's regions are open"),
    ],
)
def test_invalid_regions_are_refused(old, new, message):
    with pytest.raises((TypeError, ValueError), match=message):
        pir.parse(LOOP.replace(old, new))


@test_with_pir_api
def test_passes_work_inside_regions_and_merge_nothing_across_branches():
    x = data()
    outer, image = paddle.exp(x), x.reshape([1, 1, 2, 2])
    conv = static.nn.conv2d(image, 1, 1, bias_attr=False)

    def never():
        return paddle.tanh(x) + paddle.gather(paddle.ones([1]), paddle.full([1], 5, "int64"))

    def body(y):
        paddle.sqrt(repeat(1, paddle.abs, y))
        inner = F.relu(static.nn.conv2d(y.reshape([1, 1, 2, 2]), 1, 1)) + (conv + paddle.ones([1]))
        return cond(x.sum() > 0, lambda: paddle.tanh(x), never) + paddle.exp(x) + inner[0, 0]

    y = repeat(2, body, outer) + paddle.tanh(x)
    static.Executor().run(static.default_startup_program())
    result = passes.apply(y.program, [y])
    text = str(result.program)
    counts = [text.count(f"{op}(") for op in ("exp", "tanh", "sqrt", "while", "add_act", "conv2d")]
    assert counts == [1, 3, 0, 1, 1, 1]
    np.testing.assert_allclose(run(y, program=result.program), run(y), rtol=1e-6)


@test_with_pir_api
def test_an_engine_leaves_control_flow_to_us():
    pytest.importorskip("onnxruntime", reason="it needs the extra 'onnx'")
    x = data()
    scale = paddle.tanh(x)
    y = paddle.exp(repeat(2, lambda y: y * scale, F.relu(x)))
    result = offload.apply(y.program, [y], shapes={"x": [[2, 2]] * 3})
    assert [why for _, _, why in result.left_behind] == ["control flow has no ONNX rule"]
    assert len(result.subgraphs) == 2
    np.testing.assert_allclose(run(y, program=result.program), run(y), rtol=1e-5)
