"""`save_inference_model`, and what each format can hold."""

import json
from pathlib import Path

import numpy as np
import pytest
from saved import SAMPLES, assert_as_in_paddle, json_attribute, refusal, report, save

import minigraph as paddle
from minigraph import static
from minigraph.formats.loading import SavedModel
from minigraph.formats.saving import encode
from minigraph.formats.schema import ProgramDesc
from minigraph.kernels.devices import HOST
from minigraph.models import running
from minigraph.nn import functional as F
from minigraph.pir_utils import test_with_pir_api
from minigraph.testing.routes import build_legacy
from minigraph.testing.tables.variations import through_a_file
from minigraph.verify.compare import bit_difference
from tools.models import small_net
from tools.recordings.op_cases import cases_by_op

SUFFIXES = [".pdmodel", ".json"]


@test_with_pir_api
def test_the_small_net_is_as_in_paddle():
    assert_as_in_paddle(small_net.save(paddle, f"{static.Program().ir}/net"))
    saved = Path(static.Program().ir, "net.pdiparams")
    assert saved.read_bytes() == (SAMPLES / "weights.pdiparams").read_bytes()


@test_with_pir_api
def test_a_trained_model_is_saved_without_its_training():
    x, label = static.data("x", [-1, 2, 3, 3]), static.data("label", [-1, 1])
    y = static.nn.fc(F.dropout(static.nn.batch_norm(x)), 1)
    paddle.optimizer.Adam().minimize(((y - label) ** 2).mean())
    executor, main = static.Executor(), static.default_main_program()
    feed = {"x": np.random.rand(4, 2, 3, 3).astype("f4"), "label": np.ones((4, 1), "f4")}
    executor.run(static.default_startup_program())
    executor.run(main, feed)
    [expected] = executor.run(main.clone(for_test=True), feed, [y])
    static.save_inference_model(main.ir, x, y, executor)
    with static.scope_guard(static.Scope()):
        program, names, fetches = static.load_inference_model(main.ir, executor)
        assert (names, len(program.all_parameters())) == (["x"], 6)
        assert bit_difference(*executor.run(program, {"x": feed["x"]}, fetches), expected) is None


@test_with_pir_api
def test_an_inner_value_may_be_an_input_and_an_input_an_output():
    middle = static.data("x", [2]) * 2
    executor, prefix = static.Executor(), static.Program().ir
    static.save_inference_model(prefix, middle, [middle + 1, middle, middle], executor)
    program, [name], fetches = static.load_inference_model(prefix, executor)
    results = executor.run(program, {name: np.float32([1, 2])}, fetches)
    assert np.array(results).tolist() == [[2, 3], [1, 2], [1, 2]]


@test_with_pir_api
def test_mistakes_are_named_and_nothing_is_written():
    x, z = static.data("x", [1, 2]), static.data("z", [1, 2])
    for arguments, message in [
        (("out/m", x, x + z), "need 'z', which is not among the inputs"),
        (("out/m", x, static.nn.fc(x, 1, weight_attr="w", bias_attr=False)), "'w', which has no"),
        (("out/", x, x), "must end in a name"),
        (("out/m", x, []), "at least one"),
    ]:
        with pytest.raises(ValueError, match=message):
            static.save_inference_model(*arguments, static.Executor())
    assert not Path("out").exists()


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("function", "dtype"),
    [
        (lambda x: x * 0.1 + 0.7, "float64"),
        (lambda x: paddle.scale(x, 0.1, 0.7, bias_after_scale=False), "float64"),
        (lambda x: x**0.3, "float64"),
        (lambda x: paddle.full_like(x, 0.9), "float64"),
        (lambda x: F.dropout(x, 0.1, mode="downscale_in_infer", training=False), "float64"),
        (lambda x: x + 16777217, "int32"),
        (lambda x: x + paddle.full([2], 2**53 + 1, "int64"), "int64"),
    ],
)
def test_no_number_is_narrowed(function, dtype, suffix):
    feed = {"x": np.array([1, 3], dtype)}
    with static.program_guard(static.Program()):
        expected = static.Executor().run(
            feed=feed, fetch_list=function(static.data("x", [2], dtype))
        )
    model = SavedModel.at(save(f"m{suffix}", function, x=([2], dtype))).load()
    assert bit_difference(*running.run(model, feed, HOST).values(), *expected) is None


def test_a_double_is_refused_where_it_would_be_narrowed():
    save("m.json", lambda x: F.pad(x, [1, 0], value=0.1), x=([1, 1, 2], "float64"))
    for path, version in (("out.pdmodel", 4), ("out.json", 3)):
        with pytest.raises(NotImplementedError, match=r"pad3d.* as float32, so 0.1 would"):
            encode(SavedModel.at(Path("m")).load(), Path(path), version)


@pytest.mark.parametrize("release", ["3.0.0", "3.1.1", "3.2.2", "3.3.1"])
def test_each_target_has_the_attribute_types_of_its_release(release):
    report("convert new -o out.json --target", release[:3])
    ours, theirs = (
        json.loads(p.read_text()) for p in (Path("out.json"), SAMPLES / f"paddle-{release}.json")
    )
    assert ours["base_code"] == theirs["base_code"]
    for op, name in [
        *[("1.pool2d", "strides"), ("1.leaky_relu", "negative_slope"), ("1.conv2d", "paddings")],
        *[("1.slice", "axes"), ("1.batch_norm_", "epsilon"), ("1.data", "shape")],
    ]:
        assert json_attribute(ours, op, name)["#"] == json_attribute(theirs, op, name)["#"]
        if op != "1.leaky_relu":
            assert json_attribute(ours, op, name) == json_attribute(theirs, op, name)


def test_an_output_s_name_is_kept_or_refused_in_a_pdmodel():
    model = SavedModel.at(save("m.json", lambda x: [x, -x, -x], x=([2], "float32"))).load()

    def renamed(*names):
        model.outputs = [o._replace(name=n) for o, n in zip(model.outputs, names, strict=True)]
        listing = SavedModel.decoded(
            encode(model, Path("m.pdmodel")).graph, Path("m.pdmodel")
        ).listing
        return [name for name, _ in listing.outputs]

    assert renamed("a/0", "b@1", "c") == ["a/0", "b@1", "c"]
    for names, message in [
        ("xxc", "both named 'x'|two outputs"),
        ("abb", "two outputs are named 'b'"),
    ]:
        with pytest.raises(NotImplementedError, match=message):
            renamed(*names)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_op_has_a_case_that_a_file_holds(suffix):
    """Each table checks that its cases come back bit for bit, or are refused."""
    for op, cases in cases_by_op().items():
        loaded = ((case, through_a_file(case, Path(f"m{suffix}"))) for case in cases)
        case, built = next(((case, built) for case, built in loaded if built), (None, None))
        assert built, f"no case of {op} can be saved"
        expected = build_legacy(case).run(paddle.CPUPlace())
        for name, array in built.run(paddle.CPUPlace()).items():
            assert bit_difference(array, expected[name]) is None, (op, case.attrs)


def test_feed_ops_come_in_the_order_that_paddle_writes():
    def feeds(path):
        ops = ProgramDesc.FromString(Path(path).read_bytes()).blocks[0].ops
        return [op.outputs[0].arguments[0] for op in ops if op.type == "feed"]

    report("convert new -o out.pdmodel")
    assert feeds("out.pdmodel") == feeds("old/net.pdmodel") == ["gain", "picture"]


def test_a_model_without_weights_has_no_file_of_them():
    save("m.json", F.relu, x=([2], "float32"))
    assert report("convert m -o new/net.json --force")["written"] == ["new/net.json"]
    assert not Path("m.pdiparams").exists() and not Path("new/net.pdiparams").exists()


def test_even_force_spares_the_weights_of_the_other_format_s_model():
    save("m.json", lambda x: static.nn.fc(x, 1), x=([1, 2], "float32"))
    assert "holds the weights of net.json" in refusal("convert m -o new/net.pdmodel --force")
    assert report("convert old -o new/net.pdmodel --force")["verified"]
