"""What holds for all of this repository's tests."""

import pytest
from hypothesis import HealthCheck, settings

from minigraph.ir import pir

_SEEDED = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("quick", _SEEDED, max_examples=50)
settings.register_profile("thorough", _SEEDED, max_examples=5000)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def unmarked_tests_build_no_pir(request, monkeypatch):
    """In the op and API suites, `-m pir` must select every test that runs PIR."""
    item = request.node
    has_pir_twin = hasattr(item.function, "under_both_irs")
    is_in_suite = item.nodeid.startswith(("legacy_tests", "pir_tests"))
    if is_in_suite and not has_pir_twin and not item.get_closest_marker("pir"):
        monkeypatch.setattr(pir.Block, "append", lambda *_: pytest.fail("mark this test `pir`"))
