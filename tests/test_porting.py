"""docs/porting.md and docs/tutorial.md, executed; and the drafts that `minigraph port` writes."""

import re
import runpy
import shlex
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from typer.testing import CliRunner

import minigraph as paddle
from minigraph import extend
from minigraph.cli import app
from minigraph.ir import pir
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from minigraph.kernels.manipulation import rearranging
from minigraph.migration import catalogue, drafts
from minigraph.migration.catalogue import paddle_ops
from minigraph.migration.catalogue.conformance import deviations
from minigraph.static.isolation import isolated

pytestmark = [pytest.mark.pir, pytest.mark.filterwarnings("ignore:this takes the place")]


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
            name
            for name in sys.modules
            if re.match("my_ops|(port|test)_(hard_|dropout|kthvalue|tile|trace)", name)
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
    with path.open("w" if "filled in" in block.partition("\n")[0] else "a") as file:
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
    assert (len(touched), statuses) == (5, [0, 0, 1, 0, 0, 0, 0, 0, 1])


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


def test_a_draft_in_a_package_is_imported_through_it(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/__init__.py").touch()
    files = drafts.for_a_new_op(catalogue.find("kthvalue"), tmp_path / "mine")
    assert "import mine.port_kthvalue\n" in files["test_kthvalue_op.py"]


def test_a_draft_fails_until_it_is_filled_in_and_is_never_overwritten(shell):
    append(BLOCKS[0][1])
    status, output = shell(DRAFT)
    assert (status, "  - tests\n" in output) == (0, True)
    assert "NotImplementedError: compute the outputs" in shell("pytest --place cpu")[1]

    fill_in("test_hard_shrink_op.py", "return X * (abs(X) > threshold)")
    assert "passing tests: " in shell("minigraph port hard_shrink")[1]

    bodies = f"return {KERNEL}(x, x, threshold)", f"return {KERNEL}(x, out_grad, threshold)"
    fill_in("port_hard_shrink.py", *bodies)
    assert "6 passed" in shell("pytest --place cpu")[1]
    assert '"pd_op.hardshrink"' in Path("port_hard_shrink.py").read_text()
    assert shell("minigraph port hard_shrink")[1].endswith(
        "  - forward tests of the dtype(s) float16, bfloat16\n"
        "  - gradient tests of the dtype(s) float16, bfloat16\n"
        "  - a test that does not leave threshold at the default\n"
        "No subject was asked. --subject PYTHON shows whether it agrees with a Paddle subject.\n"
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
        ("kthvalu", "did you mean 'kthvalue'"),
        ("pd_op.topk", "pd_op.topk is ported as part of top_k_v2"),
        ("c_broadcast --write .", "the catalogue has no signature for c_broadcast"),
        ("relu --import nowhere", "cannot import nowhere"),
    ],
)
def test_a_mistake_is_named(shell, arguments, message):
    status, output = shell(f"minigraph port {arguments}")
    assert (status, message in output) == (2, True)


def block(name):
    return next(text for _, text in BLOCKS if text.startswith(f"# {name}"))


def test_an_op_that_we_lack_is_lacking(shell):
    status, output = shell("minigraph port trace")
    assert (status, "  - a definition, which --write DIR drafts\n" in output) == (1, True)


def test_a_deviation_from_paddle_s_op_is_named(shell):
    append(block("my_ops/trace.py").replace("*, offset: int = 0", "*, offset: float = 0"))
    output = shell("minigraph port trace --import my_ops.trace")[1]
    assert re.findall("warning: (.*)", output) == [
        f"{name} deviates from Paddle's op in offset: type: it is float32, and Paddle's int32"
        for name in ("trace", "pd_op.trace")
    ]


def test_every_op_in_scope_has_a_draft_that_imports_and_conforms(restoring_registry, monkeypatch):
    deviating = set()
    for op in paddle_ops().values():
        if op.out_of_scope or op.name in LegacyOp.registry or op.name in PirOp.registry:
            continue
        with restoring_registry():
            sources = drafts.for_a_new_op(op)
            for file, source in sources.items():
                module = ModuleType(file.removesuffix(".py"))
                monkeypatch.setitem(sys.modules, module.__name__, module)
                exec(source, vars(module))
            defined = [(LegacyOp.registry | PirOp.registry).get(n) for n in (op.name, *op.pir)]
            assert any(defined), op.name
            if any(deviations(each) for each in defined if each and not each.is_built_in):
                assert "which no annotation describes" in "".join(sources.values()), op.name
                deviating.add(op.name)
    assert len(deviating) <= 9, deviating


@pytest.fixture
def model_with_trace(pytester, restoring_registry):
    append(block("my_ops/trace.py"))
    with restoring_registry(), isolated(pir.Program):
        x = paddle.static.data("x", [2, 3])
        out = extend.emit(runpy.run_path("my_ops/trace.py")["trace_op"], x, offset=1)
        paddle.static.save_inference_model("in", [x], [out], paddle.static.Executor())


@pytest.mark.parametrize(
    "command", ["convert in.json -o out.pdmodel", "optimize in.json -o out.json"]
)
def test_a_command_sees_the_ops_that_it_imports(shell, model_with_trace, command):
    status, output = shell(f"minigraph {command}")
    assert (status, "pd_op.trace" in output) == (2, True)
    assert shell(f"minigraph {command} --import my_ops.trace")[0] == 0


def test_every_command_can_import(shell):
    for command in app.registered_commands:
        assert "--import MODULE" in shell(f"minigraph {command.callback.__name__} --help")[1]


def install(module):
    Path("my_ops-1.dist-info").mkdir()
    Path("my_ops-1.dist-info/METADATA").write_text("Name: my_ops\nVersion: 1\n")
    Path("my_ops-1.dist-info/entry_points.txt").write_text(f"[minigraph.ops]\nsums = {module}\n")


def test_commands_and_tests_see_an_entry_point(shell, pytester, model_with_trace):
    install("my_ops.trace")
    assert shell("minigraph convert in.json -o out.pdmodel")[0] == 0
    pytester.makepyfile(
        """
        from minigraph.testing import Case, op_cases

        TestIt = op_cases("trace", None, Case(Input=[[1, 2]]).on("float32").gives(1).gradients_of())
        """
    )
    assert pytester.runpytest_subprocess("--place", "cpu").ret == 0


def test_a_broken_entry_point_is_named(shell):
    install("nowhere")
    status, output = shell("minigraph port relu")
    assert (status, "cannot import nowhere, which the entry point 'sums'" in output) == (2, True)


def test_an_outside_op_takes_the_place_of_ours(pytester, scratch_registry):
    with pytest.warns(extend.ReplacedOpWarning, match="minigraph's own .* op '(pd_op.)?tile'"):

        @extend.op("tile", repeat_times="RepeatTimes|repeat_times_tensor[]|repeat_times")
        def theirs(x: extend.Tensor, repeat_times: extend.IntArray = ()):
            return rearranging.tile(x, (3,))

    executor, feed = paddle.static.Executor(), {"x": np.array([1, 2], "float32")}
    with isolated(pir.Program):
        x = paddle.static.data("x", [2])
        outs = [paddle.tile(x, [2]), extend.emit(theirs, x, [2])]
        assert [len(out) for out in executor.run(feed=feed, fetch_list=outs)] == [4, 6]
        paddle.static.save_inference_model("model", [x], outs[1:], executor)
        program, _, fetches = paddle.static.load_inference_model("model", executor)
        assert len(executor.run(program, feed=feed, fetch_list=fetches)[0]) == 6
