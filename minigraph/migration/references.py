"""What a function refers to, read off its code without running it."""

import dis
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType

from minigraph.tracing import Kernel


class Name(str):
    """An identifier in code, as opposed to a string in it."""


def references(
    roots: Iterable[object], enters: Callable[[FunctionType], bool], cls: type | None = None
) -> list[object]:
    """The roots, and every object and `Name` that their code mentions.

    It goes on into the functions that `enters` accepts. A name may be a member of `cls`.
    """
    pending = list(roots)
    root_ids = set(map(id, pending))
    found: dict[int, object] = {}
    while pending:
        if id(thing := pending.pop()) in found or _is_a_proxy(thing):
            continue
        found[id(thing)] = thing
        pending += _parts(thing)
        if isinstance(thing, FunctionType) and (id(thing) in root_ids or enters(thing)):
            pending += _mentioned(thing, cls)
    return list(found.values())


def _is_a_proxy(thing: object) -> bool:
    """`isinstance` would wake one, such as Django's settings."""
    return any("__class__" in vars(base) for base in type(thing).__mro__[:-1])


def _parts(thing: object) -> Iterable[object]:
    match thing:
        case FunctionType():
            return vars(thing).values()  # what decorators leave, such as __wrapped__
        case Kernel():
            return thing.compute, thing.infer, thing.fold
        case partial():
            return thing.func, thing.args, thing.keywords
        case MethodType():
            return (thing.__func__,)
        case dict():
            return thing.values()
        case list() | tuple():
            return thing
    return ()


def _mentioned(function: FunctionType, cls: type | None) -> Iterator[object]:
    codes = list(_nested(function.__code__))
    names = {name for code in codes for name in code.co_names}
    yield from map(Name, names)
    yield from (c for code in codes for c in code.co_consts if isinstance(c, str))
    yield function.__defaults__
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # an empty cell
            yield cell.cell_contents

    yield from (
        v for base in (cls.__mro__ if cls else ()) for n, v in vars(base).items() if n in names
    )
    for code in codes:
        yield from _globals_read(code, function.__globals__)


def _globals_read(code: CodeType, scope: dict[str, object]) -> Iterator[object]:
    """With the members of modules, so `layout.reshape` is found and `x.reshape` is not."""
    last: object = None
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            yield (last := scope.get(step.argval))
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and type(last) is ModuleType:
            yield (last := vars(last).get(step.argval))
        elif step.opname != "EXTENDED_ARG":
            last = None


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def line_span(function: FunctionType) -> tuple[int, int]:
    """The first and last line of a function, with its decorators."""
    code = function.__code__
    ends = (end for nested in _nested(code) for _, end, _, _ in nested.co_positions() if end)
    return code.co_firstlineno, max(ends)
