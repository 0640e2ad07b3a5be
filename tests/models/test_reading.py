"""The forms that real files take."""

import json
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from saved import (
    NEW,
    OLD,
    SAMPLES,
    assert_as_in_paddle,
    attribute_of,
    editing_json,
    editing_pdmodel,
    json_attribute,
    json_op,
    op_of,
    ops_of,
    outputs_of,
    report,
    save,
)

import minigraph as paddle
from minigraph import static
from minigraph.formats import weights
from minigraph.formats.loading import SavedModel
from minigraph.pir_utils import IrGuard, OldIrGuard
from tools.models.small_net import FEED

GRAPHS = sorted(path.name for path in SAMPLES.iterdir() if path.suffix in (".json", ".pdmodel"))


@pytest.mark.parametrize("guard", [IrGuard, OldIrGuard])
@pytest.mark.parametrize("graph", GRAPHS)
def test_each_frozen_sample_loads_in_either_ir(graph, guard):
    executor = static.Executor()
    with guard():
        program, names, fetches = static.load_inference_model(
            SAMPLES, executor, model_filename=graph, params_filename="weights"
        )
        assert program.ir == static.Program().ir
    assert names == ["picture", "gain"]
    assert_as_in_paddle(executor.run(program, FEED, fetches))


@pytest.mark.parametrize("name", ["old", "old/net", "old/net.pdmodel", "new/", "new/net"])
def test_a_model_is_a_file_a_prefix_or_a_folder_with_other_files(name):
    for folder in (Path("old"), Path("new")):
        (folder / "config.json").write_text('{"size": 48}')
        (folder / "._net.pdmodel").write_bytes(b"\0\5\26\7")
    assert_as_in_paddle(outputs_of(name).values())


def test_old_file_names_in_a_folder_with_a_chinese_name():
    folder = Path("old").rename("模型 v1.0")
    (folder / "net.pdmodel").rename(folder / "__model__")
    (folder / "net.pdiparams").rename(folder / "__params__")
    assert_as_in_paddle(outputs_of(folder).values())


def test_one_file_for_each_parameter_with_lod_and_a_slash_in_a_name():
    arrays = SavedModel.at(OLD).load().weights
    shutil.rmtree("new")
    Path("old/net.pdiparams").unlink()
    Path("old/fc").mkdir()
    for name, array in arrays.items():
        with_lod = struct.pack("<IQQQ", 0, 1, 8, 0) + weights.encode({name: array})[12:]
        Path("old", name.replace("head", "fc/w")).write_bytes(with_lod)
    Path("old/__model__").write_bytes(OLD.read_bytes().replace(b"head", b"fc/w"))
    OLD.unlink()
    assert_as_in_paddle(outputs_of("old").values())


def test_a_file_from_before_versions_later_attributes_and_xshape():
    with editing_pdmodel() as program:
        program.ClearField("version")
        program.ClearField("op_version_map")
        op_of(program, "conv2d").attrs.remove(attribute_of(program, "conv2d", "padding_algorithm"))
        is_test = attribute_of(program, "dropout", "is_test")
        is_test.type, is_test.i = 0, 1
        del op_of(program, "reshape2").outputs[1]
    assert report("inspect old")["version"] == 0
    assert_as_in_paddle(outputs_of("old").values())


@pytest.mark.parametrize("declared", [(), (1,)])
def test_a_full_reduction_has_the_shape_that_its_file_declares(declared):
    path = save("mean.pdmodel", lambda x: x.mean(name="y"), gain=([2, 1], "float32"))
    with editing_pdmodel(path) as program:
        [y] = (variable for variable in program.blocks[0].vars if variable.name == "y.tmp_0")
        y.type.dense.tensor.dims.extend(declared)
    np.savez("in.npz", gain=FEED["gain"])
    report("convert mean.pdmodel -o pir/mean.json")
    assert outputs_of("pir")["y.tmp_0"].shape == declared


def test_a_variable_may_be_written_twice():
    with editing_pdmodel() as program:
        relu, pool = op_of(program, "leaky_relu"), op_of(program, "pool2d")
        relu.outputs[0].arguments[0] = pool.inputs[0].arguments[0] = relu.inputs[0].arguments[0]
    assert report("convert old -o out.json")["verified"]
    assert_as_in_paddle(outputs_of("out.json").values())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_that_an_editor_has_saved_reads_the_same(encoding):
    def plain(text):  # as JavaScript prints 1.0
        return int(float(text)) if float(text).is_integer() else float(text)

    text = json.dumps(json.loads(NEW.read_text(), parse_float=plain), indent=4, sort_keys=False)
    shutil.copytree("new", "edited")
    Path("edited/net.json").write_text(text + "\n", encoding, newline="\r\n")
    assert report("diff new edited")["unmatched"] == {"a": 0, "b": 0}


def run(path, **feed):
    program, _, fetches = static.load_inference_model(path, executor := static.Executor())
    return executor.run(program, feed, fetches)[0].tolist()


def test_an_op_in_place_changes_what_its_operand_means_afterwards():
    with editing_json() as document:
        relu = json_op(document, "1.leaky_relu")
        relu["#"] += "_"
        json_op(document, "1.pool2d")["I"][0] = relu["I"][0]
    assert_as_in_paddle(outputs_of("new").values())


def test_an_assignment_to_a_value_changes_what_that_means_afterwards():
    path = save("m.json", lambda x: paddle.assign(-x) + x, x=([2], "float32"))
    with editing_json(path) as document:
        assign, [x] = json_op(document, "1.assign"), json_op(document, "1.data")["O"]
        assign |= {"#": "1.assign_out_", "I": [*assign["I"], {"%": x["%"]}]}
    assert run(path, x=np.float32([1, 2])) == [-2, -4]


def test_an_rnn_s_dropout_state_is_declared_but_is_no_weight():
    def unit(x):
        weights = [paddle.ones(shape) for shape in ([1, 1], [1, 1], [1], [1])]
        return paddle.nn.functional.rnn(x, x, weights, mode="RNN_RELU")[0]

    path = save("m.json", unit, x=([1, 1, 1], "float32"))
    with editing_json(path) as document:
        ops, state = ops_of(document), json_op(document, "1.rnn")["I"][-1]
        [full] = (op for op in ops if op["#"] == "1.full" and op["O"][0]["%"] == state["%"])
        name = "rnn_0.dropout_state__non_persistable"
        ops[ops.index(full)] = {"#": "p", "A": [0, 1, 1, name], "O": full["O"][0], "OA": [0, 1, 0]}
    assert run(path, x=np.float32([[[3]]])) == [[[8]]]


def test_persistable_data_is_a_weight_and_a_weight_may_be_read_twice():
    with editing_json() as document:
        ops = ops_of(document)
        bias, head = (next(o for o in ops if o["A"][-1:] == [name]) for name in ("bias", "head"))
        ops.insert(0, head | {"O": head["O"] | {"%": 999}})
        name = {"N": "name", "AT": {"#": "0.a_str", "D": "bias"}}
        flag = {"N": "persistable", "AT": {"#": "0.a_array", "D": [{"#": "0.a_bool", "D": True}]}}
        bias |= {"#": "1.data", "A": [name], "O": [bias["O"]], "OA": [flag]}
    assert_as_in_paddle(outputs_of("new").values())


def test_a_shape_may_be_a_vector_as_from_paddle_s_translator():
    with editing_json() as document:
        stack = json_op(document, "1.stack")
        ops_of(document).remove(stack)
        [reshape] = (op for op in ops_of(document) if {"%": stack["O"][0]["%"]} in op.get("I", ()))
        reshape["I"][1] = stack["I"][0]
    assert_as_in_paddle(outputs_of("new").values())


def test_builtin_slice_picks_a_part_and_has_a_gradient():
    shutil.copytree("new", "split")
    with editing_json() as document:
        split, ops = json_op(document, "0.split"), ops_of(document)
        ops[ops.index(split) : ops.index(split) + 1] = [
            {"#": "0.slice", "A": [{"N": "index", "AT": {"#": "0.a_i32", "D": n}}]}
            | {"I": split["I"], "O": [result]}
            for n, result in enumerate(split["O"])
        ]
    assert report("diff split new --grad")["same"]
    assert report("convert new -o out.pdmodel")["verified"]


@pytest.mark.parametrize(("text", "number"), [("NaN", np.nan), ("-INF", -np.inf)])
def test_numbers_that_json_lacks(text, number):
    path = save("full.json", lambda x: x + paddle.full([], 7.0), gain=([2, 1], "float32"))
    with editing_json(path) as document:
        value = json_attribute(document, "1.full", "value")
        del value["D"]
        value["VD"] = text
    np.savez("in.npz", gain=FEED["gain"])
    [result] = outputs_of(path).values()
    np.testing.assert_array_equal(result, [[number], [number]])


def test_any_negative_size_is_open():
    with editing_pdmodel() as program:
        [picture] = (variable for variable in program.blocks[0].vars if variable.name == "picture")
        picture.type.dense.tensor.dims[3] = -2
    assert report("inspect old")["inputs"][0]["shape"] == [-1, 2, -1, -1]
