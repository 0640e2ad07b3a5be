"""Failures that are known, and expected on only some routes or places."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple, TypeVar

from minigraph.migration.records import ROUTES

T = TypeVar("T")

_PLACES = ("cpu", "gpu", "standin")


class Gap(NamedTuple):
    reason: str
    routes: Collection[str]
    places: Collection[str]

    def covers(self, route: str, place: str) -> bool:
        return route in self.routes and place in self.places


def known_gap(
    reason: str, *, routes: Collection[str] = ROUTES, places: Collection[str] = _PLACES
) -> Callable[[T], T]:
    """Decorator for a test or its class: under pytest it must fail there, for this reason."""
    if not isinstance(reason, str) or not reason.strip():
        raise ValueError('give the reason: @known_gap("...")')
    for name, given, choices in (("routes", routes, ROUTES), ("places", places, _PLACES)):
        if not given or not set(given) <= set(choices):
            raise ValueError(f"{name} must be a list of some of {list(choices)}, not {given!r}")

    def mark(test: Any) -> Any:
        test.known_gaps = [*gaps_of(test), Gap(reason, routes, places)]
        return test

    return mark


def gaps_of(*holders: object) -> list[Gap]:
    return [gap for holder in holders for gap in getattr(holder, "known_gaps", ())]
