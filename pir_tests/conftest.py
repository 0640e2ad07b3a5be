import pytest


@pytest.fixture(autouse=True)
def dual_tests_have_programs(request):
    if hasattr(request.function, "under_both_irs"):
        request.getfixturevalue("programs_of_its_own")
