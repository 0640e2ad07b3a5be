"""The names by which users call the functions that build each PIR op."""

import inspect
import sys
from collections import defaultdict
from collections.abc import Iterator
from types import FunctionType, ModuleType

from minigraph.ir.common.definition import Definition
from minigraph.ir.common.transaction import is_api
from minigraph.ir.pir import PirOp
from minigraph.migration.references import references


def api_names() -> dict[Definition, list[str]]:
    names = defaultdict[Definition, list[str]](list)
    # The package is loaded before any of its modules runs, and only its names are read here.
    for name, function in {**dict(_public(sys.modules["minigraph"])), **dict(_added())}.items():
        for op in _built_by(inspect.unwrap(function)):
            names[op].append(name)
    return dict(names)


def _public(module: ModuleType) -> Iterator[tuple[str, FunctionType]]:
    for name in getattr(module, "__all__", ()):
        member = getattr(module, name)
        if isinstance(member, FunctionType) and is_api(member):
            yield f"paddle{module.__name__.removeprefix('minigraph')}.{name}", member
        elif isinstance(member, ModuleType) and member.__name__ == f"{module.__name__}.{name}":
            yield from _public(member)


def _added() -> Iterator[tuple[str, FunctionType]]:
    """The API functions that stand beside the ops of other packages."""
    for module in {op.lower.__module__ for op in PirOp.registry.values()}:
        if module.partition(".")[0] != "minigraph" and module in sys.modules:
            for name, member in vars(sys.modules[module]).items():
                if type(member) is FunctionType and is_api(member) and member.__module__ == module:
                    yield f"{module}.{name}", member


def _built_by(function: FunctionType) -> list[PirOp]:
    """Within its own module, or promoting an operand would make `add` a name of `cast`."""
    mentioned = references([function], lambda other: other.__module__ == function.__module__)
    return [thing for thing in mentioned if isinstance(thing, PirOp)]
