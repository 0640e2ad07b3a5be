"""Where users find each API function. Its declaration says so, and no module keeps a list."""

from collections.abc import Callable, Sequence
from typing import Literal, ParamSpec, TypeVar, get_args

from minigraph.core.errors import suggestion
from minigraph.ir.common.methods import Methods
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
]

EXPORTS: dict[Home, dict[str, Callable[..., object]]] = {home: {} for home in get_args(Home)}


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
                setattr(Methods, name, public)
        return public

    return publish
