"""A tensor's operators and math methods. `make generated` declares them in methods.pyi."""

from typing import NamedTuple

from minigraph.ir.common.on_demand import Table


class Methods:
    """Each op adds its own, with `@export(method=True)`."""


METHODS = Table[str, object]("methods")


def add_method(name: str, member: object) -> None:
    METHODS[name] = member
    setattr(Methods, name, member)


class _NotYetImported(NamedTuple):
    """A descriptor, since Python does not ask `__getattr__` for an operator."""

    name: str

    def __get__(self, tensor: Methods | None, cls: type[Methods]) -> object:
        if self.name not in METHODS:
            raise AttributeError(self.name)
        return getattr(cls if tensor is None else tensor, self.name)


for _name in map(str, METHODS.index):
    setattr(Methods, _name, _NotYetImported(_name))
