"""The op tests' cases, each as a model that can be saved."""

from collections import defaultdict
from functools import cache
from unittest import mock

from minigraph.core.types import HostArray
from minigraph.formats.model import Model, Output
from minigraph.kernels.devices import HOST
from minigraph.models import running
from minigraph.testing.op_case import OpCase
from minigraph.testing.parity import ParityCheck
from minigraph.testing.routes import build_legacy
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


def as_model(case: OpCase) -> tuple[Model, dict[str, HostArray]]:
    """The op with its first output slot, and what that holds."""
    built = build_legacy(case)
    built.program.random_seed = 0  # files have no place for one
    names = case.output_names(next(iter(case.output_slots)))
    outputs = [
        Output(built.fetches[n].name, built.fetches[n], built.fetches[n].type) for n in names
    ]
    model = Model(built.program, [built.program.find(name) for name in case.feed], outputs)
    return model, running.run(model, case.feed, HOST)
