"""--outputs, --fix-shape and inspect --values."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from saved import (
    SAMPLES,
    command,
    editing_json,
    editing_pdmodel,
    json_op,
    op_of,
    outputs_of,
    refusal,
    report,
    save,
)

import minigraph as paddle
from minigraph.formats import weights
from minigraph.formats.loading import SavedModel
from minigraph.models.editing import Edits
from minigraph.models.values import Dataflow, values_of
from minigraph.runtime.trace import calls_behind

X = np.array([[1.0, -2.0, 3.0]], np.float32)


def values(model):
    return {value["name"]: value for value in report("inspect", model, "--values")["values"]}


def name_of(model, op):
    return next(name for name, value in values(model).items() if value["op"].endswith(op))


def sizes(document, side):
    return {end["name"]: end["shape"] for end in document[side]}


def block_the_softmax():
    with editing_pdmodel() as program:
        op_of(program, "softmax").type = "unheard_of"
    with editing_json() as document:
        json_op(document, "1.softmax")["#"] = "1.unheard_of"


def test_values_are_named_by_their_variable_or_their_op():
    old, new = values("old"), values("new")
    assert old["conv2d_0.tmp_0"] == {
        "name": "conv2d_0.tmp_0",
        "dtype": "float32",
        "shape": [-1, 4, -1, -1],
        "op": "conv2d",
        "number": old["conv2d_0.tmp_0"]["number"],
        "blocked": False,
    }
    conv, first, second = (n for n in new if n.startswith(("conv2d", "split")))
    assert (conv, second) == (f"conv2d@{new[conv]['number']}", f"{first}.1")
    assert {"fetch_name_0", "fetch_name_1"} < new.keys()
    assert not any(value["op"] == "pd_op.full" for value in new.values())
    assert "float32[-1, 4, -1, -1]" in command("inspect new --values").stdout


@pytest.mark.parametrize(
    ("model", "output"), [("old", "cut.json"), ("new", "cut.pdmodel"), ("new", "cut.onnx")]
)
def test_a_cut_gets_round_a_blocker_that_lies_after_it(model, output):
    block_the_softmax()
    logits = name_of(model, "matmul_v2" if model == "old" else "matmul")
    blocked = [value["op"] for value in values(model).values() if value["blocked"]]
    assert blocked[0].endswith("unheard_of") and not values(model)[logits]["blocked"]
    assert "unheard_of" in refusal("convert", model, "-o", output)
    assert "unheard_of" in refusal(
        "convert", model, "-o", output, "--outputs", name_of(model, "unheard_of")
    )
    assert report("inspect", model, f"--outputs {logits} --target 3.0")["blockers"] == []

    options = "--feed in.npz --fix-shape picture=-1,2,6,8"
    found = report("convert", model, "-o", output, f"--outputs logits={logits}", options)
    assert found["verified"] and sizes(found, "outputs") == {"logits": [-1, 3]}
    if output != "cut.onnx":
        odds = np.exp(outputs_of(output)["logits"])
        with np.load(SAMPLES / "outputs.npz") as in_paddle:
            np.testing.assert_allclose(odds / odds.sum(1)[:, None], in_paddle["arr_0"], rtol=1e-5)


def test_what_only_the_removed_part_needs_goes_with_it():
    Path("old/inference.yml").write_text("")
    found = report("convert old -o out --outputs conv2d_0.tmp_0 --feed in.npz")
    assert list(sizes(found, "inputs")) == ["picture"]
    assert [warning.split()[:3] for warning in found["warnings"]] == [
        ["the", "input", "'gain'"],
        ["inference.yml", "is", "copied"],
    ]
    assert list(SavedModel.at(Path("out")).read_weights()) == ["filter"]


def test_a_weight_that_is_cut_away_may_lack_its_file():
    filter = SavedModel.at(Path("old")).read_weights()["filter"]
    Path("old/net.pdiparams").unlink()
    Path("old/filter").write_bytes(weights.encode({"filter": filter}))
    assert "it is missing" in refusal("convert old -o out.json")
    assert report("convert old -o out.json --outputs conv2d_0.tmp_0 --no-verify")["written"]


@pytest.mark.parametrize("output", ["out.json", "out.pdmodel"])
def test_outputs_are_renamed_reordered_and_repeated(output):
    (a, first), (b, second) = outputs_of("old").items()
    report("convert old -o", output, f"--outputs {a}={b},{b}={a} --outputs c={a} --feed in.npz")
    np.testing.assert_equal(
        list(outputs_of(output).items()), [(a, second), (b, first), ("c", first)]
    )


@pytest.mark.parametrize("path", ["m.pdmodel", "m.json"])
def test_a_value_is_taken_before_a_later_op_overwrites_it(path):
    save(path, lambda x: paddle.nn.functional.relu(x * 2.0), x=([-1, 3], "float32"))
    if path == "m.json":
        with editing_json(Path(path)) as document:
            json_op(document, "1.relu")["#"] = "1.relu_"
    else:
        with editing_pdmodel(Path(path)) as program:
            relu = op_of(program, "relu")
            [name] = relu.outputs[0].arguments
            relu.inputs[0].arguments[0] = op_of(program, "scale").outputs[0].arguments[0] = name
    before, after = name_of(path, "scale"), list(values(path))[-1]
    assert sizes(report("inspect", path, f"--outputs a={before}"), "outputs") == {"a": [-1, 3]}
    np.savez("in.npz", x=X)
    report("convert", path, f"-o out --outputs a={before},b={after}")
    np.testing.assert_equal(outputs_of("out"), {"a": X * 2, "b": np.maximum(X * 2, 0)})


def samples_with_control_flow():
    graphs = (SAMPLES.glob(f"*/*{ending}") for ending in ("2.6.2.pdmodel", "3.3.1.json"))
    return sorted(graph for found in graphs for graph in found)


@pytest.mark.parametrize(
    "graph", samples_with_control_flow(), ids=lambda p: f"{p.parent.name}{p.suffix}"
)
def test_a_cut_keeps_all_that_a_loop_or_a_branch_needs(graph):
    saved = SavedModel.at(graph)
    for name in values_of(saved, Dataflow(saved.listing)):
        assert Edits([f"y={name}"]).applied_to(saved).blockers == []
    for name, _ in saved.listing.outputs:
        cut = Edits([name]).applied_to(saved)
        assert kernels_behind(cut.graph, name) == kernels_behind(saved.graph, name)


def kernels_behind(model, name):
    [end] = (model.program.trace().values[y.operand] for y in model.outputs if y.name == name)
    return sorted(call.kernel.compute.__name__ for call in calls_behind([end]))


@pytest.mark.parametrize(
    ("model", "output"), [("old", "out.json"), ("new", "out.pdmodel"), ("old", "out.onnx")]
)
def test_fixed_sizes_reach_the_outputs_and_change_no_answer(model, output):
    report("convert", model, "-o", output, "--fix-shape picture=2,2,6,8 --fix-shape gain=2,1")
    if output == "out.onnx":
        graph = onnx.load(output).graph
        ends = [end.type.tensor_type.shape.dim for end in (*graph.input, *graph.output)]
        found = [[dim.dim_value or -1 for dim in dims] for dims in ends]
    else:
        facts = report("inspect", output)
        found = [end["shape"] for end in facts["inputs"] + facts["outputs"]]
        np.testing.assert_equal(outputs_of(output), outputs_of(model))
    assert found == [[2, 2, 6, 8], [2, 1], [2, 3], [2, 4]]


def test_a_cut_model_gets_the_fixed_sizes_and_says_so():
    fix = "--fix-shape picture=1,2,6,8 --fix-shape gain=1,1"
    text = command("convert old -o out --outputs y=conv2d_0.tmp_0", fix).stdout
    assert "Inputs: picture float32[1, 2, 6, 8].\nOutputs: y float32[1, 4, 6, 8].\n" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--outputs conv2d_0.tmp0", "did you mean 'conv2d_0.tmp_0'"),
        ("--outputs picture", "it is an input"),
        ("--outputs =conv2d_0.tmp_0", "takes VALUE or NAME=VALUE"),
        ("--outputs gain=conv2d_0.tmp_0", "'gain' is already the name of an input"),
        ("--outputs filter=conv2d_0.tmp_0", "'filter' is already the name of a parameter"),
        ("--outputs conv2d_0.tmp_0,conv2d_0.tmp_0", "already the name of another output"),
        ("--fix-shape pictur=1,2,6,8", "'pictur' is not an input; did you mean 'picture'"),
        ("--fix-shape picture=2,6,8", "it needs 4 size(s), not 3"),
        ("--fix-shape picture=1,3,6,8", "its size on axis 1 must be 2, not 3"),
        ("--fix-shape picture=1,-1,6,8", "its size on axis 1 must be 2, not -1"),
        ("--fix-shape picture=0,2,6,8", "a size of 0 would make it empty"),
        ("--fix-shape gain=1,1 --fix-shape gain=2,1", "names 'gain' twice"),
        ("--fix-shape picture=1x2", "as in x=1,3,48,96"),
        ("--fix-shape picture=2,2,6,8 --fix-shape gain=3,1", "cannot take picture [2, 2, 6, 8], g"),
        ("--fix-shape picture=1,2,99999,99999", "elements in one tensor"),
    ],
)
def test_a_bad_edit_is_named(arguments, message):
    assert message in refusal("convert old -o out.json", arguments)
    assert not Path("out.json").exists()
