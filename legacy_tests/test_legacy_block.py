"""Building a legacy program by hand, with `create_var` and `append_op`."""

import numpy as np
import pytest

from minigraph import static
from minigraph.pir_utils import OldIrGuard


@pytest.fixture
def block():
    with OldIrGuard(), static.program_guard(static.Program(), static.Program()):
        block = static.default_main_program().global_block()
        block.create_var("x", [2, 3], "float32")
        block.create_var("out")
        block.create_var("untyped")
        block.create_var("count", [1], "int64", persistable=True)
        yield block


def test_an_op_tells_its_slots_and_attributes(block):
    attrs = {"dim": [1], "use_mkldnn": False}
    op = block.append_op(
        type="reduce_mean", inputs={"X": "x"}, outputs={"Out": ["out"]}, attrs=attrs
    )
    assert (op.input_names, op.input_arg_names, op.output_arg_names) == (["X"], ["x"], ["out"])
    assert op.all_attrs() == {
        "dim": [1],
        "keep_dim": False,
        "reduce_all": False,
        "use_mkldnn": False,
    }
    assert op.has_attr("dim") and not op.has_attr("axis")
    assert block.ops == [op] and block.vars["out"].shape == (2,)
    assert str(block.program).split("\n") == [
        'var "x" : float32[2, 3]',
        'var "out" : float32[2]',
        'var "untyped"',
        'persist var "count" : int64[1]',
        '{Out=["out"]} = reduce_mean({X=["x"]}, dim=[1], keep_dim=false, reduce_all=false, '
        "use_mkldnn=false)",
    ]


def test_a_variable_holds_its_last_write_in_whatever_shape(block):
    block.append_op("scale", {"X": "x", "ScaleTensor": []}, {"Out": "out"}, {"scale": 2.0})
    block.append_op("mean", {"X": "out"}, {"Out": "x"})
    block.append_op("elementwise_sub", {"X": "out", "Y": "x"}, {"Out": "out"})
    fed = np.arange(6, dtype="float32").reshape(2, 3)
    out, x = static.Executor().run(block.program, {"x": fed}, ["out", "x"])
    assert (out.tolist(), x.tolist()) == ((2 * fed - 5).tolist(), 5)


def test_creating_a_variable_again_gives_the_same_one(block):
    assert block.create_var("x") is block.create_var("x", [2, 3]) is block.var("x")
    with pytest.raises(ValueError, match="'x' already exists"):
        block.create_var("x", [3])


@pytest.mark.parametrize(
    ("op", "inputs", "outputs", "attrs", "error", "message"),
    [
        ("rellu", {}, {}, {}, ValueError, "no legacy op 'rellu'; did you mean 'relu'"),
        ("relu", {"Input": "x"}, {}, {}, ValueError, "no input slot 'Input'; there are 'X'"),
        ("relu", {"X": "x"}, {"Out": "out", "Y": "x"}, {}, ValueError, "no output slot 'Y'"),
        (
            "reduce_mean",
            {"X": "x"},
            {},
            {"keepdim": True},
            ValueError,
            "no attribute 'keepdim'; did you mean 'keep_dim'",
        ),
        ("reduce_mean", {"X": "x"}, {}, {"keep_dim": "yes"}, TypeError, "keep_dim must be a bool"),
        (
            "reduce_mean",
            {"X": "x"},
            {"Out": "out"},
            {"dim": [2]},
            ValueError,
            "axis 2 is out of range",
        ),
        ("relu", {}, {"Out": "out"}, {}, ValueError, "the input 'X' is missing"),
        ("relu", {"X": "y"}, {}, {}, ValueError, "has no 'y'"),
        ("relu", {"X": np.ones(2)}, {}, {}, TypeError, "X must be a tensor"),
        ("relu", {"X": "x"}, {"Out": np.ones(2)}, {}, TypeError, "the slot Out takes variables"),
        ("relu", {"X": ["x", "x"]}, {}, {}, ValueError, "takes one variable, but got 2"),
        ("relu", {"X": "x"}, {"Out": ["x", "out"]}, {}, ValueError, "but has 2 variable"),
        ("relu", {"X": "untyped"}, {}, {}, ValueError, "'untyped' has no shape"),
        ("relu", {"X": "x"}, {"Out": "count"}, {}, TypeError, "is a persistable int64"),
        (
            "dropout",
            {"X": "x"},
            {"Out": "out", "Mask": "out"},
            {},
            ValueError,
            "two outputs of one op",
        ),
    ],
)
def test_a_bad_op_is_refused_and_leaves_no_trace(block, op, inputs, outputs, attrs, error, message):
    before = str(block.program), block.program.origins.stream_count
    with pytest.raises(error, match=f"(?s)^{op}: .*{message}.*test_legacy_block.py"):
        block.append_op(op, inputs, outputs, attrs)
    assert (str(block.program), block.program.origins.stream_count) == before


def test_a_variable_that_nothing_writes_cannot_be_fetched(block):
    with pytest.raises(ValueError, match="'untyped'> holds no tensor"):
        static.Executor().run(block.program, fetch_list=["untyped"])


def test_a_gradient_that_needs_a_dropped_output_says_so(block):
    block.append_op("unsqueeze2", {"X": "x"}, {"Out": "out"}, {"axes": [0]})
    with pytest.raises(ValueError, match="needs its output XShape"):
        static.gradients(block.var("out"), "x")
    assert len(block.ops) == 1


def test_the_backward_graph_has_paddle_s_ops_and_leaves_out_unwanted_gradients(block):
    block.create_var("y", [3], stop_gradient=True)
    block.append_op("elementwise_max", {"X": "x", "Y": "y"}, {"Out": "out"})
    static.gradients(block.var("out"), ["x", "y"])
    assert str(block.ops[-1]) == (
        '{X@GRAD=["x@GRAD"]} = elementwise_max_grad'
        '({X=["x"], Y=["y"], Out@GRAD=["out@GRAD"]}, axis=-1)'
    )
