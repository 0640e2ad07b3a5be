from contextlib import contextmanager, nullcontext, suppress

import pytest

from minigraph.ir import pir
from minigraph.ir.common.on_demand import load_every_op
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from minigraph.ir.rules import RULES
from minigraph.passes.registry import PASSES
from minigraph.static.isolation import isolated

# Pytester forgets the modules that a run imported, and these cannot be imported twice.
load_every_op()
with suppress(ModuleNotFoundError):  # `make gpu-check` does without them
    import onnx  # noqa: F401
    import onnxruntime  # noqa: F401


@pytest.fixture(autouse=True, scope="session")
def subprocesses_are_not_traced():
    """It would double their time, for next to no coverage."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)
        yield


@pytest.fixture
def restoring_registry():
    """A context after which the ops, rules and passes are as they were."""

    @contextmanager
    def restoring():
        registries = (LegacyOp.registry, PirOp.registry, RULES, PASSES)
        tables = [(table, dict(table)) for table in registries]
        try:
            yield
        finally:
            for table, entries in tables:
                table.clear()
                table.update(entries)

    return restoring


@pytest.fixture
def scratch_registry(restoring_registry):
    with restoring_registry():
        yield


@pytest.fixture
def clean_slate(request):
    """Fresh programs and scope under PIR, unless the plugin has chosen an IR."""
    is_dual = hasattr(request.function, "under_both_irs")
    with nullcontext() if is_dual else isolated(pir.Program):
        yield


@pytest.fixture
def project(pytester, scratch_registry):
    """A user's project, with no configuration of its own."""

    def run(source, *options):
        if source is not None:
            pytester.makepyfile(test_mine=PREAMBLE + source)
        with isolated(pir.Program):
            return pytester.runpytest("-p", "no:cacheprovider", "-v", *options)

    run.preamble = PREAMBLE
    return run


PREAMBLE = """
import contextlib, unittest
import numpy as np
import pytest
import minigraph as paddle
from minigraph import static
from minigraph.pir_utils import IrGuard, OldIrGuard, test_with_pir_api
from minigraph.testing import OpTest, get_places, known_gap, skip_check_grad_ci

@contextlib.contextmanager
def fresh():
    with static.program_guard(static.Program(), static.Program()):
        yield

class Maximum:
    op_type = "elementwise_max"
    python_api = paddle.maximum

    def setUp(self):
        x, y = np.random.rand(2, 3, 3)
        self.inputs, self.outputs = {"X": x, "Y": y}, {"Out": np.maximum(x, y)}

    def test_output(self):
        self.check_output()

    def test_gradient(self):
        self.check_grad(["X", "Y"], "Out")

"""


@pytest.fixture(autouse=True)
def dual_tests_have_programs(request):
    if hasattr(request.function, "under_both_irs"):
        request.getfixturevalue("programs_of_its_own")
