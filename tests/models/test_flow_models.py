"""Saved models with loops and branches."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from saved import (
    SAMPLES,
    editing_json,
    editing_pdmodel,
    json_attribute,
    ops_of,
    outputs_of,
    refusal,
    report,
    save,
)

import minigraph as paddle
from minigraph.nn import functional as F
from minigraph.static.nn import while_loop
from tools.models.small_flow import FEED, MODELS

pytestmark = pytest.mark.pir

SOURCES = [
    "paddle-2.6.2.pdmodel",
    "paddle-3.3.1.json",
    "minigraph-2.6.pdmodel",
    "minigraph-3.3.json",
]


def sample(name="branch_in_a_loop", source=SOURCES[0], to="flow"):
    np.savez("in.npz", **FEED)
    path = Path(to + Path(source).suffix)
    shutil.copy(SAMPLES / name / source, path)
    for weights in (SAMPLES / name).glob("*.pdiparams"):
        shutil.copy(weights, path.with_suffix(".pdiparams"))
    return path


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("name", MODELS)
def test_it_gives_paddle_s_outputs_in_every_form(name, source):
    path = sample(name, source)
    report("convert", path, "-o a/m.json --feed in.npz")
    report("optimize a -o b/m.pdmodel --feed in.npz")
    assert report("diff", path, "a --grad --feed in.npz")["compared"] > 5
    with np.load(SAMPLES / name / "outputs.npz") as expected:
        for model in (path, "b"):
            for ours, theirs in zip(outputs_of(model).values(), expected.values(), strict=True):
                np.testing.assert_allclose(ours, theirs, atol=1e-6, strict=True)


def test_a_file_lets_no_region_or_array_share_memory_in_paddle():
    def net(x):
        array = paddle.tensor.array_write(x, 0)
        return [
            paddle.static.nn.cond(x > 0, lambda: x, lambda: x),
            paddle.tensor.array_read(array, 0),
        ]

    ops = report("inspect", save("m.json", net, x=([1],)))["ops"]
    assert (ops["pd_op.assign"], ops["pd_op.assign_array"]) == (2, 1)


def test_an_array_may_have_its_dtype_only_in_its_type():
    with editing_json(path := sample("rows_and_lists", SOURCES[1])) as document:
        json_attribute(document, "1.create_array", "dtype")["D"] = "Undefined(ALL_DTYPE)"
    assert report("inspect", path)["blockers"] == []


def counting(path, slope=0.5, limit=4.0):
    """Its leaky_relu first meets a negative number in iteration 2."""

    def net(x):
        def body(y, z):
            return y - 1, F.dropout(paddle.tanh(z)) + F.leaky_relu(y, slope)

        return while_loop(lambda y, _: y > -limit, body, [x, x])[1]

    np.savez("in.npz", x=np.float32([1.5]))
    return save(path, net, x=([1],))


@pytest.mark.parametrize("other", ["b.json", "b.pdmodel"])
def test_diff_names_the_op_and_the_iteration(other):
    models = counting("a.pdmodel"), counting(other, slope=0.25)
    first = report("diff", *models, "--feed in.npz", status=1)["first_difference"]
    assert first["op"] == "leaky_relu"
    assert first["location"].endswith("of a.pdmodel, in iteration 2")


def test_diff_sees_a_loop_that_ends_sooner():
    models = counting("a.json"), counting("b.pdmodel", limit=2.0)
    assert not report("diff", *models, "--feed in.npz", status=1)["same"]


@pytest.mark.parametrize(
    "words", ["run", "convert -o o/m.json", "optimize -o o/m.json", "diff a.json"]
)
def test_the_commands_stop_a_loop(words):
    message = refusal(words, counting("a.json", limit=np.inf), "--max-iterations 7")
    assert "pd_op.while: the loop has not ended after 7 iterations" in message
    report(words, counting("a.json"), "--feed in.npz --max-iterations 6")


def test_a_variable_that_a_loop_only_writes_may_start_as_any_number():
    """As Paddle's own export leaves it."""

    def net(x):
        return while_loop(lambda y, _: y.sum() < 9, lambda y, _: [y + 1, y * 2], [x, x])[1]

    np.savez("in.npz", x=np.float32([[3, 4]]))
    path = save("m.json", net, x=([1, 2],))
    with editing_json(path) as document:
        loop = next(op for op in ops_of(document) if op["#"] == "1.while")
        loop["I"][2] = loop["I"][0]
    assert [y.tolist() for y in outputs_of(path).values()] == [[[6, 8]]]
    with editing_json(path) as document:
        loop = next(op for op in ops_of(document) if op["#"] == "1.while")
        loop["I"][1] = loop["I"][0]
    assert report("inspect", path)["blockers"]


def test_blockers_inside_blocks_are_all_named_once():
    with editing_pdmodel(path := sample()) as program:
        program.blocks[2].ops[0].type = "lstm"
        program.blocks[3].ops[0].type = "gru"
    message = refusal("run", path)
    assert message.split("\n")[1:] == [
        f"  {op}: it is not implemented" for op in ("lstm", "gru")
    ] + [""]


@pytest.mark.parametrize("index", [0, 1, 9])
def test_a_block_that_holds_itself_or_is_missing_is_damage(index):
    with editing_pdmodel(path := sample()) as program:
        attributes = (a for op in program.blocks[1].ops for a in op.attrs)
        next(a for a in attributes if a.name == "sub_block").block_idx = index
    assert "is missing, or is used twice" in refusal("inspect", path)
