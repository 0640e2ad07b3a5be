"""Whether a case is too ill-conditioned to show anything but rounding."""

import numpy as np

from minigraph.core.places import CPUPlace
from minigraph.core.types import HostArray
from minigraph.testing import routes
from minigraph.testing.subjects.agreement import Observation, difference, type_difference
from minigraph.testing.subjects.checks import SubjectCheck
from tools.search.drafts import REFUSALS

_ULPS = 16


@np.errstate(all="ignore")
def is_rounding(check: SubjectCheck, seen: Observation) -> bool:
    """Whether a change in the inputs' last bits moves each wrong result of ours as far.

    The smaller of the moves in two opposite directions counts, so a jump excuses nothing.
    """
    if not seen.wrong or check.case.is_random:
        return False
    built = routes.build_legacy(check.case, check.request)
    try:
        up, down = (
            built.run(CPUPlace(), **{name: _nudged(x, sign) for name, x in built.feed.items()})
            for sign in (1, -1)
        )
    except REFUSALS:
        return False

    def is_unsteady(name: str, theirs: HostArray) -> bool:
        ours = seen.expected[name]
        if ours.dtype.kind != "f" or any(
            type_difference(x, ours) for x in (theirs, up[name], down[name])
        ):
            return False
        move = np.fmin(np.abs(up[name] - ours), np.abs(down[name] - ours))
        is_within = np.abs(theirs - ours) <= move[np.isfinite(move)].max(initial=0)
        return not difference(np.where(is_within, ours, theirs), ours)

    return all(is_unsteady(name, theirs) for name, theirs in seen.wrong.items())


def _nudged(x: HostArray, sign: int) -> HostArray:
    """Equal elements move alike, so that ties remain."""
    if x.dtype.kind != "f":
        return x
    share = np.sin(1000 * np.nan_to_num(x.astype(np.float64), posinf=0, neginf=0))
    return np.asarray(x * (1 + sign * _ULPS * np.finfo(x.dtype).eps * share), x.dtype)
