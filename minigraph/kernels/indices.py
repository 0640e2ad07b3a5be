"""What kernels that take a tensor of indices share."""

from minigraph.kernels.deferred_checks import any_fault, is_deferring
from minigraph.tracing import Array, Backend


def require_within(xp: Backend, indices: Array, low: int, high: int) -> None:
    """CuPy would wrap an index that is out of range. `high` is the first that is too large."""
    outside = (indices < low) | (indices >= high)
    if any_fault(xp, outside):
        culprit = indices.reshape(-1)[int(xp.argmax(outside.reshape(-1)))].item()
        raise ValueError(f"the index {culprit} is out of range; it must be in [{low}, {high - 1}]")


def scatter_add(xp: Backend, rows: Array, targets: Array, count: int) -> Array:
    """A matrix of `count` rows, each the sum of those `rows` whose target it is.

    Atomic adds would come in any order on a GPU. Here sorting brings each target's rows
    together, and they are added as a tree, in the same order on every device.
    """
    order = xp.argsort(targets, kind="stable")
    targets, every = xp.take(targets, order, axis=0), xp.arange(count, dtype=targets.dtype)
    first, stop = (xp.searchsorted(targets, every, side=side) for side in ("left", "right"))
    zeros = xp.zeros((1, rows.shape[1]), dtype=rows.dtype)
    sums = xp.concatenate([xp.take(rows, order, axis=0), zeros])

    # Needless rounds change nothing, and cost less than a wait.
    longest = int(xp.max(stop - first)) if count and not is_deferring(xp) else targets.size
    reach = 1  # each of `sums` covers this many rows from its own on, as far as they share a target
    while reach < longest:
        near, far = sums[: -reach - 1], sums[reach:-1]
        share_a_target = (targets[:-reach] == targets[reach:])[:, None]
        sums[: -reach - 1] = xp.where(share_a_target, near + far, near)
        reach *= 2
    return xp.take(sums, xp.where(first < stop, first, targets.size), axis=0)
