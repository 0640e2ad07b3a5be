"""One line on a terminal that says how far a long command has come."""

import os
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from minigraph.core.scoping import bound
from minigraph.core.text import printable

T = TypeVar("T")

_SECONDS_BETWEEN_COUNTS = 0.1


class _Line:
    def __init__(self, draw: Callable[[str], None]) -> None:
        self.parts = [""]
        """The step, and then each count that is under way, outermost first."""
        self._draw, self._process, self._due = draw, os.getpid(), 0.0

    def step(self, text: str) -> None:
        self.parts[0] = text
        self._show()

    def count(
        self, items: Collection[T], noun: str, name: Callable[[T], str] | None
    ) -> Iterator[T]:
        depth = len(self.parts)
        try:
            for number, item in enumerate(items, 1):
                if name or number == 1 or time.monotonic() > self._due:
                    label = f" ({name(item)})" if name else ""
                    self.parts[depth:] = [f"{noun} {number:,} of {len(items):,}{label}"]
                    if name or time.monotonic() > self._due:
                        self._show()
                yield item
        finally:
            del self.parts[depth:]

    def _show(self) -> None:
        self._due = time.monotonic() + _SECONDS_BETWEEN_COUNTS
        if os.getpid() == self._process:  # and not a forked worker
            self._draw(printable(": ".join(filter(None, self.parts))))


_line: ContextVar[_Line | None] = ContextVar("progress", default=None)


@contextmanager
def shown() -> Iterator[Callable[[str], None]]:
    """Yields a function that names the step under way. Without a terminal it shows nothing."""
    if not sys.stderr.isatty():
        yield lambda step: None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    with Live(
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as live:
        line = _Line(lambda text: live.update(Text(text), refresh=True))
        with bound(_line, line):
            yield line.step


def counted(items: Collection[T], noun: str, name: Callable[[T], str] | None = None) -> Iterable[T]:
    """The items, counted off on the line if one is `shown`."""
    line = _line.get()
    return line.count(items, noun, name) if line else items
