"""inspect, run and convert."""

import io
import json
import os
import pty
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from saved import (
    NEW,
    OLD,
    assert_as_in_paddle,
    attribute_of,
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
from minigraph.core import progress
from minigraph.core.scoping import bound
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.rules import RULES
from minigraph.nn import functional as F
from tools.models.small_net import FEED

VECTOR = ([-1, 3], "float32")


def interface(model):
    return {side: report("inspect", model)[side] for side in ("inputs", "outputs")}


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_inspect_needs_no_weights():
    Path("old/net.pdiparams").unlink()
    facts = report("inspect old")
    assert facts["inputs"] == [
        {"name": "picture", "dtype": "float32", "shape": [-1, 2, -1, -1]},
        {"name": "gain", "dtype": "float32", "shape": [-1, 1]},
    ]
    assert (facts["format"], facts["version"], facts["has_weights"]) == ("legacy", 2006002, False)
    assert (facts["ops"]["pool2d"], facts["blockers"]) == (2, [])
    assert "saved by Paddle 2.6.2" in command("inspect old").stdout
    assert "version 4, as Paddle 3.3 writes" in command("inspect new").stdout


def test_every_blocker_is_named_at_once():
    with editing_pdmodel() as program:
        op_of(program, "leaky_relu").attrs.add(name="sub_block", type=8, block_idx=1)
        op_of(program, "leaky_relu").type = "mish\x1b[2J"
        op_of(program, "conv2d").attrs.add(name="fuse_relu", type=6, b=True)
        op_of(program, "softmax").attrs.add(name="temperature", type=1, f=2)
        op_of(program, "matmul_v2").inputs.add(parameter="Bias", arguments=["bias"])
        attribute_of(program, "pool2d", "pooling_type").s = "median"
        program.blocks.add(idx=1).ops.add(type="gru")
    reasons = {b["op"]: b["reason"] for b in report("inspect old")["blockers"]}
    words = {"conv2d": "fuse_relu=True", "softmax": "temperature", "matmul_v2": "Bias"}
    words |= {"pool2d": "median", "mish\x1b[2J": "not implemented", "gru": "not implemented"}
    assert reasons.keys() == words.keys()
    assert all(word in reasons[op] for op, word in words.items())
    for text in (refusal("convert old -o out.json"), command("inspect old").stdout):
        assert all(word in text for word in words.values()) and "\x1b" not in text


def test_the_dashboard_ranks_missing_ops_by_the_models_that_they_unblock():
    for number, types in enumerate([["gru"], ["lstm", "rnn"], ["rnn", "crf"], []]):
        path = Path(f"zoo/{number}/__model__")
        path.parent.mkdir(parents=True)
        path.write_bytes(OLD.read_bytes())
        with editing_pdmodel(path) as program:
            for type, replaced in zip(types, ["softmax", "conv2d"], strict=False):
                op_of(program, replaced).type = type
    result = command("dashboard --models zoo new --json ranks.json")
    assert "2 of 5 model(s) have no blocker" in result.stdout
    ranks = [
        list(need.values()) for need in json.loads(Path("ranks.json").read_text())["missing_ops"]
    ]
    assert ranks == [["gru", 1, 1], ["rnn", 0, 2], ["crf", 0, 1], ["lstm", 0, 1]]
    results = Path(__file__).parents[1] / "samples/results-v1.json"
    assert "Would unblock" in command("dashboard", results, "--models zoo").stdout
    NEW.write_text("")
    result = command("dashboard --models zoo new")
    assert (result.exit_code, "gru" in result.stdout, "it is empty" in result.stderr) == (
        2,
        True,
        True,
    )
    assert "name a results file" in refusal("dashboard --models zoo --html page.html")


def test_run_keeps_the_outputs_names_and_order():
    outputs = outputs_of("old")
    assert list(outputs) == ["save_infer_model/scale_0.tmp_0", "save_infer_model/scale_1.tmp_0"]
    assert_as_in_paddle(outputs.values())


@pytest.mark.parametrize(
    ("feed", "message"),
    [
        ({"gain": FEED["gain"]}, "it lacks the input 'picture'"),
        (FEED | {"gian": 1}, "did you mean 'gain'"),
        (FEED | {"gain": np.ones((2, 1))}, "must have dtype float32"),
        (FEED | {"gain": np.ones(2, "f4")}, "wrong rank"),
        (FEED | {"gain": np.array([print], object)}, "holds more than arrays of numbers"),
    ],
)
def test_a_bad_feed_is_named(feed, message):
    np.savez("in.npz", **feed)
    error = refusal("run old --feed in.npz")
    assert error.startswith("error: in.npz: ") and message in error


def test_there_and_back_keeps_the_interface_and_every_bit_and_drops_the_author_s_paths():
    assert b"/home/author" in OLD.read_bytes()
    there = report("convert old -o there/net.json")
    assert there["verified"] and there["written"] == ["there/net.json", "there/net.pdiparams"]
    assert there["comparison"]["compared"] > 20
    assert "are bit-identical" in command("convert there -o back/net.pdmodel").stdout
    assert interface("old") == interface("there") == interface("back")
    assert report("diff old back --grad")["same"]
    assert [p for p, content in files().items() if b"/home" in content or b"old/" in content] == [
        OLD
    ]


def test_a_wrong_rule_is_caught_and_nothing_is_written(monkeypatch):
    before = files()
    monkeypatch.setitem(
        RULES, LegacyOp.named("leaky_relu"), lambda build, op: build("pd_op.leaky_relu", op.X)
    )
    result = command("convert old -o out.json")
    assert (result.exit_code, files()) == (1, before)
    assert "The first op that differs is leaky_relu" in result.stdout
    unverified = command("convert old -o out.json --no-verify")
    assert (unverified.exit_code, "NOT VERIFIED" in unverified.stdout) == (0, True)


def test_an_inner_difference_counts_though_the_outputs_agree(monkeypatch):
    save("m.pdmodel", lambda x: F.relu(F.leaky_relu(x, 0.5)), x=VECTOR)
    monkeypatch.setitem(
        RULES, LegacyOp.named("leaky_relu"), lambda build, op: build("pd_op.leaky_relu", op.X)
    )
    comparison = report("convert m -o out/m.json --shape x=20,3", status=1)["comparison"]
    assert comparison["outputs"][0]["difference"] is None
    assert comparison["first_difference"]["op"] == "leaky_relu"


@pytest.mark.parametrize(
    ("function", "weakness"),
    [
        (lambda x: x * 0 + 1, "it is constant"),
        (lambda x: x[:0], "it is empty"),
        (lambda x: paddle.sqrt(-x.abs()), "it has nan"),
        (lambda x: x * 1e-9, "it is almost all zeros"),
    ],
)
def test_weak_evidence_is_reported(function, weakness):
    save("m.pdmodel", function, x=VECTOR)
    [warning] = report("convert m -o out/m.json")["warnings"]
    assert weakness in warning


def test_an_output_beyond_float32_is_no_weak_evidence():
    save("m.pdmodel", lambda x: (x.astype("float64") * 1e30).square() ** 2, x=VECTOR)
    assert not report("convert m -o out/m.json")["warnings"]


def test_open_dimensions_get_a_size_that_the_model_takes():
    save(
        "m.json",
        lambda x, ids: [x.reshape([48]), ids + 1],
        x=([1, -1], "float32"),
        ids=([-1], "int64"),
    )
    assert [end["shape"] for end in report("run m")["inputs"]] == [[1, 48], [1]]
    save("m.json", lambda x: x.reshape([7]), x=([1, -1], "float32"))
    assert "give --shape or --feed" in refusal("run m")
    assert report("run m --shape x=1,7")["outputs"][0]["shape"] == [7]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("convert old -o old/net.json --force", "old/net.pdiparams: it is also an input"),
        ("convert new -o new/../new/net.json --force", "it is also an input"),
        ("convert old -o new/net.json", "new/net.json: it exists; --force"),
        ("convert old -o new/net.pdmodel", "new/net.pdiparams: it exists; --force"),
        ("convert old -o out.onxx", "must end in .json"),
        ("convert old -o out.json --target 2.6", "must be 3.0 or 3.1 or 3.2 or 3.3"),
        ("convert new -o out.pdmodel --target 3.0", "must be 2.6"),
        ("convert old -o in.npz/out.json", "cannot write it"),
        ("convert old -o out.json --shape picture=1,3,4,4", "so it cannot be [1, 3, 4, 4]"),
        ("convert old -o out.json --shape x=1", "'x' is not an input"),
        ("convert old -o out.json --shape 1x3", "as in x=1,3,48,96"),
        ("convert old -o out.json --shape gain=1,1 --feed in.npz", "cannot go with --feed"),
        ("run old --feed in.npz --out in.npz --force", "in.npz: it is also an input"),
        ("run old --out new", "new: it is a folder"),
        ("run old --feed new/net.json", "is not an .npz"),
        ("run old --place tpu", "a place is"),
    ],
)
def test_a_refusal_changes_no_file(arguments, message):
    before = files()
    assert message in refusal(arguments)
    assert files() == before


def test_a_full_disk_leaves_the_old_model_whole():
    before = files()
    with mock.patch("os.fsync", side_effect=[None, OSError(28, "No space left on device")]):
        assert "No space left" in refusal("convert old -o new/net.json --force")
    assert files() == before


def test_progress_shows_only_on_a_terminal():
    arguments = [sys.executable, "-m", "minigraph", "run", "old", "--place", "cpu"]
    ours, theirs = pty.openpty()
    subprocess.run(arguments, stderr=theirs, check=True, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    with io.FileIO(ours) as terminal:
        assert b"Running" in terminal.read(2**16)
    assert command("run old").stderr == ""


def test_progress_counts_ops_within_models(monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_COUNTS", -1)
    with bound(progress._line, progress._Line((drawn := []).append)):
        command("dashboard --models old new")
    first, *others = (line for line in drawn if line.startswith(f"model 1 of 2 ({OLD})"))
    assert others[:2] == [f"{first}: op {n} of {len(others)}" for n in (1, 2)]
    assert f"model 2 of 2 ({NEW})" in drawn


def test_pir_ops_in_regions_are_counted():
    with editing_json() as document:
        inner = {"#": "2.tuple_push"}
        json_op(document, "1.softmax").update(
            {"#": "1.if", "regions": [{"blocks": [{"ops": [inner]}]}]}
        )
    assert [b["op"] for b in report("inspect new")["blockers"]] == ["pd_op.if", "cf.tuple_push"]


def test_a_profile_has_each_op_that_ran_slowest_first():
    seconds = report("run old --profile")["seconds"]
    assert (
        {"conv2d", "batch_norm", "softmax"} <= seconds.keys() <= report("inspect old")["ops"].keys()
    )
    assert list(seconds.values()) == sorted(seconds.values(), reverse=True)
    assert "Milliseconds" in command("run old --profile").stdout
