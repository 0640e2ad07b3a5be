"""What became of one mutant."""

from typing import NamedTuple


class Verdict(NamedTuple):
    caught_by: str | None = None
    fault: str | None = None
    """Why there is no verdict: the mutant's own code failed, or its run hung or crashed."""
    tests_run: int = 0
