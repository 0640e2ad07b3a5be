"""convert -o FOLDER, for one model and for several."""

import os
import shutil
from pathlib import Path
from unittest import mock

import pytest
from saved import NEW, OLD, command, refusal, report, save

from minigraph.ir.legacy import LegacyOp
from minigraph.ir.rules import RULES
from minigraph.models import pipelines
from minigraph.nn import functional as F

SETTINGS = b"Global:\r\n  model_name: \xe4\xb8\xad\xff\n"
QUICK = "--no-verify"


def files(folder="."):
    paths = sorted(Path(folder).rglob("*"))
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths if path.is_file()}


def tiny(path):
    return save(path, lambda x: F.leaky_relu(x, 0.5), x=([-1, 3], "float32"))


@pytest.fixture
def deployed():
    """old/, with all that may lie beside a model."""
    for name in ("inference.yml", "config.json", "keys.txt", "net.pdiparams.info", "net.onnx"):
        Path("old", name).write_bytes(SETTINGS)
    for name in (".cache", "images"):
        Path("old", name).mkdir()
        Path("old", name, "file").write_bytes(b"")


@pytest.mark.parametrize("source", ["old", "old.tar.gz", "old.zip", "old.zip/old/net"])
def test_a_folder_gets_the_other_ir_and_the_companions_but_nothing_stale(source, deployed):
    for format in ("gztar", "zip"):
        shutil.make_archive("old", format, base_dir="old")
    found = report("convert", source, "-o out", QUICK)
    carried = ["config.json", "inference.yml", "keys.txt"]
    assert (found["written"], found["carried"]) == (["out/net.json", "out/net.pdiparams"], carried)
    assert found["left_behind"] == ["images/", "net.onnx", "net.pdiparams.info"]
    assert list(files("out")) == [*carried, "net.json", "net.pdiparams"]
    assert {files("out")[name] for name in carried} == {SETTINGS}


def test_a_model_that_is_named_by_its_file_takes_only_its_own_settings(deployed):
    Path("old/net.labels").write_text("cat")
    text = command("convert old/net.pdmodel -o out", QUICK).stdout
    assert "Carried along: inference.yml, net.labels.\nLeft behind: net.onnx, net.pdip" in text


@pytest.mark.parametrize(
    ("arguments", "graph", "target"),
    [
        ("m.json -o out", "out/m.pdmodel", "2.6"),
        ("m.json -o ppocr_v2.0_cls --target 3.1", "ppocr_v2.0_cls/m.json", "3.1"),
        ("m.json -o a.json/ --target onnx", "a.json/m.onnx", "opset 18"),
        ("m.json -o kept.here", "kept.here/m.pdmodel", "2.6"),
        ("kept.here -o out", "out/inference.json", "3.3"),
    ],
)
def test_the_graph_s_name_and_format(arguments, graph, target):
    tiny("m.json")
    tiny("kept.here/old.pdmodel").rename("kept.here/__model__")
    found = report("convert", arguments, QUICK)
    assert (found["written"], found["target"], Path(graph).is_file()) == ([graph], target, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("old -o old --force", "it is also an input"),
        ("old -o taken", "taken/keys.txt: it exists; --force"),
        ("old -o linked --force", "linked/keys.txt: it is also an input"),
        ("old -o new --target 2.6 --force", "new/net.json: it could be loaded in place of net.pdm"),
        ("old -o in.npz/", "in.npz: it is not a folder"),
        ("old -o out --target 4", "must be 2.6 or 3.0 or 3.1 or 3.2 or 3.3 or onnx"),
        ("old new -o out.json", "several models need a folder"),
        ("old --output=", "name is empty"),
    ],
)
def test_a_refusal_changes_no_file(arguments, message, deployed):
    for folder in ("taken", "linked"):
        Path(folder).mkdir()
    Path("taken/keys.txt").write_text("mine")
    Path("old/keys.txt").rename("linked/keys.txt")
    Path("old/keys.txt").symlink_to("../linked/keys.txt")
    before = files()
    assert message in refusal("convert", arguments)
    assert files() == before


def test_the_companions_are_replaced_with_the_model_or_not_at_all(deployed):
    Path("new/keys.txt").write_text("mine")
    before, rename = files(), os.replace

    def failing_at_the_graph(source, target):
        if Path(target) == NEW:
            raise OSError(5, "Input/output error")
        rename(source, target)

    with mock.patch("os.replace", failing_at_the_graph):
        assert "Input/output error" in refusal("convert old -o new --force", QUICK)
    assert files() == before
    report("convert old -o new --force", QUICK)
    assert Path("new/keys.txt").read_bytes() == SETTINGS


def test_one_failure_does_not_stop_the_rest_and_the_status_is_the_worst(monkeypatch):
    tiny("wrong.pdmodel"), tiny("right.json")
    monkeypatch.setitem(
        RULES, LegacyOp.named("leaky_relu"), lambda build, op: build("pd_op.leaky_relu", op.X)
    )
    found = report("convert wrong absent right -o out", status=2)
    assert [(m["model"], m["status"], m["written"]) for m in found["models"]] == [
        ("wrong", 1, []),
        ("absent", 2, []),
        ("right", 0, ["out/right/right.pdmodel"]),
    ]
    assert (found["converted"], found["failed"]) == (1, 2)
    assert "no such file" in found["models"][1]["error"]
    assert list(files("out")) == ["right/right.pdmodel"]
    result = command("convert wrong right -o again")
    assert result.exit_code == 1 and result.stdout.endswith("1 of 2 models were converted.\n")
    assert "wrong:\n  The result differs" in result.stdout


def test_a_fault_of_ours_in_one_model_does_not_stop_the_rest():
    tiny("a.json"), tiny("b.json")
    faults = [KeyError("slip"), mock.DEFAULT]
    with mock.patch.object(pipelines, "interface", wraps=pipelines.interface, side_effect=faults):
        first, second = report("convert a b -o out", status=2)["models"]
    assert (first["error"], second["status"]) == ("minigraph failed: KeyError('slip')", 0)


def test_each_of_several_models_gets_a_folder_of_its_own():
    for path in ("v4/det/inference.json", "v5/Det/model.json", "rec/inference.json", "cls.json"):
        tiny(path)
    shutil.make_archive("rec", "tar", base_dir="rec")
    models = "v4/det v5/Det/model.json rec rec.tar cls ./cls"
    assert report("convert", models, "-o out", QUICK)["converted"] == 5
    assert list(files("out")) == [
        "cls/cls.pdmodel",
        "rec/inference.pdmodel",
        "rec-2/inference.pdmodel",
        "v4-det/inference.pdmodel",
        "v5-Det/model.pdmodel",
    ]


def test_no_model_overwrites_another_s_input():
    Path("out").mkdir()
    Path("new").rename("out/old")
    Path("other").symlink_to("out/old")
    before = files("out/old")
    first, second = report("convert old other -o out --force", QUICK, status=2)["models"]
    assert first["error"].startswith("out/old/net.json: it is also an input")
    assert (second["status"], files("out/old"), OLD.exists()) == (0, before, True)
