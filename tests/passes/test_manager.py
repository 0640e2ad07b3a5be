"""Running passes, and what they declare of versions."""

import logging

import numpy as np
import pytest

import minigraph as paddle
from minigraph import passes, static
from minigraph.passes import EQ, GE, LE, NE, PassVersionChecker
from minigraph.pir_utils import test_with_pir_api
from minigraph.testing import OpConfig, ProgramConfig, TensorConfig

pytestmark = pytest.mark.pir

TEXT = """
%x = pd_op.data() {name="x", shape=[2], dtype=float32}
%a = pd_op.relu(%x)
%b = pd_op.relu(%a)
%c = pd_op.exp(%b)
"""


@pytest.fixture
def register(scratch_registry):
    def register(**options):
        @passes.register("mine", roots=["pd_op.relu"], **options)
        def _(op, rewriter):
            x = op.operand_source(0)
            passes.require(x.get_defining_op().name() == "pd_op.relu", "it is the first")
            rewriter.replace(op, {op.result(0): x})

    return register


def applied(name="mine"):
    return passes.apply(paddle.pir.parse(TEXT), ["%c"], [name])


def network():
    x = static.data("x", [-1, 2, 4, 4])
    y = static.nn.batch_norm(static.nn.conv2d(x, 3, 3), act="relu", is_test=True)
    static.Executor().run(static.default_startup_program())
    return x, y, {"x": np.random.rand(2, 2, 4, 4).astype("float32")}


@test_with_pir_api
def test_a_program_of_either_ir_gets_every_pass_and_stays_as_it_was():
    x, y, feed = network()
    text, run = str(y.program), static.Executor().run
    [before] = run(y.program, feed, [y])
    result = passes.apply(y.program, [y])
    assert result.program.ir == y.program.ir
    assert str(result.program).count("fused_conv2d_add_act(") == 1
    assert "batch_norm(" not in str(result.program)
    assert result.values[x].name == "x"
    np.testing.assert_allclose(run(result.program, feed, [y])[0], before, atol=1e-6)
    assert str(y.program) == text
    np.testing.assert_array_equal(run(y.program, feed, [y])[0], before)


@test_with_pir_api
def test_training_goes_as_before():
    x = static.data("x", [2, 2, 4, 4])
    loss = static.nn.fc(static.nn.batch_norm(static.nn.conv2d(x, 3, 3)), 2).pow(2).mean()
    paddle.optimizer.SGD(0.1).minimize(loss)
    feed, run = {"x": np.random.rand(2, 2, 4, 4).astype("float32")}, static.Executor().run
    run(static.default_startup_program())
    twin = static.Scope()
    twin.arrays.update(static.global_scope().arrays)
    result = passes.apply(loss.program, [loss], scope=twin)
    for _ in range(3):
        assert run(result.program, feed, result.fetches, scope=twin) == run(None, feed, [loss])


@test_with_pir_api
def test_a_gradient_through_the_fused_op_is_an_error():
    x, y, _ = network()
    x.stop_gradient = False
    result = passes.apply(y.program, [y])
    with pytest.raises(NotImplementedError, match="fused_conv2d_add_act"):
        static.gradients(result.fetches, [result.values[x]])


@test_with_pir_api
def test_weights_must_have_values():
    y = static.nn.fc(static.data("x", [2, 2]), 2)
    with pytest.raises(ValueError, match="run the startup program first"):
        passes.apply(y.program, [y])


def test_legacy_ops_that_no_pass_touches_stay_as_they_are():
    x = {"x": TensorConfig(shape=[2, 2, 2]), "row": TensorConfig(shape=[2])}
    ops = [
        *(
            OpConfig("elementwise_add", {"X": ["x"], "Y": ["row"]}, {"Out": [n]}, axis=0)
            for n in "ab"
        ),
        OpConfig("matmul", {"X": ["a"], "Y": ["b"]}, {"Out": ["c"]}, alpha=2.0),
        OpConfig("flatten2", {"X": ["c"]}, {"Out": ["y"]}, axis=2),
    ]
    result = passes.apply(ProgramConfig(ops, {}, x, ["y"]).as_model().program, ["y"])
    add, product, flatten = result.program.global_block().ops
    assert (add.attr("axis"), product.input_arg_names, flatten.type) == (0, ["a", "a"], "flatten2")
    assert not any(report.matches for report in passes.apply(result.program, ["y"]).reports)


def test_it_reports_and_logs_but_prints_nothing(register, caplog, capfd):
    register()
    with caplog.at_level(logging.DEBUG, "minigraph.passes"):
        [report] = applied().reports
    assert (len(report.matches), [m.reason for m in report.near_misses]) == (1, ["it is the first"])
    assert [record.levelname for record in caplog.records] == ["DEBUG", "INFO"]
    assert caplog.messages[0].endswith("it is the first")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda op, rw: rw.erase(op), "its results are still used"),
        (
            lambda op, rw: rw.replace(op, {op.result(0): op.result(0).all_used_ops()[0].result(0)}),
            "",
        ),
        (
            lambda op, rw: rw.replace(
                op, {op.result(0): rw.build("pd_op.cast", op.operand_source(0), "float64")}
            ),
            "",
        ),
    ],
)
def test_a_pass_that_breaks_the_program_is_named(scratch_registry, mistake, message):
    passes.register("mine", roots=["pd_op.relu"])(mistake)
    with pytest.raises((TypeError, ValueError), match=f"mine broke the program: .*{message}"):
        applied()


@pytest.mark.parametrize(
    ("capability", "objection"),
    [
        ([], None),
        ([[LE("conv2d", 1), GE("conv2d", 1), EQ("conv2d", 1), NE("conv2d", 0)]], None),
        ([[EQ("unregistered", 0)]], None),
        ([[EQ("conv2d", 0)], [EQ("conv2d", 1)]], None),
        ([[EQ("relu", 0), LE("conv2d", 0)]], "it takes conv2d <= 0, but conv2d is at version 1"),
        ([[GE("conv2d", 2)]], "it takes conv2d >= 2, but conv2d is at version 1"),
        ([[NE("relu", 0)]], "it takes relu != 0, but relu is at version 0"),
    ],
)
def test_a_pass_runs_only_on_versions_that_it_takes(register, capability, objection):
    register(capability=capability)
    [report] = applied().reports
    assert PassVersionChecker.IsCompatible("mine") is (objection is None)
    assert (report.skipped, bool(report.matches)) == (objection, objection is None)


def test_an_unknown_pass_and_one_that_declares_nothing_are_not_compatible(register):
    register()
    assert PassVersionChecker.IsCompatible("mine") is False
    assert paddle.base.core.PassVersionChecker.IsCompatible("nobody's") is False


def test_mistakes_in_the_call(register):
    register()
    with pytest.raises(ValueError, match="'mine' is already registered"):
        register()
    with pytest.raises(ValueError, match="there is no pass 'mien'; did you mean 'mine'"):
        applied("mien")
    with pytest.raises(ValueError, match="no PIR op 'relu'"):
        passes.register("other", roots=["relu"])
    with pytest.raises(TypeError, match="a list of lists"):
        register(capability=[EQ("relu", 0)])
    with pytest.raises(TypeError, match="is a list"):
        passes.apply(paddle.pir.parse(TEXT), ["%c"], "mine")
