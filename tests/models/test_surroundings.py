"""Odd terminals, paths and numbers get a result or one clear message."""

import tomllib
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement
from saved import SAMPLES, command, editing_json, json_attribute, refusal, report, save
from typer.testing import CliRunner

import minigraph as paddle
from minigraph import static
from minigraph.cli import app

RESULTS = SAMPLES.parent / "results-v1.json"
WRITERS = [
    *(f"convert old -o {{}}{suffix}" for suffix in (".json", ".onnx")),
    "optimize old -o {}.json",
    "run old --out {}.json",
    "dashboard --models old --json {}.json",
]


@pytest.mark.parametrize("charset", ["cp1252", "ascii"])
@pytest.mark.parametrize(
    "arguments",
    [
        "inspect 模型",
        "run 模型",
        "convert 模型 -o 出.pdmodel",
        "optimize 模型 -o 出.json",
        "diff 模型 模型",
    ],
)
def test_a_name_that_the_terminal_lacks_is_escaped(arguments, charset):
    save("模型.json", lambda x: x * 2, 图=([2], "float32"))
    result = CliRunner(charset).invoke(app, arguments.split(), catch_exceptions=False)
    assert result.exit_code == 0 and "\\u56fe" in result.stdout


@pytest.mark.parametrize("charset", ["cp1252", "ascii"])
def test_the_dashboard_s_symbols_have_look_alikes(charset):
    result = CliRunner(charset).invoke(app, ["dashboard", str(RESULTS)], catch_exceptions=False)
    assert result.exit_code == 0 and "* gradient verified" in result.stdout
    assert "\\u" not in result.stdout


@pytest.mark.parametrize("arguments", WRITERS)
@pytest.mark.parametrize(
    ("stem", "cause"),
    [("n" * 300, "too long"), ("loop", "symbolic links"), ("loop.json/out", "symbolic links")],
    ids=["long", "loop", "below a loop"],
)
def test_an_impossible_output_path(arguments, stem, cause):
    for name in ("loop.json", "loop.onnx"):
        Path(name).symlink_to(name)
    error = refusal(arguments.format(stem))
    assert error.startswith(f"error: {stem}") and cause in error and error.count("\n") == 1


@pytest.mark.parametrize("arguments", ["inspect {}", "run old --feed {}", "dashboard --models {}"])
@pytest.mark.parametrize("name", ["n" * 300, "n" * 300 + ".tar", "loop"], ids=len)
def test_an_impossible_input_path(arguments, name):
    Path("loop").symlink_to("loop")
    result = command(arguments.format(name))
    assert result.exit_code == 2 and result.stderr.startswith(f"error: {name}: ")


def test_the_longest_name_is_written():
    stem = "n" * (255 - len(".pdiparams"))
    for source in ("old", "new"):
        assert report("convert", source, f"-o {stem}.json --force")["verified"]


@pytest.mark.parametrize("number", [1e999, -1e999, float("nan")])
@pytest.mark.parametrize("name", ["scale", "bias"])
def test_integers_are_not_scaled_by_what_is_no_number(name, number):
    with pytest.raises(ValueError, match=f"{number} does not fit in int32"):
        out = paddle.scale(static.data("x", [1], "int32"), **{name: number})
        static.Executor().run(feed={"x": np.int32([1])}, fetch_list=[out])


@pytest.mark.parametrize("arguments", ["run m", "convert m -o o.pdmodel", "convert m -o o.onnx"])
@pytest.mark.parametrize(("op", "name"), [("1.full", "value"), ("1.scale", "bias")])
def test_a_file_that_scales_integers_by_infinity(arguments, op, name):
    path = save("m.json", lambda x: paddle.scale(x, 3, 2), x=([2], "int32"))
    with editing_json(path) as document:
        json_attribute(document, op, name)["D"] = 12345.5
    path.write_text(path.read_text().replace("12345.5", "1e999"))
    assert "inf does not fit in int" in refusal(arguments)


def test_no_typer_that_depends_on_click_s_release_is_allowed():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    [typer] = [r for r in map(Requirement, project["dependencies"]) if r.name == "typer"]
    assert list(typer.specifier.filter(["0.16.0", "0.25.1", "0.26.0"])) == ["0.26.0"]
