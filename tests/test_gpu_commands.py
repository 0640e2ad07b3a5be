"""`make gpu-check` and `make gpu-bench`, rehearsed in a copy of the checkout."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
RELU = "legacy_tests/nn/test_leaky_relu_op.py"
REHEARSAL = "gpu-check", "PLACE=standin", f"PYTHON={sys.executable}"


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    for name in ("Makefile", "pyproject.toml", "conftest.py", "minigraph", "legacy_tests"):
        (tmp_path / name).symlink_to(ROOT / name)
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("MAKE", "PYTEST_", "COVERAGE_")) or name in ("PYTHON", "PYTHONPATH"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PYTEST_XDIST_AUTO_NUM_WORKERS", "1")


def run(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return done.returncode, done.stdout


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def install_a_plugin_that_warns(name):
    """As pytest-benchmark does under xdist. The checkout is on the path, and so this is found."""
    write("noisy-1.dist-info/METADATA", "Name: noisy\nVersion: 1\n")
    write("noisy-1.dist-info/entry_points.txt", f"[pytest11]\n{name} = noisy\n")
    write("noisy.py", "import warnings\ndef pytest_configure(): warnings.warn('xdist is active')")


def test_a_rehearsal_ignores_other_plugins_and_leaves_no_result_for_a_gpu():
    install_a_plugin_that_warns("noisy")
    status, output = run("make", *REHEARSAL, "PASS=tuned", f"TESTS={RELU}")
    assert status == 0, output
    [written] = Path("results").iterdir()
    assert written.name == "standin-tuned.json"
    assert {result["place"] for result in json.loads(written.read_text())["results"]} == {"standin"}


def test_plain_pytest_starts_beside_pytest_benchmark():
    install_a_plugin_that_warns("benchmark")
    status, output = run(sys.executable, "-m", "pytest", "--collect-only", RELU)
    assert status == 0, output


def test_a_failure_is_printed_before_the_run_ends_and_the_next_pass_still_runs():
    write(
        "test_mine.py",
        """
import os, signal, time

def test_fails():
    assert os.environ["MINIGRAPH_GPU_TUNED"] == "1", "the plain kernel is wrong"

def test_the_run_is_cut_short():
    if os.environ["MINIGRAPH_GPU_TUNED"] == "0":
        while not os.path.exists("seen"):
            time.sleep(0.01)
        os.kill(os.getppid(), signal.SIGKILL)
""",
    )
    command = ["make", *REHEARSAL, "TESTS=test_mine.py --timeout 60"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as make:
        assert any("AssertionError: the plain kernel is wrong" in line for line in make.stdout)
        Path("seen").touch()
        assert "2 passed" in make.stdout.read()
    assert make.returncode != 0
    assert os.listdir("results") == ["standin-tuned.json"]


@pytest.mark.parametrize("target", ["gpu-check", "gpu-bench"])
def test_the_python_that_is_named_wins_over_the_checkouts(target, monkeypatch):
    def python(*settings):
        return run("make", "--dry-run", target, *settings)[1].split("offline.sh ")[1].split()[0]

    assert python() == "python3"
    write(".venv/bin/python", "")
    assert (python(), python("PYTHON=python3")) == (".venv/bin/python", "python3")
    monkeypatch.setenv("PYTHON", "mine")
    assert python() == "mine"


@pytest.mark.parametrize("setting", ["PLACE=cpu", "PASS=fast", "PASS="])
def test_a_wrong_setting_is_refused(setting):
    status, output = run("make", "gpu-check", setting)
    assert status != 0 and f"{setting.partition('=')[0]} must be one of" in output


def test_a_python_gets_from_the_wheels_only_what_it_lacks():
    venv.create("bare")
    script = "-c", "import msgspec, parameterized; print(msgspec.__file__, parameterized.__file__)"
    status, output = run("tools/offline.sh", "bare/bin/python", *script)
    assert status != 0 and "lacks msgspec. Run 'make wheels'" in output

    for package in ("msgspec", "parameterized"):
        write(f".wheels/{package}/{package}/__init__.py", "")
    for python, taken in (("bare/bin/python", 2), (sys.executable, 0)):
        status, output = run("tools/offline.sh", python, *script)
        assert (status, output.count(".wheels")) == (0, taken)
