"""first_release/ has what the first release wrote, which every later one must know as its own."""

import json
import os
import shutil
from pathlib import Path

import pytest
from dashboard_command import dashboard
from dashboard_command import files as files

FORMS = {"--html": "page.html", "--json": "states.json", "--markdown": "summary.md"}
FIRST_RELEASE = Path(__file__).with_name("first_release")


@pytest.mark.parametrize("option", FORMS)
def test_only_its_own_output_is_replaced(option):
    own = (FIRST_RELEASE / FORMS[option]).read_bytes()
    others = [(FIRST_RELEASE / name).read_bytes() for o, name in FORMS.items() if o != option]
    others += [Path("half.json").read_bytes(), b"\n\x8f\x01\x08\0", own + b"\nMy own notes\n"]
    others += [b'{"models": ["mine"]}', b"## Migration to PIR\n\nOur plan", b"<!doctype html>"]
    second = next(other for other in FORMS if other != option)
    for content in others:
        Path("taken").write_bytes(content)
        result = dashboard("all.json", second, "new", option, "taken", "--fail-under=100")
        assert (result.exit_code, "taken: it exists, and is not" in result.stderr) == (2, True)
        assert (Path("taken").read_bytes(), Path("new").exists()) == (content, False)


@pytest.mark.parametrize("option", FORMS)
def test_an_earlier_output_an_empty_file_and_a_device_are_written(option):
    shutil.copy(FIRST_RELEASE / FORMS[option], "old")
    Path("empty").touch()
    for path in ("old", "empty"):
        for results, is_half in (("half.json", True), ("all.json", False)):
            assert dashboard(results, "--baseline=half.json", option, path).exit_code == 0
            assert ("a gradient check" in Path(path).read_text("utf-8")) == is_half
    assert dashboard("all.json", option, os.devnull).exit_code == 0


def test_the_ranks_of_models_replace_only_a_dashboard_s_json():
    Path("net.pdmodel").write_bytes(b"damaged")
    before = Path("all.json").read_bytes()
    assert "all.json: it exists" in dashboard("--models", "net.pdmodel", "--json=all.json").stderr
    assert Path("all.json").read_bytes() == before
    for _ in range(2):
        assert "it exists" not in dashboard("--models", "net.pdmodel", "--json=ranks.json").stderr
        assert "missing_ops" in Path("ranks.json").read_text()


def test_a_link_or_a_pipe_is_written_through_and_stays_what_it_is():
    Path("link.md").symlink_to("real.md")
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    # Of one op, since nothing reads the pipe until the command ends.
    assert dashboard("all.json", "--op=relu", "--markdown=link.md", "--json=pipe").exit_code == 0
    assert json.loads(os.read(reader, 2**16))["format"] == "minigraph-dashboard"
    os.close(reader)
    assert Path("real.md").read_text().startswith("## Migration")
    assert Path("link.md").is_symlink() and Path("pipe").is_fifo()
