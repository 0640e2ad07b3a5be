"""What holds for all of this repository's tests."""

import pytest
from hypothesis import HealthCheck, settings

from minigraph import static
from minigraph.ir import pir

_SEEDED = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("quick", _SEEDED, max_examples=50)
settings.register_profile("thorough", _SEEDED, max_examples=5000)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def programs_of_its_own(request):
    """Lets a dual-IR test build without a guard; and holds `-m pir` to every test that runs PIR."""
    item, before = request.node, pir.Block.ever_appended
    if hasattr(item.function, "under_both_irs"):
        with static.program_guard(static.Program(), static.Program()):
            yield
        return
    yield
    if item.nodeid.startswith(("legacy_tests", "pir_tests")) and not item.get_closest_marker("pir"):
        assert pir.Block.ever_appended == before, "this test runs PIR, so mark it `pir`"
