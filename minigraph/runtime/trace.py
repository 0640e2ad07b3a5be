"""A whole program as kernel calls, with nothing left of the IR that it came from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

from minigraph.core.errors import InIteration, Location
from minigraph.kernels.philox import RUN_COUNT
from minigraph.tracing import Call, Symbol, tensors_in


class Application(NamedTuple):
    """One op of the program, with the tensors that it got and gave."""

    op: Any
    args: dict[str, Any]
    results: tuple[Any, ...]


@dataclass(eq=False)
class Trace:
    feeds: dict[str, Symbol] = field(default_factory=dict)
    state: dict[str, Symbol] = field(default_factory=dict)
    """What is read from the scope, by name."""
    updates: dict[str, Symbol] = field(default_factory=dict)
    """What is written to the scope, by name."""
    values: dict[Any, Any] = field(default_factory=dict)
    """What fetching each of the program's variables or values gives."""
    calls: list[Call] = field(default_factory=list)
    applications: list[Application] = field(default_factory=list)
    run_count: Symbol = RUN_COUNT
    iterations: tuple[int, ...] = ()
    """The current iteration of each loop that is being unrolled, outermost first."""

    def apply(self, op: Any, args: dict[str, Any], **supplied: object) -> tuple[Any, ...]:
        """The results of an op of either IR, given its arguments as tensors."""
        location, stream = op.origin.location, op.origin.stream
        results: tuple[Any, ...] = op.definition.apply(args, stream, self.run_count, **supplied)
        if self.iterations:
            location = InIteration.of(location, self.iterations)
        self.record(op.definition.name, location, results)
        self.applications.append(Application(op, args, results))
        return results

    def record(self, op: str, location: Location, results: Iterable[object]) -> None:
        """Adopt the calls that made an op's `results`, so that their errors can name it."""
        pending, origin = list(results), (op, location)
        while pending:
            item = pending.pop()
            if type(item) is not Symbol:
                pending += tensors_in(item)
            elif (call := item.call) is not None and call.origin is None:
                call.origin = origin
                self.calls.append(call)
                pending += [tensor for tensor, _ in call.inputs]

    @cached_property
    def draws(self) -> bool:
        """Whether a run uses up random numbers. It does not depend on what is fetched."""
        return any(tensor is RUN_COUNT for call in self.calls for tensor, _ in call.inputs)


def calls_behind(
    roots: Iterable[Symbol], is_given: Callable[[Symbol], bool] = lambda tensor: False
) -> list[Call]:
    """The calls that `roots` need, producers first. A constant passed as a number needs none."""
    needed: set[Call] = set()
    pending = list(roots)
    while pending:
        tensor = pending.pop()
        if tensor.call is not None and tensor.call not in needed and not is_given(tensor):
            needed.add(tensor.call)
            pending.extend(tensor.call.needs())
    return sorted(needed, key=attrgetter("order"))
