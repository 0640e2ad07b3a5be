"""`diff` and `convert` say "the same" only where they have shown it."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
from saved import SAMPLES, command, report, save

import minigraph as paddle
from minigraph import static
from minigraph.formats.loading import SavedModel
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.rules import RULES
from minigraph.models.feeds import FeedOptions, Feeds
from minigraph.models.running import as_side
from minigraph.nn import functional as F
from minigraph.nn.initializer import Assign
from minigraph.static.nn import cond, while_loop
from minigraph.verify.proof import gaps_between

pytestmark = pytest.mark.pir

ROWS = ([-1, 4], "float32")
TABLE = np.random.default_rng(0).normal(size=(1000, 2)).astype("float32")


def parameter(name, values):
    attr = paddle.ParamAttr(name, Assign(values))
    return static.create_parameter(values.shape, values.dtype, attr=attr)


def untaken(x, other):
    return cond(x.sum() > 1e9, lambda: other(x), lambda: x.tanh())


def repeated(x, count, step):
    return while_loop(lambda i, *_: i < count, step, [paddle.full([], 0, "int64"), x, x])[1]


def stacked(x, axis):
    array = paddle.tensor.create_array("float32", [x, x.exp(), x.tanh(), x.abs()])
    return paddle.tensor.tensor_array_to_tensor(array, axis, use_stack=True)[0].sum(1)


def rows_times(x, factor, dtype):
    return paddle.shape(x).astype(dtype)[0] * paddle.full([], factor, dtype)


def embedded(x, changed_rows):
    table = TABLE.copy()
    table[changed_rows] += 1
    return F.embedding(paddle.argmax(x, 1), parameter("table", table))


# Each gives one model for False and another for True, with what tells them apart.
PAIRS = {
    "a number in an untaken branch": (
        lambda x, b: untaken(x, lambda x: F.leaky_relu(x, 0.5 if b else 0.25)),
        "in slope: 0.25 against 0.5",
    ),
    "an op in an untaken branch": (
        lambda x, b: untaken(x, paddle.exp if b else paddle.abs),
        "and no input reached all of that",
    ),
    "a mean per sample or per batch": (
        lambda x, b: x - x.mean(None if b else 1, True),
        "The first op that differs",
    ),
    "a bound": (lambda x, b: x.clip(max=10 if b else 6), "The first op that differs is clip"),
    "a bound beyond any input": (lambda x, b: x.clip(max=1e9 + 1e8 * b), "in max: 1000000000.0"),
    "rows that no id reaches": (
        lambda x, b: embedded(x, slice(4, 4 + 996 * b)),
        "the parameter 'table': 1992 of 2000 elements differ",
    ),
    "a slice beyond any size": (lambda x, b: x[: 500 + b], "in its bounds"),
    "a loop that no input enters": (
        lambda x, b: repeated(
            x, (x.sum() > 1e9).astype("int64"), lambda i, y, z: [i + 1, y * (2 + b), z]
        ),
        "2.0 against 3.0",
    ),
    "variables that part late": (
        lambda x, b: repeated(
            x, 1 + (x.sum() > 1e9).astype("int64"), lambda i, y, z: [i + 1, y + (z if b else y), z]
        ),
        "sameness is not shown",
    ),
    "the axis of a stack in an untaken branch": (
        lambda x, b: untaken(x, lambda x: stacked(x, 1 if b else -1)),
        "in axis: 2 against 1",  # a .pdmodel counts it from the front
    ),
    "the order of the outputs": (
        lambda x, b: [x.exp(), x.tanh()][:: -1 if b else 1],
        "the outputs are in another order: A's are B's numbers [1, 0]",
    ),
}


def save_both(function, **inputs):
    for path, is_b in (("a/m.pdmodel", False), ("b/m.json", True)):
        with static.scope_guard(static.Scope()):
            save(path, partial(function, b=is_b), **inputs or {"x": ROWS})


@pytest.mark.parametrize("name", PAIRS)
def test_models_that_differ_are_not_the_same(name):
    function, verdict = PAIRS[name]
    save_both(function)
    assert verdict in report("diff a b", status=1)["verdict"]
    if name != "variables that part late":  # of which every op runs, and only once
        assert not report("diff b a --atol 1e-3", status=1)["same"]


@pytest.mark.parametrize("name", PAIRS)
def test_each_of_them_is_the_same_as_itself_in_the_other_ir(name):
    save_both(lambda x, b: PAIRS[name][0](x, True))
    assert report("diff a b")["same_graphs"]


def test_the_order_of_the_inputs_counts():
    save("a.json", lambda x, y: x - y, x=ROWS, y=ROWS)
    save("b.json", lambda y, x: x - y, y=ROWS, x=ROWS)
    assert "the inputs are in another order" in report("diff a b", status=1)["verdict"]


def test_a_batch_size_that_was_fixed_is_a_difference():
    save("a.json", lambda x: x.reshape([-1, 2, 2]), x=ROWS)
    save("b.json", lambda x: x.reshape([2, 2, 2]), x=ROWS)
    save("c.json", lambda x: x.reshape([-1, 2, 2]), x=([1, 4], "float32"))
    assert "B fails on an input that A runs on" in report("diff a b", status=1)["verdict"]
    assert "and B as float32[1, 4]" in report("diff a c", status=1)["verdict"]
    assert report("diff a c --atol 0")["same"]


def test_outputs_that_are_always_nan_show_nothing_with_a_tolerance_either():
    save_both(lambda x, b: (x - 1e9).sqrt().exp() if b else (x - 1e9).sqrt() * 2)
    assert "it has nan" in report("diff a b --atol 1e-6", status=1)["not_shown"][0]


def test_a_loop_that_ends_for_positive_values_alone_gets_those():
    def doubled_to_a_hundred(x):
        return while_loop(lambda y: (-y).max() > -100, lambda y: [y * 2], [x])[0]

    save("m.pdmodel", doubled_to_a_hundred, x=ROWS)
    assert "(positive)" in command("convert m -o out/m.json --max-iterations 50").stdout


def test_saving_deletes_no_file_that_is_not_a_model_s():
    Path("m.pdiparams").write_text("mine")
    with pytest.raises(ValueError, match="it would be deleted"):
        save("m.json", paddle.exp, x=ROWS)
    assert Path("m.pdiparams").read_text() == "mine"


def test_runs_that_agree_show_nothing_of_other_inputs_unless_a_tolerance_says_so():
    save_both(lambda x, b: paddle.minimum(x, paddle.full([], 1e9)) if b else x * 1)
    assert "are computed in other ways" in report("diff a b", status=1)["not_shown"][0]
    assert "1 place(s) rest on these runs alone" in report("diff a b --atol 0")["verdict"]


SPELLINGS = {
    "views": (lambda x: x.unsqueeze(1).flatten(1), lambda x: x.reshape([-1, 2, 2]).reshape([0, 4])),
    "a scale": (lambda x: 1 + x * 2, lambda x: paddle.full([1], 2.0) * x + paddle.ones([])),
    "axes": (lambda x: F.softmax(x, -1).sum(), lambda x: F.softmax(x, 1).sum([0, 1])),
    "slices": (lambda x: x[:, -1], lambda x: x[0:, 3:9].squeeze(1)),
    "an element of a column": (  # in float64, which a file holds as it is
        lambda x: x.astype("float64")[0][1],
        lambda x: x.astype("float64")[0].unsqueeze(1)[1].reshape([]),
    ),
    "sizes": (
        lambda x: paddle.ones_like(x) + x,
        lambda x: x + paddle.ones([paddle.shape(x)[0].astype("int32"), 4]),
    ),
    "a product of sizes": (
        lambda x: paddle.ones([rows_times(x, 3, "int32")]) * x.sum(),
        lambda x: paddle.ones([rows_times(x, 3, "int64")]) * x.sum(),
    ),
    "a negation": (
        lambda x: cond(x.sum() > 0, x.exp, x.abs),
        lambda x: cond(~(x.sum() > 0), x.abs, x.exp),
    ),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_two_spellings_of_one_graph_are_the_same(name):
    save_both(lambda x, b: SPELLINGS[name][b](x))
    assert report("diff a b")["same_graphs"]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (lambda x: x.reshape([0, -1, 1]), lambda x: x.reshape([-1, paddle.shape(x)[0], 1])),
        (lambda x: x.astype("int64").astype("int32")[0, :1], lambda x: x.astype("int32")[0, :1]),
        (lambda x: x.astype("bool").astype("float32"), lambda x: x * 1),
        (lambda x: paddle.scale(x, 2, 1), lambda x: paddle.scale(x, 2, 1, False)),
        (
            lambda x: rows_times(x, 2**20, "int64"),
            lambda x: rows_times(x, 2**20, "int32").astype("int64"),
        ),
        (lambda x: x + 0.0, lambda x: x + -0.0),
        (lambda x: x[-1:], lambda x: x[-1:0]),
        (lambda x: x[::-1], lambda x: x[:0:-1]),
        (lambda x: x - x.exp(), lambda x: x.exp() - x),
    ],
)
def test_no_normal_form_joins_what_can_differ(a, b):
    save_both(lambda x, b, both=(a, b): both[b](x), x=([-1, -1], "float32"))
    models = [SavedModel.at(Path(name)).load() for name in "ab"]
    assert gaps_between(*map(as_side, models), dict([(m.outputs[0].name for m in models)]))


@pytest.mark.parametrize("folder", ["branch_in_a_loop", "growing", "rows_and_lists"])
def test_paddle_s_own_two_exports_with_control_flow_are_the_same(folder):
    for name in ("paddle-2.6.2.pdmodel", "paddle-3.3.1.json"):
        Path(f"m{Path(name).suffix}").write_bytes((SAMPLES / folder / name).read_bytes())
    if (weights := SAMPLES / folder / "weights.pdiparams").exists():
        Path("m.pdiparams").write_bytes(weights.read_bytes())
    assert report("diff m.pdmodel m.json")["same_graphs"]


def generated(function, **inputs):
    save("m.json", function, **inputs)
    feeds = Feeds(SavedModel.at(Path("m.json")).load(), FeedOptions(place="cpu"), is_exact=True)
    return list(feeds.usual())


@pytest.mark.parametrize(("name", "dtype"), [("im_size", "int32"), ("im_shape", "float32")])
def test_generated_inputs_share_a_batch_and_describe_their_picture(name, dtype):
    inputs = {"image": ([-1, 3, -1, -1], "float32"), name: ([-1, 2], dtype)}
    first, second = generated(lambda image, size: [image.mean([1, 2, 3]), size + 1], **inputs)
    for feed in (first, second):
        batch, _, *picture = feed["image"].shape
        assert batch >= 2 and min(picture) >= 160 and feed[name].tolist() == [picture] * batch
    assert all(first["image"].shape[axis] != second["image"].shape[axis] for axis in (0, 2, 3))
    assert second["image"].std() > 10 * first["image"].std()


def test_generated_ids_span_their_table():
    def model(ids):
        return F.embedding(ids.unsqueeze(0), parameter("table", TABLE))

    for feed in generated(model, ids=([-1, -1], "int64")):
        assert np.bincount(feed["ids"].ravel() // 100).min() > 5
        assert (feed["ids"].min(), feed["ids"].max()) == (0, 999)


@pytest.mark.parametrize(
    ("rule", "finding"),
    [
        (lambda build, op: build("pd_op.leaky_relu", op.X), "The result differs from its source"),
        (lambda build, op: build("pd_op.relu", op.X), "is not shown to be the same"),
    ],
)
def test_convert_finds_a_wrong_rule_in_a_branch_that_no_input_takes(monkeypatch, rule, finding):
    save("m.pdmodel", lambda x: untaken(x, lambda x: F.leaky_relu(x, 0.5)), x=ROWS)
    monkeypatch.setitem(RULES, LegacyOp.named("leaky_relu"), rule)
    result = command("convert m -o out/m.json")
    assert (result.exit_code, finding in result.stdout, Path("out").exists()) == (1, True, False)


@pytest.mark.parametrize("output", ["out/m.json", "m.onnx"])
def test_convert_tries_further_inputs_before_it_settles(output):
    save("m.pdmodel", lambda x: paddle.sqrt(-x), x=ROWS)
    verdict = command("convert m -o", output).stdout
    times = 30 if output.endswith(".json") else 3
    assert f"x float32[2, 4]; x float32[3, 4] ({times} times as large)" in verdict
    assert "(negative)" in verdict and "weak" not in verdict
    assert ("which covers every input" in verdict) == output.endswith(".json")


def test_a_view_of_another_rank_is_left_to_the_runs():
    save_both(lambda x, b: x[0].reshape([4, 1] if b else [4]).cumsum(0).reshape([2, 2]))
    assert "are computed in other ways" in report("diff a b", status=1)["not_shown"][0]
    assert report("diff a b --atol 0")["same"]


@pytest.mark.parametrize(("factor", "status"), [(1, 0), (2, 1)])
def test_a_branch_for_a_batch_of_one_is_reached(factor, status):
    def model(x, b):
        return cond(paddle.shape(x)[0] > 1, x.tanh, lambda: (-x).abs() * factor if b else x.abs())

    save_both(model)
    assert "no input reached" not in report("diff a b --atol 0", status=status)["verdict"]


def test_a_copy_in_an_untaken_branch_leaves_nothing_unreached():
    def model(x, b):
        def step(i, y, z):
            kept = cond(x.sum() > 1e9, lambda: paddle.assign(z), x.tanh)
            return [i + 1, kept - z, (z.abs().abs() if b else z.abs()) - x]

        return repeated(x, 2, step)

    save_both(model)
    assert report("diff a b --atol 0")["same"]


def test_convert_settles_for_weak_evidence_and_says_what_rests_on_it(monkeypatch):
    save("m.pdmodel", lambda x: (x - 1e9).sqrt().abs(), x=ROWS)
    monkeypatch.setitem(
        RULES,
        LegacyOp.named("abs"),
        lambda build, op: build("pd_op.abs", build("pd_op.abs", op.X)),
    )
    verdict = command("convert m -o out/m.json").stdout
    assert "rest on these runs alone" in verdict and "is weak evidence, as it has nan" in verdict


def test_what_only_an_untaken_branch_reads_is_not_shown_by_runs():
    def reading(function):
        return lambda x: (lambda y: untaken(x, lambda _: y + x))(function(x))

    a, b = (save(f"{f.__name__}/m.json", reading(f), x=ROWS) for f in (paddle.sin, paddle.exp))
    result = command("diff", a, b, "--atol 0")
    assert (result.exit_code, "no input reached" in result.stdout) == (1, True)


def test_an_index_that_is_counted_from_the_front_is_the_same_index():
    def net(x, ids):
        return paddle.gather(x, cond(x.sum() > 1e9, lambda: ids - 1, lambda: ids * 0))

    source = save("a/m.json", net, x=ROWS, ids=([-1], "int64"))
    report("convert", source, "-o b/m.pdmodel")
    assert "the graphs are the same" in command("diff", source, "b/m.pdmodel").stdout


def test_numbers_that_are_only_near_prove_nothing_of_other_inputs():
    a, b = (save(f"{n}/m.json", lambda x, n=n: x + x * x * n, x=ROWS) for n in (1e-9, 2e-9))
    assert "every input" not in report("diff", a, b, "--atol 1e-3")["verdict"]


def test_a_loop_variable_that_only_a_branch_reads_is_not_spelt_out_with_all_behind_it():
    def model(double, x):
        def step(i, is_positive, y):
            return [i + 1, y.sum() > 0, cond(is_positive, y.tanh, y.exp)]

        y = double(x)
        for _ in range(400):
            y = y.tanh()
        start = [paddle.zeros([1], "int64"), x.sum() > 0, y]
        return while_loop(lambda i, *_: i < 3, step, start)[2]

    save("a/m.json", partial(model, lambda x: x + x), x=ROWS)
    save("b/m.json", partial(model, lambda x: x * 2), x=ROWS)
    assert report("diff a b --atol 0")["same"]
