"""`minigraph diff`, and `pir.diff`."""

from pathlib import Path

import numpy as np
import pytest
from saved import attribute_of, command, editing_pdmodel, op_of, refusal, report, save

import minigraph as paddle
from minigraph import static
from minigraph.formats import weights
from minigraph.formats.loading import SavedModel
from minigraph.ir import legacy, pir
from minigraph.ir.pir import PirOp
from minigraph.nn import functional as F
from tools.models.small_net import FEED

MATRIX = ([4, 4], "float32")
X = {"x": np.linspace(-2, 2, 16, dtype="float32").reshape(4, 4)}


def test_paddle_s_two_files_of_one_model_are_the_same():
    found = report("diff old new --grad")
    assert found["same"] and {row["phase"] for row in found["ops"]} == {"forward", "backward"}
    assert [o["other_name"] for o in found["outputs"][:2]] == ["fetch_name_0", "fetch_name_1"]
    assert "the outputs are (save_infer_model" in found["notes"][0]
    assert "stayed unmatched" in command("diff old new").stdout


@pytest.mark.parametrize(
    ("op", "name", "field", "value"),
    [
        ("conv2d", "dilations", "ints", [1, 2]),
        ("batch_norm", "epsilon", "f", 1e-3),
        ("leaky_relu", "alpha", "f", 0.2),
        ("pool2d", "pooling_type", "s", "avg"),
        ("hard_sigmoid", "offset", "f", 0.4),
        ("dropout", "is_test", "b", False),
        ("softmax", "axis", "i", 0),
    ],
)
def test_a_planted_attribute_is_found_at_its_op(op, name, field, value):
    with editing_pdmodel() as program:
        attribute = attribute_of(program, op, name)
        attribute.ClearField(field)
        attribute.MergeFrom(type(attribute)(**{field: value}))
    assert report("diff old new --feed in.npz", status=1)["first_difference"]["op"] == op
    assert report("diff new old --feed in.npz", status=1)["first_difference"]["other_op"] == op


def test_another_op_in_its_place_is_found():
    with editing_pdmodel() as program:
        op_of(program, "elementwise_mul").type = "elementwise_div"
    first = report("diff old new", status=1)["first_difference"]
    assert (first["op"], first["other_op"]) == ("elementwise_div", "pd_op.multiply")


def test_another_weight_is_named():
    arrays = SavedModel.at(Path("new")).load().weights
    Path("new/net.pdiparams").write_bytes(weights.encode(arrays | {"head": arrays["head"] * 2}))
    result = command("diff old new")
    assert "1 parameter(s) differ, such as 'head'" in result.stdout
    assert "The first op that differs is matmul_v2" in result.stdout


def test_a_tolerance():
    with editing_pdmodel() as program:
        attribute_of(program, "leaky_relu", "alpha").f = 0.100001
    statuses = [
        command("diff old new", option).exit_code for option in ("", "--atol 1e-3", "--atol 1e-9")
    ]
    assert statuses == [1, 0, 1]
    assert "must be finite" in refusal("diff old new --atol inf")


def test_a_wrong_gradient_is_found_backward_and_reduced(monkeypatch, pytester):
    grad = PirOp.named("pd_op.leaky_relu_grad")
    right = grad.lower
    save("m.pdmodel", lambda x: F.leaky_relu(x, 0.5).sum(0), x=MATRIX)
    report("convert m -o pir/m.json")
    monkeypatch.setattr(grad, "lower", lambda **args: right(**args | {"negative_slope": 0.25}))
    assert report("diff m pir")["same"]
    first = report("diff m pir --grad --reduce .", status=1)["first_difference"]
    assert (first["phase"], first["op"]) == ("backward", "leaky_relu_grad")
    outcomes = pytester.runpytest("--place", "cpu", "-k", "InA").parseoutcomes()
    assert (outcomes["passed"], outcomes["failed"]) == (1, 1)  # the translated route has the bug


@pytest.mark.parametrize(
    "function",
    [
        lambda x, n: F.leaky_relu(x + 1, n / 10),
        lambda x, n: paddle.concat([x, -x], n),
        lambda x, n: paddle.split(x, 2, n)[1],
        lambda x, n: paddle.clip(x, -np.inf, n / 2),
        lambda x, n: x.reshape([2, 8] if n else [8, 2]),
    ],
)
def test_the_reduced_test_passes_for_a_and_fails_for_b(function, pytester):
    save("a.pdmodel", lambda x: function(x, 0).sum(0), x=MATRIX)
    save("b.json", lambda x: function(x, 1).sum(0), x=MATRIX)
    report("diff a b --reduce case", status=1)
    pytester.runpytest("--place", "cpu", "-k", "InA").assert_outcomes(passed=2, skipped=1)
    assert pytester.runpytest("--place", "cpu", "-k", "InB").parseoutcomes()["failed"] == 3
    assert "it exists; --force" in refusal("diff a b --reduce case")


def test_models_with_other_inputs_or_outputs():
    save("a.json", lambda x: [x.exp(), x.tanh()], x=MATRIX)
    save("b.json", lambda x: x.tanh(), x=MATRIX)
    save("c.json", lambda y: y.argmax(), y=MATRIX)
    assert "'exp_0.tmp_0' differs: only A has it" in command("diff a b").stdout
    assert "'exp_0.tmp_0' differs: only B has it" in command("diff b a").stdout
    assert "A takes x float32[4, 4]; B y float32[4, 4]" in refusal("diff a c")
    assert "no gradient reaches" in report("diff c c --grad")["notes"][0]


def programs(old, new):
    built = []
    for ir, function in ((legacy.Program, old), (pir.Program, new)):
        with static.program_guard(main := ir(), ir()):
            built.append((main, function(static.data("x", *MATRIX))))
    return built


def test_matching_goes_by_structure_and_not_by_position():
    def other_order(x):
        late, early = x[2:], x[:2]
        return F.relu(late).reshape([8]).reshape([2, 4]) + early.tanh()

    (a, y), (b, z) = programs(lambda x: x[:2].tanh() + F.relu(x[2:]), other_order)
    found = paddle.pir.diff(a, b, X, [(y, z)], grad=True)
    assert found.is_same and str(found).startswith("The results are the same")
    assert [row.op for row in found.ops[:5]] == [
        "slice",
        "tanh",
        "slice",
        "relu",
        "elementwise_add",
    ]
    assert found.unmatched[0] == 0 < found.unmatched[1]


def test_a_wrong_twin_is_told_from_the_right_one():
    (a, _), (b, _) = programs(
        lambda x: x[:2].tanh() + F.relu(x[2:]),
        lambda x: x[2:].tanh() + F.relu(x[2:]),
    )
    found = paddle.pir.diff(a, b, X)
    assert [bool(row.difference) for row in found.ops] == [True, True, False, False, True]
    assert found.first.location.startswith(__file__)


@pytest.mark.parametrize("factors", [(1, 2), (2, 1)])
def test_a_scale_by_one_is_looked_through_unless_it_is_the_difference(factors):
    (a, _), (b, _) = programs(*(lambda x, n=n: paddle.scale(x.exp(), n).tanh() for n in factors))
    assert paddle.pir.diff(a, b, X).first.op == "scale"


def test_parameters_anchor_the_matching_after_ops_that_are_spelled_otherwise():
    def net(x, first, slope):
        weight = static.create_parameter([4, 4], "float32", name="w")
        return F.leaky_relu(first(x) @ weight, slope, name="y")

    (a, _), (b, _) = programs(
        lambda x: net(x, lambda x: x + x, 0.1), lambda x: net(x, lambda x: x * 2, 0.2)
    )
    static.Executor().run(a.startup)
    assert paddle.pir.diff(a, b, X, ["y.tmp_0"]).first.op == "leaky_relu"


def test_a_translation_draws_the_same_masks():
    (a, _), _ = programs(F.dropout, F.dropout)
    assert paddle.pir.diff(a, paddle.pir.translate_to_pir(a), X, grad=True).is_same


def test_each_program_may_have_a_scope_of_its_own():
    scopes, loaded = (static.Scope(), static.Scope()), []
    for scope, folder in zip(scopes, ("old", "new"), strict=True):
        with static.scope_guard(scope):
            loaded.append(static.load_inference_model(folder, static.Executor())[0])
    assert paddle.pir.diff(*loaded, FEED, scope=scopes).is_same
    scopes[1].var("head").get_tensor().set(np.ones((16, 3), "float32"))
    assert paddle.pir.diff(*loaded, FEED, scope=scopes).first.op == "pd_op.matmul"
