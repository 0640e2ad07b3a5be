"""Whether two programs are the same: by running both on each input, and then as graphs."""

from collections.abc import Iterable, Mapping

from minigraph.kernels.devices import Device
from minigraph.verify.divergence import compare
from minigraph.verify.findings import Diff
from minigraph.verify.proof import gaps_between
from minigraph.verify.recording import Side
from minigraph.verify.tolerances import EXACT, Tolerance

Feed = Mapping[str, object]


def sameness(
    a: Side,
    b: Side,
    feeds: Iterable[Feed],
    device: Device,
    tolerance: Tolerance | None,
    with_gradients: bool = False,
    further: Iterable[Feed] = (),
) -> Diff:
    """Without a tolerance, the graphs must be the same. With one, runs may show that they agree.

    `further` feeds are run for as long as the evidence is weak.
    """
    limits = tolerance or EXACT

    def after(diff: Diff | None, feed: Feed) -> Diff:
        latest = compare(a, b, feed, device, limits, with_gradients)
        return latest if diff is None else diff.followed_by(latest)

    diff = None
    for feed in feeds:
        if (diff := after(diff, feed)).runs_differ:
            return diff
    assert diff is not None
    outputs = {o.name: o.other_name for o in diff.outputs if o.name in a.outputs and o.other_name}
    diff.gaps, diff.needs_proof = gaps_between(a, b, outputs, limits), tolerance is None
    diff.is_exact = limits == EXACT
    remaining = iter(further)
    while diff.is_weak and not diff.runs_differ and (extra := next(remaining, None)) is not None:
        diff = after(diff, extra)
    return diff
