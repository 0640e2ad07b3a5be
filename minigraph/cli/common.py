"""What the commands share."""

import sys
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import ParamSpec

import typer
from rich.console import Console

from minigraph.core.errors import MissingExtra
from minigraph.core.files import BadFile
from minigraph.core.scoping import bound
from minigraph.core.text import printable
from minigraph.runtime.control import iteration_limit

P = ParamSpec("P")

CHECK_FAILED, COULD_NOT = 1, 2


def command(function: Callable[P, None]) -> Callable[P, None]:
    """Turn the errors that bad input causes into one message and an exit status.

    It also applies `max_iterations`.
    """

    @wraps(function)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            with bound(iteration_limit, kwargs.get("max_iterations")):  # type: ignore[misc]
                function(*args, **kwargs)
        except (ValueError, TypeError, NotImplementedError, MemoryError, MissingExtra) as error:
            lines = f"error: {str(error) or 'there is not enough memory'}".split("\n")
            typer.echo("\n".join(map(printable, lines)), err=True)
            raise typer.Exit(COULD_NOT) from None

    return guarded


def console() -> Console:
    """Without markup, since names are users' text; and in a pipe, without wrapping."""
    width = None if sys.stdout.isatty() else 10_000
    return Console(markup=False, emoji=False, highlight=False, width=width)


def refuse_to_overwrite(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    taken = {path.resolve(): "an input" for path in inputs}
    for path in outputs:
        if path.resolve() in taken:
            raise BadFile(path, f"it is also {taken[path.resolve()]}; choose another path")
        taken[path.resolve()] = "another output"
