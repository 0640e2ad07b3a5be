"""The translators, shown in text before and after."""

from textwrap import dedent

import numpy as np
import pytest
from helpers import assert_same

import minigraph as paddle
from minigraph import pir, static
from minigraph.pir_utils import IrGuard, OldIrGuard
from minigraph.static.isolation import isolated


@pytest.fixture
def block():
    with isolated(OldIrGuard.ir):
        yield static.default_main_program().global_block()


def text(lines):
    return dedent(lines).strip()


def ops_text(program):
    return "\n".join(map(str, program.global_block().ops))


def test_a_legacy_axis_becomes_an_unsqueeze(block):
    x, y = block.create_var("x", [2, 3, 4]), block.create_var("y", [3])
    block.append_op(
        "elementwise_max", {"X": x, "Y": y}, {"Out": block.create_var("z")}, {"axis": 1}
    )
    assert str(pir.translate_to_pir(block.program.desc)) == text("""
        %0 = pd_op.data() {name="x", shape=[2, 3, 4], dtype=float32} : tensor<2x3x4xf32>
        %1 = pd_op.data() {name="y", shape=[3], dtype=float32} : tensor<3xf32>
        %2 = pd_op.full_int_array() {value=[1], dtype=int64} : tensor<1xi64>
        %3 = pd_op.unsqueeze(%1, %2) : tensor<3x1xf32>
        %4 = pd_op.maximum(%0, %3) : tensor<2x3x4xf32>
    """)


def test_each_write_of_a_variable_becomes_a_value(block):
    x = block.create_var("x", [2])
    for _ in range(2):
        block.append_op("relu", {"X": x}, {"Out": x})
    program, values = pir.translate_to_pir_with_param_map(block.program)
    assert str(program) == text("""
        %0 = pd_op.data() {name="x", shape=[2], dtype=float32} : tensor<2xf32>
        %1 = pd_op.relu(%0) : tensor<2xf32> [rewrites=[%0]]
        %2 = pd_op.relu(%1) : tensor<2xf32> [rewrites=[%0]]
    """)
    assert [value.get_defining_op() for value in values["x"]] == program.global_block().ops
    assert ops_text(pir.translate_to_legacy(program)) == ops_text(block.program)


def test_constant_operands_become_attributes_and_others_stay_tensors():
    program = pir.parse("""
        %x = pd_op.data() {name="x", shape=[2, 3], dtype=float32}
        %p = pd_op.data() {name="p", shape=[1], dtype=float32}
        %axes = pd_op.full_int_array() {value=[1]}
        %mean = pd_op.mean(%x, %axes) {keepdim=true}
        %out, %mask = pd_op.dropout(%mean, null, %p) {mode="upscale_in_train"}
    """)
    mean, dropout = pir.translate_to_legacy(program).global_block().ops
    assert (mean.type, mean.all_attrs()) == (
        "reduce_mean",
        {"dim": [1], "keep_dim": True, "reduce_all": False},
    )
    assert dropout.attr("dropout_prob").name == "p" and 'dropout_prob=Var["p"]' in str(dropout)


def test_an_update_is_a_store_in_pir_and_in_place_in_the_legacy_ir(block):
    weight = static.create_parameter([1], "float32", attr="w")
    paddle.optimizer.SGD(0.1).minimize(weight)
    program = pir.translate_to_pir(block.program)
    assert str(program).endswith(
        text("""
        %3 = pd_op.full_like(%0, %2) {dtype=null} : tensor<1xf32> [role="backward"]
        %4 = pd_op.sgd_(%0, %1, %3) : tensor<1xf32> [role="optimize", rewrites=[%0], stop_gradient=[false]]
        builtin.set_parameter(%4) {parameter_name="w"} [role="optimize"]
    """)
    )
    back = pir.translate_to_legacy(program)
    assert ops_text(back) == ops_text(block.program)
    assert [p.name for p in back.all_parameters()] == ["w"]
    assert not back.clone(for_test=True).global_block().ops


def test_stores_that_swap_two_parameters_stay_a_swap():
    program = pir.parse("""
        %a = builtin.parameter() {parameter_name="a", shape=[], dtype=int64, is_parameter=false}
        %b = builtin.parameter() {parameter_name="b", shape=[], dtype=int64, is_parameter=false}
        builtin.set_parameter(%b) {parameter_name="a"}
        builtin.set_parameter(%a) {parameter_name="b"}
        builtin.set_parameter(%a) {parameter_name="c"}
    """)
    for candidate in (program, pir.translate_to_legacy(program)):
        scope = static.Scope()
        scope.var("a").set(1)
        scope.var("b").set(2)
        assert [
            v.item() for v in static.Executor().run(candidate, fetch_list=["a", "b"], scope=scope)
        ] == [2, 1]
        assert [np.array(scope.var(name)).item() for name in "abc"] == [2, 1, 1]


def test_a_write_waits_for_the_last_reader_of_the_old_value_even_through_a_vector():
    program = pir.parse("""
        %x = pd_op.data() {name="x", shape=[2], dtype=float32}
        %both = builtin.combine(%x, %x)
        %new = pd_op.relu(%x) [rewrites=[%x]]
        %sum = pd_op.add_n(%both)
    """)
    legacy, values = pir.translate(program)
    total, x = static.Executor().run(legacy, {"x": [-1, 2]}, [values[program.find("%sum")], "x"])
    assert (total.tolist(), x.tolist()) == ([-2, 4], [0, 2])


def test_names_flags_and_the_order_of_inputs_survive_a_round_trip():
    with isolated(IrGuard.ir):
        inputs = [static.data(name, [-1, 2]) for name in ("z", "scale_0.tmp_0", "a")]
        inputs[2].stop_gradient = False
        paddle.add(inputs[2] * 2, inputs[0], name="relu_0").stop_gradient = True
        source = static.default_main_program()

    def interface(program):
        return [(v.name, v.shape, v.dtype, v.stop_gradient, v.is_data) for v in program.list_vars()]

    there = pir.translate_to_legacy(source)
    assert interface(there) == interface(source) == interface(pir.translate_to_pir(there))


def test_translation_leaves_its_source_alone_and_shares_nothing(block):
    out = paddle.unsqueeze(static.data("x", [2]), 0)
    before = str(block.program)
    program = pir.translate_to_pir(block.program)
    assert str(block.program) == before
    assert_same(static.Executor().run(program, {"x": [1, 2]}, out.name)[0], np.float32([[1, 2]]))
    with pytest.raises(TypeError, match="belongs to a legacy program"):
        static.Executor().run(program, {"x": [1, 2]}, out)


def test_xshape_has_no_value_in_pir(block):
    paddle.unsqueeze(static.data("x", [2]), 0)
    [xshape] = block.ops[0].output("XShape")
    assert xshape not in pir.translate_to_pir(block.program).names
    block.append_op("relu", {"X": xshape}, {"Out": block.create_var()})
    with pytest.raises(NotImplementedError, match="translating relu: its X is an XShape"):
        pir.translate_to_pir(block.program)


def test_a_fed_xshape_is_refused_by_name(block):
    inputs = {"XShape": block.create_var("s", [0, 2]), "Out@GRAD": block.create_var("g", [1, 2])}
    block.append_op("unsqueeze2_grad", inputs, {"X@GRAD": block.create_var()})
    with pytest.raises(NotImplementedError, match="XShape does not come straight from"):
        pir.translate_to_pir(block.program)


def test_translating_to_the_ir_that_a_program_has_is_an_error(block):
    with pytest.raises(TypeError, match="already legacy"):
        pir.translate_to_legacy(block.program)
    with pytest.raises(TypeError, match="already PIR"):
        pir.translate_to_pir(pir.Program())


def test_ops_that_only_pir_has_become_legacy_ones():
    program = pir.parse("""
        %x = pd_op.data() {name="x", shape=[-1, 3], dtype=float32}
        %s = pd_op.shape64(%x)
        %i = pd_op.full_int_array() {value=[5, 7]}
        %v = builtin.combine(%s, %i)
        %a, %b = builtin.split(%v)
    """)
    back, values = pir.translate(program)
    fetches = [values[program.find(name)] for name in ("%a", "%b")]
    results = static.Executor().run(back, {"x": np.ones((2, 3), "float32")}, fetches)
    assert [(a.dtype, a.tolist()) for a in results] == [("int64", [2, 3]), ("int64", [5, 7])]


def test_the_ops_that_only_paddle_s_files_have():
    program = paddle.pir.parse(
        """
        %0 = pd_op.full() {shape=[2], value=0, dtype=float32}
        %1 = pd_op.assign_value_(%0) {shape=[2], dtype=float32, values=[1.5, 2.5]}
        %2 = builtin.combine(%0, %1)
        %3 = builtin.slice(%2) {index=1}
        """
    )
    in_legacy, values = paddle.pir.translate(program)
    result = program.find("%3")
    for each, fetch in ((program, result), (in_legacy, values[result])):
        assert paddle.static.Executor().run(each, fetch_list=[fetch])[0].tolist() == [1.5, 2.5]
