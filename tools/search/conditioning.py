"""Whether a case is too ill-conditioned to show anything but rounding."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from minigraph.core.places import CPUPlace
from minigraph.core.types import HostArray
from minigraph.testing import routes
from minigraph.testing.subjects.agreement import Observation, difference, type_difference
from minigraph.testing.subjects.checks import SubjectCheck
from minigraph.testing.subjects.randomness import gradients_given
from tools.search.drafts import REFUSALS

_ULPS = 16

Arrays = dict[str, HostArray]


@np.errstate(all="ignore")
def is_rounding(check: SubjectCheck, seen: Observation) -> bool:
    """Whether a change in the last bits of what goes in moves each wrong result of ours as far."""
    if not seen.wrong or check.case.is_random:
        return False
    for run in (_from_inputs, _from_outputs, _from_weights):
        with suppress(*REFUSALS):
            up, down = run(check, 1), run(check, -1)
            if all(
                name in up and _is_between(theirs, seen.expected[name], up[name], down[name])
                for name, theirs in seen.wrong.items()
            ):
                return True
    return False


def _is_between(theirs: HostArray, ours: HostArray, up: HostArray, down: HostArray) -> bool:
    """The smaller of two opposite moves counts, so a jump excuses nothing."""
    if ours.dtype.kind != "f" or any(type_difference(x, ours) for x in (theirs, up, down)):
        return False
    move = np.fmin(np.abs(up - ours), np.abs(down - ours))
    is_within = np.abs(theirs - ours) <= move[np.isfinite(move)].max(initial=0)
    return not difference(np.where(is_within, ours, theirs), ours)


def _from_inputs(check: SubjectCheck, sign: int) -> Arrays:
    built = routes.build_legacy(check.case, check.request)
    return built.run(CPUPlace(), **_all_nudged(built.feed, sign))


def _from_outputs(check: SubjectCheck, sign: int) -> Arrays:
    """A gradient op may cancel on the rounded output, as tanh's does in 1 - y * y."""
    case, request = check.case, check.request
    if (
        not request
        or not case.definition.grad_op
        or not case.expected.keys() <= {*case.output_slots}
    ):
        return {}
    nudged = replace(case, feed=_all_nudged(case.feed, sign))
    return gradients_given(_all_nudged(case.expected, sign), nudged, request)


def _from_weights(check: SubjectCheck, sign: int) -> Arrays:
    """A gradient is linear in its weights, so all that a factor changes is how its terms round."""
    if not check.request:
        return {}
    built = routes.build_legacy(check.case, check.request)
    weights = {name: x for name, x in built.feed.items() if name not in check.case.feed}
    ours, factors = built.run(CPUPlace()), (0.3, 0.7, 0.9, 1.1, 1.3)
    runs = {
        k: built.run(
            CPUPlace(), **{name: np.asarray(x * k, x.dtype) for name, x in weights.items()}
        )
        for k in factors
    }
    noise = {
        name: np.max([abs(runs[k][name] / k - x) for k in factors], 0) for name, x in ours.items()
    }
    return {name: np.asarray(x + sign * 2 * noise[name], x.dtype) for name, x in ours.items()}


def _all_nudged(arrays: Arrays, sign: int) -> Arrays:
    return {name: _nudged(x, sign) for name, x in arrays.items()}


def _nudged(x: HostArray, sign: int) -> HostArray:
    """Equal elements move alike, so that ties remain."""
    if x.dtype.kind != "f":
        return x
    share = np.sin(1000 * np.nan_to_num(x.astype(np.float64), posinf=0, neginf=0))
    return np.asarray(x * (1 + sign * _ULPS * np.finfo(x.dtype).eps * share), x.dtype)
