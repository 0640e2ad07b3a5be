"""Running the tests against one mutant from the registry."""

import traceback
import warnings
from pathlib import Path

from tools.mutants.mutant import Fault
from tools.mutants.survey import Target
from tools.mutants.verdict import Verdict


def hunt(target: Target) -> Verdict:
    for count, test in enumerate(target.tests, 1):
        try:
            # A bug may make NumPy warn, as when a complex operand takes a real one's place.
            with target.mutant.planted(), warnings.catch_warnings(action="ignore"):
                error = test.failure()
        except Fault as fault:
            return Verdict(fault=f"its own code failed in {test.name}: {fault}")
        if error and _was_raised_here(error):  # a call that does not fit the function, say
            return Verdict(fault=f"its own code failed in {test.name}: {error!r}")
        if error:
            return Verdict(test.name, tests_run=count)
    return Verdict(tests_run=len(target.tests))


def _was_raised_here(error: BaseException) -> bool:
    *_, (frame, _line) = traceback.walk_tb(error.__traceback__)
    return Path(frame.f_code.co_filename).parent == Path(__file__).parent
