"""Running the command in a folder that has two results files."""

from pathlib import Path

import pytest
from runs import checks, op, run
from typer.testing import CliRunner

from minigraph.cli import app
from minigraph.migration.results_file import write_run

BOTH = checks() + checks("scale")


def save(name, results=BOTH, **fields):
    write_run(Path(name), run(results, [op(), op("scale")], **fields))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("half.json", checks() + checks("scale", ["forward"]))
    save("all.json", day=2)


def dashboard(*arguments):
    return CliRunner().invoke(app, ["dashboard", *arguments], catch_exceptions=False)
