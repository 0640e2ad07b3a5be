"""Making one pytest item of a test for each route and place."""

import unittest
from collections.abc import Callable, Iterator
from functools import wraps
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from minigraph import pir_utils
from minigraph.core.places import Place
from minigraph.testing.op_test import OpTest
from minigraph.testing.trial import ROUTES, Route


class Variant(NamedTuple):
    route: Route
    place: Place

    @property
    def id(self) -> str:
        return f"{self.route}-{self.place.label}"


Places = Callable[[], list[Place]]
"""Lazy, since looking for a GPU is slow, and most projects' tests have no use for one."""


def dual_settings(test: object) -> pir_utils.DualTest | None:
    settings = getattr(test, "under_both_irs", None)
    return settings if isinstance(settings, pir_utils.DualTest) else None


def variants_of(test: object, cls: type | None, places: Places) -> list[Variant]:
    is_op_test = cls is not None and issubclass(cls, OpTest)
    routes = ROUTES[:2] if dual_settings(test) else ROUTES if is_op_test else ()
    return [Variant(route, place) for route in routes for place in places()]


def with_variants(cls: type[unittest.TestCase], places: Places) -> type[unittest.TestCase]:
    """pytest cannot parametrize unittest's methods, so this subclass has one for each variant.

    It leaves `cls` untouched, since other cases inherit from it.
    """
    methods: dict[str, Any] = {}
    for name in unittest.TestLoader().getTestCaseNames(cls):
        for variant in variants_of(getattr(cls, name), cls, places):
            methods[f"{name}[{variant.id}]"] = _tagged(getattr(cls, name), variant)
    if not methods:
        return cls
    identity = {"__module__": cls.__module__, "__qualname__": cls.__qualname__}
    return type(cls.__name__, (cls,), methods | identity)


def _tagged(test: Callable[..., Any], variant: Variant) -> Callable[..., Any]:
    @wraps(test)
    def method(self: unittest.TestCase) -> Any:
        return test(self)

    vars(method)["minigraph_variant"] = variant
    return method


def seems_to_run_pir(test: object, cls: type | None) -> bool:
    """For a test without variants, going by what its code and its helpers' code mention.

    PIR is the default, so a test that uses minigraph runs it unless it names only OldIrGuard.
    """
    names: set[str] = set()
    uses_minigraph = False
    pending, seen = [test, getattr(cls, "setUp", None)], set()
    while pending:
        found = pending.pop()
        if id(found) in seen:
            continue
        seen.add(id(found))
        if dual_settings(found):
            return True
        home = found.__name__ if isinstance(found, ModuleType) else getattr(found, "__module__", "")
        if isinstance(home, str) and home.partition(".")[0] == "minigraph":
            uses_minigraph = True
        elif isinstance(code := getattr(found, "__code__", None), CodeType):
            mentioned = set(_names_in(code))
            names |= mentioned
            scope = getattr(found, "__globals__", {})
            given = getattr(found, "hypothesis", None)
            pending += [getattr(found, "__wrapped__", None), getattr(given, "inner_test", None)]
            if home == getattr(test, "__module__", None):
                pending += [getattr(cls, name, scope.get(name)) for name in mentioned]
    return uses_minigraph and ("OldIrGuard" not in names or not names.isdisjoint(_INTO_PIR))


_INTO_PIR = ("IrGuard", "pir", "translate_to_pir")


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
