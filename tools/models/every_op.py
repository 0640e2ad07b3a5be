"""Saves the op tests' cases for each release of Paddle, and runs them there.

Paddle refuses some cases and is wrong about others, so this fails only where a release runs
none of an op's. --all lists every case that does not agree.
"""

import argparse
import os
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from minigraph.core import dtypes
from minigraph.formats.listing import PIR_RELEASES
from minigraph.formats.saving import encode
from minigraph.kernels.devices import HOST
from minigraph.models import running
from minigraph.peers import Returned
from minigraph.testing.op_case import OpCase
from minigraph.testing.tables.variations import as_model
from minigraph.verify.tolerances import SAVED_MODEL_LIMIT
from tools.models.jobs import Outputs, in_executor
from tools.models.op_cases import cases_by_op
from tools.models.peers import LEGACY_PEER, TARGETS, model_peer, relative_error

VERSIONS = {LEGACY_PEER: 0, **dict(zip(TARGETS.values(), PIR_RELEASES, strict=True))}
_USUAL = (dtypes.float32, dtypes.float64, dtypes.int32, dtypes.int64, dtypes.bool_)


def verdicts(release: str, cases: list[OpCase]) -> list[tuple[OpCase, str | None]]:
    """Each case that can be saved, with what is wrong with it in `release`."""
    version, found = VERSIONS[release], []
    with tempfile.TemporaryDirectory() as scratch, model_peer(release, timeout=5) as peer:
        for number, case in enumerate(cases):
            model = as_model(case)
            expected = running.run(model, case.feed, HOST)
            graph = Path(scratch, f"{number}.{'json' if version else 'pdmodel'}")
            try:
                encode(model, graph, version).write()
            except NotImplementedError:
                continue
            outcome = peer.run(in_executor, graph, dict(case.feed))
            if isinstance(outcome, Returned):
                found.append((case, _fault(case, outcome.value, list(expected.values()))))
            else:
                found.append((case, " ".join(str(outcome).split())[-400:]))
    return found


def _fault(case: OpCase, outcome: Outputs, expected: Outputs) -> str | None:
    if case.definition.signature.is_random:  # a seed gives other numbers there
        outcome, expected = ([np.zeros_like(x) for x in side] for side in (outcome, expected))
    error = relative_error(outcome, expected)
    types = ", ".join(f"{x.dtype}{list(x.shape)}" for x in outcome)
    return None if error <= SAVED_MODEL_LIMIT else f"its {types} is off by {error:.1e}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.models.every_op", description=__doc__)
    parser.add_argument("glob", nargs="?", default="*", help="of legacy ops")
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--peer", action="append", choices=list(VERSIONS))
    options = parser.parse_args()
    by_op = {op: cases for op, cases in cases_by_op().items() if fnmatchcase(op, options.glob)}
    by_op.pop("fused_conv2d_add_act", None)  # Paddle has only a GPU kernel for it
    cases = [
        case
        for each in by_op.values()
        for case in each
        if case.dtype in _USUAL and all(x.size for x in case.feed.values())
    ]
    peers, failures = options.peer or list(VERSIONS), 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for peer, found in zip(peers, pool.map(lambda p: verdicts(p, cases), peers), strict=True):
            faults = defaultdict(list)
            for case, fault in found:
                faults[case.definition.name].append(fault)
                if fault and options.all:
                    inputs = ", ".join(
                        f"{n} {x.dtype}{list(x.shape)}" for n, x in case.feed.items()
                    )
                    print(f"{peer}: {case.definition.name}({inputs}) {case.attrs}: {fault}")
            print(f"Paddle {peer} agrees on {sum(not f for _, f in found)} of {len(found)} cases")
            for op in (op for op in by_op if None not in faults[op]):
                failures += 1
                print(f"FAILED: no case of {op} agrees in {peer}: {faults[op][:1]}")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
