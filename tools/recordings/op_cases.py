"""The op tests' cases, by op."""

from collections import defaultdict
from functools import cache
from unittest import mock

from minigraph.testing.op_case import OpCase
from minigraph.testing.parity import ParityCheck
from tools.mutants.suite import op_tests


@cache
def cases_by_op() -> dict[str, list[OpCase]]:
    """Of the ops that an inference model can have."""
    found = defaultdict(list)

    def note(check: ParityCheck) -> None:
        is_storable = not {"Param", "Grad"} <= check.case.inputs.keys()
        if check.request is None and is_storable and "subgraph" not in check.case.attrs:
            found[check.case.definition.name].append(check.case)

    with mock.patch.object(ParityCheck, "run", note):
        for test in op_tests():
            if test.is_op_test:
                test.failure()
    return dict(sorted(found.items()))
