"""Where an op comes from: the user's line, the phase of training, and its random stream."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from minigraph.core.errors import Location, user_location
from minigraph.ir.common.transaction import update

Role = Literal["forward", "backward", "optimize"]


class Origin(NamedTuple):
    """What an op keeps through cloning and translation."""

    location: Location
    role: Role
    stream: int | None = None
    """A random op's number among those of its program."""

    def backward(self) -> "Origin":
        return Origin(self.location, "backward", self.stream)


class Origins:
    """Gives each new op of one program its origin."""

    def __init__(self, stream_count: int = 0) -> None:
        self.role: Role = "forward"
        self.stream_count = stream_count

    def for_op(self, is_random: bool, inherited: Origin | None) -> Origin:
        """`inherited` is the origin of the op that this one is copied or derived from."""
        location, role, stream = inherited or (user_location(), self.role, None)
        if not is_random:
            return inherited if inherited and stream is None else Origin(location, role)
        if stream is None:
            stream = self.stream_count
        update(self, "stream_count", max(self.stream_count, stream + 1))
        return Origin(location, role, stream)

    @contextmanager
    def in_role(self, role: Role) -> Iterator[None]:
        outer, self.role = self.role, role
        try:
            yield
        finally:
            self.role = outer
