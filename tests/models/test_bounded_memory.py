"""Comparing keeps few values, loops and weights, and still finds what it found with all."""

import tracemalloc

import numpy as np
import pytest
from saved import OLD, command, refusal, report, save

import minigraph as paddle
from minigraph import static
from minigraph.formats import json_reader, limits, weights
from minigraph.formats.loading import SavedModel
from minigraph.ir.onnx_rules import ONNX_RULES
from minigraph.ops.nn.activation import leaky_relu_op
from minigraph.runtime import unrolling
from minigraph.verify import window

pytestmark = pytest.mark.pir

LAYERS, WIDTH = 40, 2**16
LAYER_BYTES = 3 * WIDTH * 4


@pytest.fixture(autouse=True)
def small_windows(monkeypatch):
    monkeypatch.setattr(window, "BYTES", LAYER_BYTES)


def deep(path, odd_layer=None, slope=0.25):
    def net(x):
        y = x
        for layer in range(LAYERS):
            y = paddle.nn.functional.leaky_relu(y - x, slope if layer == odd_layer else 0.25).sin()
        return y

    return save(path, net, x=([WIDTH],))


@pytest.mark.parametrize(
    "arguments", ["convert a/m.json -o m.pdmodel", "convert a/m.json -o m.onnx"]
)
def test_verifying_holds_a_fraction_of_the_values(arguments):
    deep("a/m.json")
    report(arguments)
    tracemalloc.start()
    report(arguments, "--force")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < LAYERS * LAYER_BYTES / 2


@pytest.mark.parametrize("tolerance", ["", "--atol 1e-6"])
def test_diff_names_an_op_whose_values_have_long_gone(tolerance):
    found = report("diff", deep("a/m.json"), deep("b/m.pdmodel", 3, 0.3), tolerance, status=1)
    first = found["first_difference"]
    assert (first["op"], first["location"]) == ("pd_op.leaky_relu", "op 14 of a/m.json")


def test_a_small_difference_in_values_that_have_gone_is_within_a_tolerance():
    assert report("diff", deep("a/m.json"), deep("b/m.json", 3, 0.250001), "--atol 0.1")["same"]


def test_an_export_in_stages_names_the_first_wrong_op(monkeypatch):
    wrong = ONNX_RULES[leaky_relu_op]._replace(
        build=lambda onnx, op: onnx("LeakyRelu", op.x, alpha=0.25)
    )
    monkeypatch.setitem(ONNX_RULES, leaky_relu_op, wrong)
    [problem] = report("convert", deep("a/m.json", 30, 0.5), "-o m.onnx", status=1)["problems"]
    assert problem.startswith("pd_op.leaky_relu (op 122 of")


def counting(path, jump_at):
    def step(n, y):
        return [n + 1, y.tanh() + (n == jump_at).astype("float32")]

    def net(x):
        return static.nn.while_loop(lambda n, y: n < 12, step, [paddle.zeros([], "int64"), x])[1]

    return save(path, net, x=([4],))


@pytest.mark.parametrize(
    ("jump_at", "status", "where"),
    [(99, 0, "are the same"), (2, 1, "in iteration 2"), (9, 1, "while")],
)
def test_the_rest_of_a_long_loop_runs_as_one_op(monkeypatch, jump_at, status, where):
    monkeypatch.setattr(unrolling, "ITERATIONS", 5)
    a, b = counting("a/m.json", 99), counting("b/m.pdmodel", jump_at)
    result = command("diff", a, b, "--atol 0")
    assert (result.exit_code, where in result.stdout) == (status, True), result.stdout
    assert "--max-iterations" in refusal("diff", a, b, "--max-iterations 8")


def test_weights_that_are_read_back_share_memory_only_if_every_bit_is_the_same():
    saved = SavedModel.at(OLD)
    known = saved.read_weights()
    first, *others = known
    content = weights.encode(known | {first: -known[first]})
    found = saved.load(content, known).weights
    np.testing.assert_array_equal(found[first], -known[first])
    assert all(found[name] is known[name] for name in others)


def test_too_many_ops_are_refused_before_they_are_parsed(monkeypatch):
    monkeypatch.setattr(limits, "OPS", 2)
    with pytest.raises(ValueError, match="3 ops, and the limit is 2"):
        json_reader.decode(b'[{"I": []}, {"I": []}, {"I": [')


@pytest.mark.parametrize(("first_taken", "status"), [(8, 0), (99, 1)])
def test_a_branch_in_the_rest_of_a_loop_counts_if_it_is_taken(monkeypatch, first_taken, status):
    monkeypatch.setattr(unrolling, "ITERATIONS", 5)

    def saved(folder, spelling):
        def step(n, y):
            return [n + 1, static.nn.cond(n < first_taken, y.tanh, lambda: spelling(y) + 1)]

        def loop(x):
            return static.nn.while_loop(lambda n, y: n < 12, step, [paddle.zeros([], "int64"), x])[
                1
            ]

        return save(f"{folder}/m.json", loop, x=([4],))

    a, b = saved("a", paddle.abs), saved("b", lambda y: y.abs().abs())
    assert command("diff", a, b, "--atol 0").exit_code == status
