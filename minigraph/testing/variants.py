"""Making one pytest item of a test for each route and place."""

import unittest
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NamedTuple, TypeVar

import pytest

from minigraph import pir_utils
from minigraph.core.places import CPUPlace, Place
from minigraph.migration.records import ROUTES, Route
from minigraph.testing.auto_scan import AutoScanTest
from minigraph.testing.op_test import OpTest
from minigraph.testing.subjects.subject import Subject

F = TypeVar("F", bound=Callable[..., None])


class Variant(NamedTuple):
    route: Route
    place: Place
    subject: Subject | None = None

    @property
    def id(self) -> str:
        if self.subject:
            return f"subject-{self.subject.facts.name}"
        return f"{self.route}-{self.place.label}"


IN_PLACE_OF_ITS_OWN = pytest.StashKey[Variant]()

Places = Callable[[], list[Place]]
"""Lazy, since looking for a GPU is slow, and most projects' tests have no use for one."""


def dual_settings(test: object) -> pir_utils.DualTest | None:
    settings = getattr(test, "under_both_irs", None)
    return settings if isinstance(settings, pir_utils.DualTest) else None


def by_one_route(route: Route) -> Callable[[F], F]:
    """Decorator for a method of an op test that is one item, and makes its own comparisons."""

    def mark(test: F) -> F:
        vars(test)["only_route"] = route
        return test

    return mark


def only_route(test: object) -> Route | None:
    return getattr(test, "only_route", None)


def variants_of(
    test: object, cls: type | None, places: Places, subjects: Sequence[Subject] = ()
) -> list[Variant]:
    if route := only_route(test):
        return [Variant(route, place) for place in places()]
    is_op_test = cls is not None and issubclass(cls, OpTest) and cls.checks_an_op(test)
    routes: tuple[Route, ...] = ROUTES[:2] if dual_settings(test) else ROUTES if is_op_test else ()
    if not routes and cls is not None and issubclass(cls, AutoScanTest):
        routes = ROUTES[2:]  # its legacy programs get to a pass or an engine by translation
    variants = [Variant(route, place) for route in routes for place in places()]
    if routes == ROUTES:
        variants += [Variant(subject.facts.routes[0], CPUPlace(), subject) for subject in subjects]
    return variants


def variant_of(node: pytest.Item | pytest.Collector) -> Variant | None:
    if IN_PLACE_OF_ITS_OWN in node.stash:
        return node.stash[IN_PLACE_OF_ITS_OWN]
    if callspec := getattr(node, "callspec", None):
        found = callspec.params.get("minigraph_variant")
    else:
        found = getattr(getattr(node, "function", None), "minigraph_variant", None)
    return found if isinstance(found, Variant) else None


def with_variants(
    cls: type[unittest.TestCase], places: Places, subjects: Sequence[Subject]
) -> type[unittest.TestCase]:
    """pytest cannot parametrize unittest's methods, so this subclass has one for each variant.

    It leaves `cls` untouched, since other cases inherit from it.
    """
    methods: dict[str, Any] = {}
    for name in unittest.TestLoader().getTestCaseNames(cls):
        for variant in variants_of(getattr(cls, name), cls, places, subjects):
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
