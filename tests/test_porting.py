"""docs/porting.md and docs/tutorial.md, executed; and the drafts that `minigraph port` writes."""

import re
import shlex
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from minigraph.cli import app

pytestmark = pytest.mark.pir


def blocks_of(page):
    text = (Path(__file__).parents[1] / "docs" / page).read_text("utf-8")
    return re.findall(r"^```(python|console)\n(.*?)^```", text, re.M | re.S)


BLOCKS = blocks_of("porting.md")


@pytest.fixture
def shell(pytester, restoring_registry):
    """Runs a command as if in a process of its own. Returns its status and its output."""
    pytester.syspathinsert()

    def run(command):
        program, *arguments = shlex.split(command)
        for name in [
            name for name in sys.modules if re.match("my_ops|(port|test)_(hard_|dropout)", name)
        ]:
            del sys.modules[name]
        if program == "python":
            result = pytester.runpython(*arguments)
            return result.ret, result.stdout.str()
        with restoring_registry():
            if program == "pytest":
                result = pytester.runpytest(*arguments)
                return result.ret, result.stdout.str()
            result = CliRunner().invoke(app, arguments, catch_exceptions=False)
            return result.exit_code, result.output

    return run


def append(block):
    path = Path(re.match(r"# ([\w/.]+)", block)[1])
    path.parent.mkdir(exist_ok=True)
    with path.open("a") as file:
        file.write(f"\n{block}")
    return path


def follow(blocks, shell):
    """Writes each file and runs each command. Returns the files, and the commands' statuses."""
    touched, statuses = set(), []
    for language, block in blocks:
        if language == "python":
            touched.add(append(block))
            continue
        for command, *shown in (step.splitlines() for step in block.split("$ ")[1:]):
            status, output = shell(command)
            statuses.append(status)
            assert [line for line in shown if line not in output] == [], output
    return touched, statuses


def test_the_guide_does_what_it_shows(shell):
    touched, statuses = follow(BLOCKS, shell)
    assert (len(touched), statuses) == (2, [0, 0, 1, 0, 0, 0])


def test_the_tutorial_does_what_it_shows(shell):
    assert follow(blocks_of("tutorial.md"), shell)[1] == [0, 0, 0, 0, 1, 1]
    assert "dropout" in Path("page.html").read_text("utf-8")


def test_the_guide_s_first_tests_pass_in_a_new_process(pytester):
    for _, block in BLOCKS[:2]:
        append(block)
    pytester.runpytest_subprocess("--place", "cpu").assert_outcomes(passed=4, skipped=8)


def test_an_unchecked_gradient_is_lacking(shell):
    append(
        """# test_half.py
import numpy as np
import minigraph as paddle
from minigraph.testing import OpTest

class TestHalf(OpTest):
    op_type = "elementwise_add"
    python_api = paddle.add

    def test(self):
        x, y = np.array([1.0, 2.0]), np.array([3.0, 5.0])
        self.inputs, self.outputs = {"X": x, "Y": y}, {"Out": x + y}
        self.check_output()
        self.check_grad(["X"], "Out")
"""
    )
    assert "  - a gradient check for Y\n" in shell("minigraph port elementwise_add")[1]
    shell("pytest --place cpu --migration-results r.json")
    assert "◐ forward verified" in shell("minigraph dashboard r.json --op elementwise_add")[1]


def fill_in(path, *bodies):
    pending = list(bodies)
    source = re.sub(
        r"raise NotImplementedError\(.*", lambda _: pending.pop(0), Path(path).read_text()
    )
    assert not pending
    Path(path).write_text(source)


DRAFT = "minigraph port hard_shrink --import my_ops.shrink --write ."
KERNEL = "my_ops.shrink.outside"


def test_a_draft_fails_until_it_is_filled_in_and_is_never_overwritten(shell):
    append(BLOCKS[0][1])
    status, output = shell(DRAFT)
    assert (status, "  - tests\n" in output) == (0, True)
    assert "6 failed" in shell("pytest --place cpu")[1]

    fill_in("test_hard_shrink_op.py", 'return {"Out": x * (abs(x) > threshold)}')
    assert "4 failed, 2 passed" in shell("pytest --place cpu")[1]
    assert "passing tests: 4 fail" in shell("minigraph port hard_shrink")[1]

    bodies = f"return {KERNEL}(x, x, threshold)", f"return {KERNEL}(x, out_grad, threshold)"
    fill_in("port_hard_shrink.py", *bodies)
    assert "6 passed" in shell("pytest --place cpu")[1]
    assert shell("minigraph port hard_shrink")[1].endswith(
        "  - forward tests of the dtype(s) float16, bfloat16\n"
        "  - gradient tests of the dtype(s) float16, bfloat16\n"
        "  - a test that does not leave threshold at the default\n"
    )

    Path("test_hard_shrink_op.py").unlink()
    status, output = shell(DRAFT)
    assert (status, "port_hard_shrink.py: it exists already" in output) == (2, True)
    assert not Path("test_hard_shrink_op.py").exists()


def test_a_half_done_port_gets_only_what_it_lacks(shell):
    append(BLOCKS[0][1])
    append(
        """# my_ops/shrink.py
@extend.pir_op("pd_op.hardshrink")
def pir(x: Tensor, *, threshold: float):
    return outside(x, x, threshold)

extend.to_pir(legacy)(lambda build, op: build(pir, op.X, op.threshold))
"""
    )
    lacks = re.findall("  - (.*)", shell(DRAFT)[1])
    assert lacks == ["PIR gradient", "rule to legacy", "gradient's rule to PIR", "tests"]
    fill_in("port_hard_shrink.py", "return None", "return {}", "return None")
    assert re.findall("  - (.*)", shell("minigraph port hard_shrink")[1])[0].startswith("passing")


def test_an_op_s_name_stays_text_in_a_draft(shell):
    name = 'odd"""\n1/0 #'
    append(BLOCKS[0][1].replace('"hard_shrink"', repr(name)))
    assert shell(DRAFT.replace("hard_shrink", shlex.quote(name)))[0] == 0
    assert "NotImplementedError: compute the outputs" in shell("pytest --place cpu")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rleu", "there is no legacy op 'rleu'; did you mean 'relu'"),
        ("relu_grad", "relu_grad is ported as part of relu"),
        ("relu --import nowhere", "cannot import nowhere"),
    ],
)
def test_a_mistake_is_named(shell, arguments, message):
    status, output = shell(f"minigraph port {arguments}")
    assert (status, message in output) == (2, True)
