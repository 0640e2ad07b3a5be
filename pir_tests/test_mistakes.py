"""Each mistake gets an error that names its cause, and leaves programs and scope as they were."""

from contextlib import contextmanager

import numpy as np
import pytest
from helpers import data, run, start

import minigraph as paddle
from minigraph import static
from minigraph.framework import in_pir_mode
from minigraph.nn import initializer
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


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda x: paddle.mean(x, 2), ValueError, r"mean: axis 2 is out of range.*\[-2, 1\]"),
        (
            lambda x: paddle.sum(x, [1, -1]),
            ValueError,
            r"sum: the axes \[1, -1\] name an axis twice",
        ),
        (lambda x: x @ X.astype("float64"), ValueError, "matmul: inner sizes differ"),
        (lambda x: paddle.mean(x, name=3), TypeError, "name must be a str"),
        (lambda x: paddle.nn.functional.dropout(x, 2.0, axis=0), ValueError, "between 0 and 1"),
        (lambda x: static.nn.fc(x, 2, activation="sine"), ValueError, "fc: the activation must be"),
        (lambda x: static.nn.fc(x, 2, 2), ValueError, "cannot split the shape"),
        (lambda x: static.nn.fc(x, 2, weight_attr=[None, None]), ValueError, "2 weight attributes"),
        (lambda x: static.nn.fc(x, 2, weight_attr=3), TypeError, "expected a ParamAttr"),
        (lambda x: static.nn.fc(x.program.find("open"), 2), ValueError, "features need a size"),
        (lambda x: static.data("y", [-2]), ValueError, "-1 if it is open"),
        (lambda x: static.data("y", [1.5]), TypeError, "a shape is a list of ints"),
        (lambda x: static.data("y", [1], "float128"), TypeError, "not a supported dtype"),
        (lambda x: static.data("y", [1], lod_level=1), ValueError, "lod_level must be 0"),
        (lambda x: static.data(None, [1]), TypeError, "name must be a str"),
        (lambda x: static.create_parameter([-1], "float32"), ValueError, "needs a size"),
        (lambda x: static.create_parameter([1], "float32", attr="x"), ValueError, "already has"),
        (
            lambda x: static.create_parameter([1], "float32", default_initializer=0),
            TypeError,
            "initializer's classes",
        ),
        (
            lambda x: static.create_parameter([2], "float32", attr=initializer.Assign([1.0])),
            ValueError,
            r"has shape \[1\]",
        ),
        (lambda x: paddle.optimizer.SGD().minimize(x), ValueError, "must have one element"),
    ],
)
@test_with_pir_api
def test_a_bad_call_leaves_no_trace_and_names_the_line(mistake, error, message):
    x = data("x", X)
    static.data("open", [2, -1])
    with refused(error, rf"(?s){message}.*at .*test_mistakes.py:\d+$"):
        mistake(x)
    assert static.nn.fc(x, 1).name == "fc_0.tmp_0"


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: static.Executor(0), "a place is CPUPlace"),
        (lambda: paddle.CUDAPlace("0"), "a device id is an int"),
        (lambda: static.Executor().run("main"), "program must be a Program"),
        (lambda: static.Executor().run(feed=[X]), "feed must map names to arrays"),
        (lambda: static.Executor().run(feed={0: X}), "a feed's key is a name"),
        (lambda: static.Executor().run(fetch_list=[None]), "a fetch must be a tensor"),
        (lambda: static.Executor().run(scope={}), "expected a Scope"),
        (lambda: static.program_guard(None).__enter__(), "main_program must be a Program"),
    ],
)
@test_with_pir_api
def test_an_argument_of_the_wrong_type(mistake, message):
    training_step()
    with refused(TypeError, message):
        mistake()


def test_a_gpu_that_is_not_there():
    with pytest.raises(ValueError, match=r"cannot run on GPU 99: (CuPy|this machine has)"):
        static.Executor(paddle.CUDAPlace(99))
    with pytest.raises(ValueError, match="cannot be negative"):
        paddle.CUDAPlace(-1)


@test_with_pir_api
def test_a_loss_without_parameters():
    loss = data("x", X).mean()
    with pytest.warns(UserWarning, match="no trainable parameter") as caught:
        assert paddle.optimizer.SGD().minimize(loss) == ([], [])
    assert caught[0].filename == __file__


@test_with_pir_api
def test_an_argument_of_the_wrong_kind_is_both_errors_that_paddle_raises():
    for error in (TypeError, ValueError):
        with pytest.raises(error, match="start_axis must be an int"):
            paddle.flatten(data("x", X), 1.0)


@test_with_pir_api
def test_saving_a_gradient(tmp_path):
    [gradient] = static.gradients(paddle.tanh(x := data("x", X)), x)
    for fetch in (gradient, gradient * 2):
        with pytest.raises(ValueError, match="is a gradient or an update, or is computed from"):
            static.save_inference_model(tmp_path / "model", [x], [fetch], None)
    assert not list(tmp_path.iterdir())


@test_with_pir_api
def test_eager_mode_s_numpy():
    x = data("x", X)
    with refused(TypeError, "there is no eager mode"):
        x.numpy()


def test_a_place_by_name():
    with pytest.raises(ValueError, match="cannot run on GPU 99"):
        static.Executor("gpu:99")
    with pytest.raises(ValueError, match="not 'tpu'"):
        static.Executor("tpu")
