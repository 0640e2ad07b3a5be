"""What one of Paddle's tests does while it runs: its mode, its flags, and what it reaches."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Literal, NoReturn

import pytest

from minigraph.core.errors import lacking
from minigraph.core.places import Place
from minigraph.core.scoping import bound
from minigraph.ir.common.program import BaseProgram

EAGER = "eager mode"
LACKS = "minigraph lacks: "
"""How the reason for a skip begins, if the test has reached something that is not here."""


@dataclass
class Visit:
    """One test item, or the import of one file."""

    places: list[Place]
    is_import: bool = False
    is_op_test: bool = False
    lacks: list[str] = field(default_factory=list)
    flags: dict[str, object] = field(default_factory=dict)
    default_programs: list[BaseProgram] = field(default_factory=list)
    assertions: int = 0
    is_static: bool = False
    """Whether it has shown that it means a static graph. Paddle starts in eager mode."""


current_visit: ContextVar[Visit] = ContextVar("visit")
mode: ContextVar[Literal["static", "eager"]] = ContextVar("mode", default="static")


def reach(feature: str) -> NoReturn:
    """End the test. `except Exception` cannot catch this, and nothing makes the test pass."""
    skip = pytest.skip.Exception(LACKS + feature, allow_module_level=True)
    raise lacking(feature, skip)


def reach_in_a_test(feature: str) -> None:
    """An import goes on, so that the file's other tests can run."""
    if not current_visit.get().is_import:
        reach(feature)


@contextmanager
def static_mode() -> Iterator[None]:
    current_visit.get().is_static = True
    with bound(mode, "static"):
        yield
