"""What a function refers to, read off its code without running it."""

import dis
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import NamedTuple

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
        kind: type = type(thing := pending.pop())
        if id(thing) in found or _is_a_proxy(kind):
            continue
        found[id(thing)] = thing
        if isinstance(thing, str):  # as most are
            continue
        pending += _parts(thing)
        if isinstance(thing, FunctionType) and (id(thing) in root_ids or enters(thing)):
            pending += _mentioned(thing, cls)
    return list(found.values())


@lru_cache(1024)
def _is_a_proxy(kind: type) -> bool:
    """`isinstance` would wake one, such as Django's settings."""
    return any("__class__" in vars(base) for base in kind.__mro__[:-1])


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


class _Mentions(NamedTuple):
    names: frozenset[Name]
    strings: list[str]
    paths: list[list[str]]
    """Each global that is read, with the attributes that are then read of it."""


def _mentioned(function: FunctionType, cls: type | None) -> Iterator[object]:
    names, strings, paths = _read_off(function.__code__)
    yield from (*names, *strings, function.__defaults__)
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # an empty cell
            yield cell.cell_contents

    yield from (
        v for base in (cls.__mro__ if cls else ()) for n, v in vars(base).items() if n in names
    )
    for name, *members in paths:  # so `layout.reshape` is found, and `x.reshape` is not
        yield (found := function.__globals__.get(name))
        while members and type(found) is ModuleType:
            yield (found := vars(found).get(members.pop(0)))


@cache
def _read_off(code: CodeType) -> _Mentions:
    codes, paths, path = list(_nested(code)), list[list[str]](), list[str]()
    for step in (step for each in codes for step in dis.get_instructions(each)):
        if step.opname == "LOAD_GLOBAL":
            paths.append(path := [step.argval])
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            path.append(step.argval)
        elif step.opname != "EXTENDED_ARG":
            path = []
    names = frozenset(Name(name) for each in codes for name in each.co_names)
    strings = [c for each in codes for c in each.co_consts if isinstance(c, str)]
    return _Mentions(names, strings, paths)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def line_span(function: FunctionType) -> tuple[int, int]:
    """The first and last line of a function, with its decorators."""
    return _span(function.__code__)


@cache
def _span(code: CodeType) -> tuple[int, int]:
    ends = (end for nested in _nested(code) for _, end, _, _ in nested.co_positions() if end)
    return code.co_firstlineno, max(ends)
