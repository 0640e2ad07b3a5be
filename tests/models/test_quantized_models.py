"""What a quantiser leaves in a model, besides its ops: annotations, and narrowed weights."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from saved import (
    NEW,
    OLD,
    editing_pdmodel,
    op_of,
    outputs_of,
    refusal,
    report,
    save,
)

import minigraph.nn.functional as F
from minigraph import static
from minigraph.formats import schema, weights
from minigraph.formats.loading import SavedModel
from minigraph.ir import legacy

NOTES = {
    "out_threshold": ("f", 2.5),
    "Filter0_threshold": ("floats", [0.5, 0.25]),
    "conv2d_0.w_0_quant_scale": ("floats", [0.125]),
    "quantization_type": ("s", "qat_with_weight"),
    "op_namescope": ("s", "skip_quant"),
    "skip_quant": ("b", True),
    "with_quant_attr": ("b", True),
    "activation_bits": ("i", 8),
}
OBSERVER = "moving_average_abs_max_scale"
VALUES = {name: value for name, (_, value) in NOTES.items()}


def annotate(type, path=OLD):
    with editing_pdmodel(path) as program:
        attributes = op_of(program, type).attrs
        for old in [each for each in attributes if each.name in NOTES]:
            attributes.remove(old)
        for name, (field, value) in NOTES.items():
            attributes.add(name=name, type=schema.ATTRIBUTE_FIELDS.index(field), **{field: value})


def annotated(path):
    return [
        (op.type, {name: op.attributes[name] for name in NOTES})
        for op in SavedModel.at(Path(path)).listing.ops
        if "out_threshold" in op.attributes
    ]


def narrow(graph, dtype):
    """Stores the convolution's filter in `dtype`, and leaves the graph as it is."""
    found = SavedModel.at(graph).read_weights()
    name = next(name for name, array in found.items() if array.ndim == 4)
    found[name] = (found[name] * 100).astype(dtype)
    graph.with_suffix(".pdiparams").write_bytes(weights.encode(found))
    return name, found


def test_annotations_go_to_pir_and_come_back():
    annotate("conv2d")
    report("convert", OLD, "-o up/m.json")
    report("convert up/m.json -o down/m.pdmodel")
    assert annotated("up") == [("pd_op.conv2d", VALUES)]
    assert annotated("down") == [("conv2d", VALUES)]


def test_of_the_ops_that_one_becomes_only_its_counterpart_is_annotated():
    source = save("a/m.pdmodel", lambda x: x.reshape([2, 3]), x=([6], "float32"))
    annotate("reshape2", source)
    report("convert", source, "-o up/m.json")
    assert annotated("up") == [("pd_op.reshape", VALUES)]


def test_annotations_go_into_an_onnx_file_s_metadata():
    source = save("a/m.pdmodel", F.relu, x=([6], "float32"))
    annotate("relu", source)
    report("convert", source, "-o m.onnx")
    [entry] = onnx.load("m.onnx").metadata_props
    assert json.loads(entry.value) == [{"op": "relu", "number": 0, "attributes": VALUES}]


def test_loading_and_saving_keeps_annotations():
    annotate("conv2d")
    executor = static.Executor()
    with static.program_guard(legacy.Program(), legacy.Program()):
        program, names, fetches = static.load_inference_model("old/net", executor)
        inputs = list(map(program.global_block().var, names))
        static.save_inference_model("again/m", inputs, fetches, executor, program=program)
    assert annotated("again") == [("conv2d", VALUES)]


def test_no_pass_rewrites_an_annotated_op():
    plain = report("optimize", OLD, "-o plain/m.pdmodel")
    annotate("batch_norm")
    report("optimize", OLD, "-o kept/m.pdmodel")
    assert "batch_norm" not in SavedModel.at(Path("plain")).listing.op_counts, plain
    assert annotated("kept") == [("batch_norm", VALUES)]


def test_an_annotated_op_that_is_fused_away_is_refused_by_name():
    annotate("conv2d")
    assert "conv2d: other ops take its place" in refusal("optimize", OLD, "-o out/m.pdmodel")
    accepted, of_pooling = report("optimize", OLD, "-o out/m.pdmodel --accept conv2d")["warnings"]
    assert "quantisation annotations" in accepted
    assert of_pooling.startswith("pool2d: If its first input divides evenly")


def test_an_annotated_op_that_is_read_as_others_is_refused_by_name():
    source = save("a/m.pdmodel", lambda x: F.leaky_relu(x, 0.5), x=([6], "float64"))
    with editing_pdmodel(source) as program:
        op_of(program, "leaky_relu").type = "fill_zeros_like"
        del op_of(program, "fill_zeros_like").attrs[:]
    annotate("fill_zeros_like", source)
    assert "fill_zeros_like: other ops take its place" in refusal("convert", source, "-o up/m.json")


def test_an_observer_is_refused_by_name_since_its_scale_would_go():
    source = save("a/m.pdmodel", F.relu, x=([6], "float32"))
    with editing_pdmodel(source) as program:
        program.blocks[0].vars.add().CopyFrom(program.blocks[0].vars[-1])
        program.blocks[0].vars[-1].name = "scale"
        observer = op_of(program, "relu")
        observer.type = OBSERVER
        observer.outputs.add(parameter="OutScale", arguments=["scale"])
        observer.attrs.add(name="is_test", type=schema.ATTRIBUTE_FIELDS.index("b"), b=True)
    assert f"{OBSERVER}: Paddle 3 cannot run it" in refusal("convert", source, "-o up/m.json")
    [warning] = report("convert", source, f"-o up/m.json --accept {OBSERVER}")["warnings"]
    assert "the scale that it observed" in warning


@pytest.mark.parametrize(("graph", "other"), [(OLD, "m.json"), (NEW, "m.pdmodel")])
def test_a_weight_stored_as_float16_stays_so_and_is_widened_for_its_op(graph, other):
    name, stored = narrow(graph, np.float16)
    report("convert", graph, f"-o out/{other}")
    converted = SavedModel.at(Path("out")).read_weights()
    np.testing.assert_array_equal(converted[name], stored[name], strict=True)

    widened = stored | {name: stored[name].astype(np.float32)}
    graph.with_suffix(".pdiparams").write_bytes(weights.encode(widened))
    np.testing.assert_equal(outputs_of("out"), outputs_of(graph))


def test_an_int8_weight_that_nothing_dequantises_is_refused_by_its_op():
    narrow(OLD, np.int8)
    assert "conv2d: inputs must have one dtype" in refusal("convert", OLD, "-o out/m.json")
    assert [each["op"] for each in report("inspect", OLD)["blockers"]] == ["conv2d"]


def test_a_vector_that_is_stored_as_a_row_is_read_as_declared():
    expected, found = outputs_of(OLD), SavedModel.at(OLD).read_weights()
    rows = {name: x[None] if x.ndim == 1 else x for name, x in found.items()}
    OLD.with_suffix(".pdiparams").write_bytes(weights.encode(rows))
    np.testing.assert_equal(outputs_of(OLD), expected)
