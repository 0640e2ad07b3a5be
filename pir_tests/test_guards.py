"""Which IR and which programs are active: nested, after errors, and in threads."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
import pytest

import minigraph as paddle
from minigraph import static
from minigraph.framework import in_pir_mode
from minigraph.pir_utils import IrGuard, OldIrGuard
from minigraph.static import Program


def test_guards_nest_and_a_name_imported_before_obeys_them():
    guard = OldIrGuard()
    with guard:
        with IrGuard():
            with guard:
                assert Program().ir == "legacy"
            assert Program().ir == "PIR"
        assert not in_pir_mode()
    assert in_pir_mode()


def test_guards_survive_an_exception():
    outer = static.default_main_program()
    with pytest.raises(KeyError), OldIrGuard(), static.program_guard(Program(), Program()):
        raise KeyError
    assert in_pir_mode() and static.default_main_program() is outer


def test_a_program_brings_its_ir_into_its_guard():
    with OldIrGuard():
        legacy = Program()
    with static.program_guard(legacy):
        assert isinstance(static.data("x", [1]), static.Variable)
        with IrGuard():
            assert static.default_main_program().ir == "PIR"
        assert static.default_main_program() is legacy


@pytest.mark.parametrize(("flag", "ir"), [("0", "legacy"), ("False", "legacy"), ("1", "PIR")])
def test_paddle_s_flag_chooses_the_default_ir(flag, ir):
    script = "import minigraph; print(minigraph.static.Program().ir)"
    environment = os.environ | {"FLAGS_enable_pir_api": flag}
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).strip()
        == ir
    )


@pytest.mark.parametrize("guarded", [True, False])
def test_threads_that_build_in_lockstep_do_not_mix(guarded):
    jobs = [(IrGuard, 1), (OldIrGuard, 2), (IrGuard, 3), (OldIrGuard, 4)]
    lockstep = threading.Barrier(len(jobs), timeout=60)

    def build_and_run(guard, step):
        with guard(), static.program_guard(Program(), Program()) if guarded else nullcontext():
            out = static.data("x", [1])
            weight = static.create_parameter([1], "float32", is_bias=True)
            for _ in range(20):
                lockstep.wait()
                out = out + step
            executor = static.Executor(paddle.CPUPlace())
            with static.scope_guard(static.Scope()):
                executor.run(static.default_startup_program())
                [result] = executor.run(
                    feed={"x": np.zeros(1, "float32")}, fetch_list=[out + weight]
                )
            return result.item(), str(out.program).count("scale("), weight.name

    with ThreadPoolExecutor(len(jobs)) as pool:
        sums, op_counts, names = zip(
            *pool.map(build_and_run, *zip(*jobs, strict=True)), strict=True
        )
    assert (sums, op_counts, len(set(names))) == ((20, 40, 60, 80), (20,) * 4, 4)
