"""One bug, which is planted by wrapping one function."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

from tools.mutants.sites import Call, Function, Sample, Site

FRAMEWORK = "(framework)"
"""In place of an op's name, for a mutant that belongs to none."""


class Fault(Exception):
    """The mutant's own code failed, so what the tests did says nothing about them."""


class Need(NamedTuple):
    """What some call of the op must be like, if a mutant is to matter."""

    lacking: str
    """The reason for leaving the mutant out, if none is."""
    is_met: Callable[[Sample], bool | None]
    """None if this call cannot tell."""

    def is_unmet(self, samples: Sequence[Sample]) -> bool:
        """Only on evidence: with no call that can tell, the mutant counts."""
        can_tell = False
        for answer in map(self.is_met, samples):
            if answer:
                return False
            can_tell |= answer is not None
        return can_tell


@dataclass(eq=False)
class Mutant:
    op: str
    kind: str
    name: str
    site: Site
    before: Callable[[Call], Call | None] = lambda call: call
    """The call to make instead, or None to leave this one alone."""
    during: Callable[[], AbstractContextManager[Any]] = nullcontext
    after: Callable[[Call, Any], Any] = lambda call, result: result
    """The result to give instead."""
    shows_in: Callable[[Any], bool] = lambda result: True
    """Whether `after` would change this result."""
    needs: Need | None = None
    ruled_out: str | None = None
    """Why it cannot matter, if the op's definition is enough to say."""
    removes: bool = False

    def changes(self, sample: Sample) -> bool:
        return self.shows_in(sample.result) and self.before(sample.call) is not None

    def run(self, function: Function, call: Call, faults: list[Exception]) -> Any:
        """`function` with the bug. What it raises itself is not one of the `faults`."""
        with _noting(faults):
            changed = self.before(call)
        if changed is None:
            return call.to(function)
        with self.during():
            result = changed.to(function)
        with _noting(faults):
            return self.after(changed, result) if self.shows_in(result) else result

    @contextmanager
    def planted(self) -> Iterator[None]:
        """Raises `Fault` on leaving if the mutant's code failed, even if a test swallowed that."""
        original = self.site.function
        faults: list[Exception] = []

        def wrapper(*args: Any, **kwargs: Any) -> Any:
            return self.run(original, Call(args, kwargs), faults)

        with self.site.replaced(None if self.removes else wrapper):
            yield
        if faults:
            raise Fault(repr(faults[0])) from faults[0]


@contextmanager
def _noting(faults: list[Exception]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        faults.append(error)
        raise
