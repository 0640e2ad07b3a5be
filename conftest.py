"""What holds for all of this repository's tests."""

import pytest
from hypothesis import HealthCheck, settings

from minigraph import static

_SEEDED = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("quick", _SEEDED, max_examples=50)
settings.register_profile("thorough", _SEEDED, max_examples=5000)
settings.load_profile("quick")


@pytest.fixture
def programs_of_its_own():
    """Lets a test build without a guard."""
    with static.program_guard(static.Program(), static.Program()):
        yield
