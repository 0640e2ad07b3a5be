"""Where an op comes from: the user's line, the phase of training, and its random stream."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from minigraph.core.errors import Location, user_location
from minigraph.ir.common.transaction import update

Role = Literal["forward", "backward", "optimize"]


class Annotations(NamedTuple):
    """What a quantiser noted on a saved op. It changes no result, but integer engines need it."""

    op: str
    items: tuple[tuple[str, float | str | tuple[float, ...]], ...]


class Origin(NamedTuple):
    """What an op keeps through cloning and translation."""

    location: Location
    role: Role
    stream: int | None = None
    """A random op's number among those of its program."""
    annotations: Annotations | None = None

    def backward(self) -> "Origin":
        return Origin(self.location, "backward", self.stream)


class Origins:
    """Gives each new op of one program its origin."""

    def __init__(self, stream_count: int = 0) -> None:
        self.role: Role = "forward"
        self.stream_count = stream_count

    def for_op(self, is_random: bool, inherited: Origin | None) -> Origin:
        """`inherited` is the origin of the op that this one is copied or derived from."""
        origin = inherited or Origin(user_location(), self.role)
        if not is_random:
            return origin if origin.stream is None else origin._replace(stream=None)
        stream = self.stream_count if origin.stream is None else origin.stream
        update(self, "stream_count", max(self.stream_count, stream + 1))
        return origin._replace(stream=stream)

    @contextmanager
    def in_role(self, role: Role) -> Iterator[None]:
        outer, self.role = self.role, role
        try:
            yield
        finally:
            self.role = outer
