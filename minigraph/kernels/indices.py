"""What kernels that take a tensor of indices share."""

from collections.abc import Callable

from minigraph.kernels.deferred_checks import any_fault, is_deferring
from minigraph.tracing import Array, Backend

Combine = Callable[[Array, Array], Array]


def require_within(xp: Backend, indices: Array, low: int, high: int) -> None:
    """CuPy would wrap an index that is out of range. `high` is the first that is too large."""
    outside = (indices < low) | (indices >= high)
    if any_fault(xp, outside):
        culprit = indices.reshape(-1)[int(xp.argmax(outside.reshape(-1)))].item()
        raise ValueError(f"the index {culprit} is out of range; it must be in [{low}, {high - 1}]")


def from_the_front(xp: Backend, indices: Array, size: int) -> Array:
    """Checked positions on an axis of that size, in int64. A negative index counts from the end."""
    wide = indices.astype("int64", copy=False)
    require_within(xp, wide, -size, size)
    return wide % size


class Groups:
    """Rows, grouped by which of `count` targets each has. A target of -1 is none.

    Atomic writes would come in any order on a GPU. Here sorting brings each target's rows
    together, and they are combined as a tree, in the same order on every device.
    """

    def __init__(self, xp: Backend, targets: Array, count: int) -> None:
        self._xp, self._order = xp, xp.argsort(targets, kind="stable")
        self._targets = xp.take(targets, self._order, axis=0)
        every = xp.arange(count, dtype=targets.dtype)
        self._first = xp.searchsorted(self._targets, every, side="left")
        self.sizes = xp.searchsorted(self._targets, every, side="right") - self._first

    def last_rows(self) -> Array:
        """The number of each group's last row, or -1 if it has none."""
        xp = self._xp
        numbers = xp.concatenate([xp.full((1,), -1, self._order.dtype), self._order])
        return xp.take(numbers, xp.where(self.sizes > 0, self._first + self.sizes, 0), axis=0)

    def combined(self, rows: Array, combine: Combine) -> Array:
        """A matrix with a row for each group, which is 0 if the group is empty."""
        xp, targets = self._xp, self._targets
        zeros = xp.zeros((1, rows.shape[1]), dtype=rows.dtype)
        runs = xp.concatenate([xp.take(rows, self._order, axis=0), zeros])

        # Needless rounds change nothing, and cost less than a wait.
        may_ask = self.sizes.size and not is_deferring(xp)
        longest = int(xp.max(self.sizes)) if may_ask else targets.size
        reach = 1  # each of `runs` covers this many rows from its own on, within its group
        while reach < longest:
            near, far = runs[: -reach - 1], runs[reach:-1]
            share_a_target = (targets[:-reach] == targets[reach:])[:, None]
            runs[: -reach - 1] = xp.where(share_a_target, combine(near, far), near)
            reach *= 2
        return xp.take(runs, xp.where(self.sizes > 0, self._first, targets.size), axis=0)


def scatter_add(xp: Backend, rows: Array, targets: Array, count: int) -> Array:
    """A matrix of `count` rows, each the sum of those `rows` whose target it is."""
    return Groups(xp, targets, count).combined(rows, xp.add)
