"""Running programs."""

import warnings
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from minigraph.core import seeding
from minigraph.core.errors import blame, require_default, suggestion, user_location
from minigraph.core.places import Place, as_place
from minigraph.ir.common.operand import ProgramLike
from minigraph.ir.common.program import BaseProgram
from minigraph.ir.context import default_main_program, require_program
from minigraph.kernels.devices import default_place, device_for
from minigraph.runtime.execution import execute
from minigraph.runtime.scope import Scope, global_scope, require_scope
from minigraph.static.backward import find_all
from minigraph.tracing import Array

_LISTS = (list, tuple)


class Run(NamedTuple):
    """One successful call of `Executor.run`."""

    program: BaseProgram
    place: Place
    feed: Mapping[str, object]
    fetched: list[Array]
    before: dict[str, Array]
    """What it found in the scope."""
    after: dict[str, Array]
    """What it wrote there."""
    run_count: int
    again: Callable[[Mapping[str, object], Scope], list[Array]]
    """Repeats the run with another feed and scope, even if the program has since changed."""


observers: list[Callable[[Run], None]] = []
"""How the test harness learns what really ran, in whichever thread."""


class Executor:
    """Runs programs of either IR on one place: by default the GPU, if one answers."""

    def __init__(self, place: Place | str | None = None) -> None:
        self.place = default_place() if place is None else as_place(place)
        self._device = device_for(self.place)

    def run(
        self,
        program: ProgramLike | None = None,
        feed: Mapping[str, object] | None = None,
        fetch_list: object = None,
        feed_var_name: str = "feed",
        fetch_var_name: str = "fetch",
        scope: Scope | None = None,
        return_numpy: bool = True,
        use_program_cache: bool = False,
        use_prune: bool = False,
    ) -> list[Array]:
        """Compute `fetch_list`, tensors or their names, and make the program's scope updates.

        The arrays returned are the caller's own; without `return_numpy` they stay on the device.
        The two `_var_name`s and `use_program_cache` change nothing: plans are always cached.
        """
        require_default("use_prune", use_prune, False)
        try:
            program = (
                default_main_program() if program is None else require_program(program, "program")
            )
            scope = global_scope() if scope is None else require_scope(scope)
            if feed is not None and not isinstance(feed, (dict, Mapping)):
                raise TypeError(f"feed must map names to arrays, but is a {type(feed).__name__}")
            trace, plan = program.plan(
                find_all(program, _flat(fetch_list), "a fetch"), self._device
            )
            feed = feed or {}
            strays = [name for name in feed if name not in trace.feeds]
            if strays:
                _refuse_misplaced(program, strays)
        except (TypeError, ValueError) as error:
            blame(error, "Executor.run", user_location())
            raise

        seed = program.random_seed or seeding.current().value
        owner, device, watching = program.owner, self._device, observers[-1:]
        found = (scope.read(owner, trace.state), scope.run_count) if watching else ({}, 0)
        fetched = execute(trace, plan, device, feed, scope, seed, return_numpy, owner)
        for name in strays:
            hint = suggestion(name, trace.feeds)
            warnings.warn(
                f"the feed {name!r} is not an input of this program; {hint}", stacklevel=2
            )
        for observer in watching:
            (before, count), after = found, scope.read(owner, trace.updates)
            again = partial(execute, trace, plan, device, seed=seed, return_numpy=True)
            observer(Run(program, self.place, feed, fetched, before, after, count, again))
        return fetched

    def close(self) -> None:
        """Accepted for Paddle's sake; an executor holds nothing to release."""


def _flat(fetch_list: object) -> object:
    """`gradients` returns a list, which Paddle's users put straight into theirs."""
    if not isinstance(fetch_list, _LISTS):
        return fetch_list
    return [x for item in fetch_list for x in (item if isinstance(item, _LISTS) else (item,))]


def _refuse_misplaced(program: BaseProgram, strays: list[str]) -> None:
    """Paddle lets a feed hold names that the program lacks, so those only get a warning."""
    for name in strays:
        if not isinstance(name, str):
            raise TypeError(f"a feed's key is a name, but got {name!r}")
        if name in program.names:
            raise ValueError(
                f"{name!r} cannot be fed: it is computed, or kept in the scope, "
                "where scope.var(name).get_tensor().set(array) changes it"
            )
