"""What holds for all of this repository's tests."""

from contextlib import nullcontext

import pytest
from hypothesis import HealthCheck, settings

from minigraph import static

_SEEDED = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("quick", _SEEDED, max_examples=50)
settings.register_profile("thorough", _SEEDED, max_examples=5000)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def programs_of_its_own(request):
    """Lets a dual-IR test build without a guard."""
    is_dual = hasattr(request.function, "under_both_irs")
    with static.program_guard(static.Program(), static.Program()) if is_dual else nullcontext():
        yield
