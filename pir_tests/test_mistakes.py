"""Each mistake gets an error that names its cause, and leaves programs and scope as they were."""

from contextlib import contextmanager
from operator import attrgetter

import numpy as np
import pytest
from helpers import data, run, start

import minigraph as paddle
from legacy_tests.test_mistaken_calls import IN_BUILDING, IN_RUNNING
from minigraph import static
from minigraph.framework import in_pir_mode
from minigraph.pir_utils import IrGuard, OldIrGuard, test_with_pir_api

X = np.ones((2, 3), "float32")


def snapshot():
    programs = (static.default_main_program(), static.default_startup_program())
    scope = static.global_scope()
    return (
        [(str(p), sorted(p.names), p.origins.stream_count) for p in programs],
        {name: np.array(scope.var(name)).tobytes() for name in scope.local_var_names()},
        scope.run_count,
    )


@contextmanager
def refused(error, message):
    before = snapshot()
    with pytest.raises(error, match=message) as caught:
        yield
    assert next(cls for cls in caught.type.__mro__ if cls.__module__ == "builtins") is error
    assert snapshot() == before
    if in_pir_mode():
        static.default_main_program().verify()


def training_step():
    x = static.data("x", [-1, 3])
    loss = paddle.nn.functional.dropout(static.nn.fc(x, 2)).mean()
    paddle.optimizer.SGD(0.1).minimize(loss)
    return loss


@test_with_pir_api
def test_one_program_as_main_and_startup():
    program = training_step().program
    with refused(ValueError, "both main and startup"), static.program_guard(program, program):
        pass
    with refused(ValueError, "in the startup program itself"):  # noqa: SIM117
        with static.program_guard(static.default_startup_program()):
            static.create_parameter([1], "float32")


@test_with_pir_api
def test_startup_not_run():
    loss = training_step()
    with refused(ValueError, "'fc_0.w_0' has no value.*run the startup program first"):
        run(loss, x=X)
    with pytest.raises(ValueError, match=r"'fc_0\.w_0' has no value in this scope yet"):
        np.array(static.global_scope().var("fc_0.w_0"))


@pytest.mark.parametrize(
    ("feed", "message"),
    [
        ({}, r"the feed lacks 'x' \(float32\[-1, 3\]\); it has nothing"),
        ({"X": X}, r"lacks 'x'.*it has \['X'\]"),
        ({"x": X.astype("float64")}, "'x' must have dtype float32, but has float64"),
        ({"x": [[1j, 1, 1]]}, "'x' must have dtype float32, but has complex128"),
        ({"x": "abc"}, "'x' must have dtype float32"),
        ({"x": [[1], [1, 2]]}, "'x' is not an array"),
        ({"x": X[0]}, r"'x' has the wrong rank.*\[-1, 3\], but is \[3\]"),
        ({"x": X.T}, r"'x' has the wrong size.*\[-1, 3\], but is \[3, 2\]"),
        ({"x": X, "fc_0.b_0": X}, "'fc_0.b_0' cannot be fed"),
    ],
)
@test_with_pir_api
def test_a_bad_feed(feed, message):
    loss = training_step()
    start()
    with refused(ValueError, message):
        run(loss, **feed)


@test_with_pir_api
def test_a_python_number_that_the_feed_cannot_hold():
    x = static.data("x", [1], "int8")
    for value, message in ((300, "must be int8: .*300"), (0.5, "must have dtype int8")):
        with refused(ValueError, message):
            run(x, x=[value])


@test_with_pir_api
def test_a_stored_array_of_another_type():
    loss = training_step()
    start()
    static.global_scope().var("fc_0.b_0").set(np.zeros(5, "float32"))
    with refused(ValueError, "the scope's 'fc_0.b_0' has the wrong size"):
        run(loss, x=X)


@test_with_pir_api
def test_a_run_that_fails_halfway_trains_nothing_and_names_the_line():
    loss = training_step()
    mismatch = static.data("y", [-1]) + static.data("z", [-1])
    line = mismatch.program.global_block().ops[-1].origin.location.line
    start()
    with refused(ValueError, rf"(?s)add: .*broadcast.*at .*test_mistakes.py:{line}$"):
        run([loss, mismatch], x=X, y=X[0], z=X[:, 0])


@test_with_pir_api
def test_an_operand_or_fetch_of_another_program_with_the_same_name():
    with static.program_guard(static.Program(), static.Program()):
        stranger = data("x", X)
    x = data("x", X)
    for mistake in (
        lambda: x + stranger,
        lambda: paddle.unsqueeze(stranger, 0),
        lambda: paddle.full([2], stranger),
        lambda: paddle.assign(x, stranger),
        lambda: static.nn.fc(stranger, 2),
        lambda: static.gradients(x, stranger),
        lambda: run(stranger, x=X),
    ):
        with refused(ValueError, "'x' belongs to another program"):
            mistake()


@test_with_pir_api
def test_an_operand_or_fetch_of_the_other_ir_with_the_same_name():
    with OldIrGuard() if in_pir_mode() else IrGuard():
        other_program = static.Program()
    with static.program_guard(other_program):
        stranger = data("x", X)
    x = data("x", X)
    for mistake in (lambda: paddle.maximum(x, stranger), lambda: run(stranger, x=X)):
        with refused(TypeError, "'x' belongs to a (legacy|PIR) program, but this one is"):
            mistake()
    with (
        refused(TypeError, "under the same IR"),
        static.program_guard(static.Program(), other_program),
    ):
        pass


@test_with_pir_api
def test_an_unknown_fetch_name():
    paddle.mean(data("x", X), name="loss")
    with refused(ValueError, "has no 'loss.tmp0'; did you mean 'loss.tmp_0'"):
        run("loss.tmp0", x=X)
    with refused(ValueError, "has no '%99'"):
        run("%99", x=X)


def make(call, **tensors):
    names = {"paddle": paddle, "F": paddle.nn.functional, "np": np}
    eval(compile(call.label, "model.py", "eval"), names | tensors)


@pytest.mark.parametrize("call", IN_BUILDING, ids=attrgetter("name"))
@test_with_pir_api
def test_a_bad_call_leaves_no_trace_and_names_the_line(call):
    x, with_open_size = data("x", X), static.data("open", [2, -1])
    with refused(call.error, rf"(?s){call.match}.*at .*model.py:1$"):
        make(call, x=x, data=lambda shape: with_open_size)
    assert static.nn.fc(x, 1).name == "fc_0.tmp_0"


@pytest.mark.parametrize("call", IN_RUNNING, ids=attrgetter("name"))
@test_with_pir_api
def test_a_bad_run_leaves_no_trace(call):
    loss = training_step()
    with refused(call.error, call.match):
        make(call, x=loss)


@test_with_pir_api
def test_a_loss_without_parameters():
    loss = data("x", X).mean()
    with pytest.warns(UserWarning, match="no trainable parameter") as caught:
        assert paddle.optimizer.SGD().minimize(loss) == ([], [])
    assert caught[0].filename == __file__


@test_with_pir_api
def test_saving_a_gradient(tmp_path):
    [gradient] = static.gradients(paddle.tanh(x := data("x", X)), x)
    for fetch in (gradient, gradient * 2):
        with pytest.raises(ValueError, match="is a gradient or an update, or is computed from"):
            static.save_inference_model(tmp_path / "model", [x], [fetch], None)
    assert not list(tmp_path.iterdir())
