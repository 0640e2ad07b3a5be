"""Where users find each API function. Its declaration says so, and no module keeps a list."""

import importlib
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Literal, ParamSpec, TypeVar, get_args

from minigraph.core.errors import suggestion
from minigraph.ir.common.methods import add_method
from minigraph.ir.common.on_demand import Table
from minigraph.ir.common.transaction import api

P = ParamSpec("P")
R = TypeVar("R")

Home = Literal[
    "paddle",
    "nn.functional",
    "tensor",
    "tensor.random",
    "vision.ops",
    "linalg",
    "geometric",
    "text",
    "static",
]

EXPORTS: dict[Home, Table[str, Callable[..., object]]] = {h: Table(h) for h in get_args(Home)}


def export(
    *homes: Home, method: bool = False, also: Sequence[str] = ()
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Decorator: an `@api` function of these modules, and perhaps a method. `also` has aliases."""
    for home in set(homes) - EXPORTS.keys():
        raise ValueError(f"no function is exported to {home!r}; {suggestion(home, EXPORTS)}")

    def publish(function: Callable[P, R]) -> Callable[P, R]:
        public = api(function)
        for name in (function.__name__, *also):
            for home in homes:
                EXPORTS[home][name] = public
            if method:
                add_method(name, public)
        return public

    return publish


def publish(home: Home, module: str) -> None:
    """Gives a module the functions that are exported to it, each when it is first asked for.

    Its `__all__` so far has its other names. Those that it has not imported are its submodules.
    """
    namespace, exported = vars(sys.modules[module]), EXPORTS[home]
    names = namespace.pop("__all__", [])

    def find(name: str) -> object:
        if name == "__all__":
            return [*names, *sorted(exported)]
        if name in names:
            return importlib.import_module(f"{module}.{name}")
        # `from package import submodule` asks here first, and need not wait for every op.
        is_package = "__path__" in namespace and name.isidentifier()
        if name.startswith("_") or (is_package and find_spec(f"{module}.{name}")):
            return None
        return exported.get(name)

    def __getattr__(name: str) -> object:
        if (found := find(name)) is None:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return namespace.setdefault(name, found)

    namespace |= {"__getattr__": __getattr__, "__dir__": lambda: {*namespace, *names, *exported}}
