"""What the commands share."""

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from typing import Annotated, ParamSpec

import typer
from rich.console import Console

from minigraph.core.errors import MissingExtra
from minigraph.core.scoping import bound
from minigraph.core.text import printable, tolerate_any_text
from minigraph.migration import outside
from minigraph.runtime.control import iteration_limit

P = ParamSpec("P")

CHECK_FAILED, COULD_NOT = 1, 2
FROM_BAD_INPUT = (ValueError, TypeError, NotImplementedError, MemoryError, MissingExtra, OSError)
_IMPORT = inspect.Parameter(
    "modules",
    inspect.Parameter.KEYWORD_ONLY,
    default=None,
    annotation=Annotated[
        list[str] | None,
        typer.Option(
            "--import", metavar="MODULE", help="A module that defines ops. May be repeated."
        ),
    ],
)


def command(function: Callable[P, None]) -> Callable[P, None]:
    """Turn the errors that bad input causes into one message and an exit status.

    It also applies `max_iterations`, and gives the command `--import`.
    """

    @wraps(function)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
        tolerate_any_text(sys.stdout)
        tolerate_any_text(sys.stderr)
        try:
            modules = kwargs.pop(_IMPORT.name, None)
            outside.import_installed()
            outside.import_named(modules if isinstance(modules, list) else [])
            limit = kwargs.get("max_iterations")
            with bound(iteration_limit, limit if isinstance(limit, int) else None):
                function(*args, **kwargs)
        except BrokenPipeError:  # as under `| head`, which Typer ends quietly
            raise
        except FROM_BAD_INPUT as error:
            lines = f"error: {message_of(error)}".split("\n")
            typer.echo("\n".join(map(printable, lines)), err=True)
            raise typer.Exit(COULD_NOT) from None

    own = inspect.signature(function)
    vars(guarded)["__signature__"] = own.replace(parameters=[*own.parameters.values(), _IMPORT])
    return guarded


def message_of(error: Exception) -> str:
    return str(error) or "there is not enough memory"


def console() -> Console:
    """Without markup, since names are users' text; and in a pipe, without wrapping."""
    width = None if sys.stdout.isatty() else 10_000
    return Console(markup=False, emoji=False, highlight=False, width=width)
