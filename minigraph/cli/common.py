"""What the commands share."""

import os
import sys
from collections.abc import Callable, Hashable, Iterable
from functools import wraps
from pathlib import Path
from typing import ParamSpec

import typer
from rich.console import Console

from minigraph.core.errors import MissingExtra
from minigraph.core.files import BadFile
from minigraph.core.scoping import bound
from minigraph.core.text import printable, tolerate_any_text
from minigraph.runtime.control import iteration_limit

P = ParamSpec("P")

CHECK_FAILED, COULD_NOT = 1, 2
_FROM_BAD_INPUT = (ValueError, TypeError, NotImplementedError, MemoryError, MissingExtra, OSError)


def command(function: Callable[P, None]) -> Callable[P, None]:
    """Turn the errors that bad input causes into one message and an exit status.

    It also applies `max_iterations`.
    """

    @wraps(function)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
        tolerate_any_text(sys.stdout)
        tolerate_any_text(sys.stderr)
        try:
            with bound(iteration_limit, kwargs.get("max_iterations")):  # type: ignore[misc]
                function(*args, **kwargs)
        except BrokenPipeError:  # as under `| head`, which Typer ends quietly
            raise
        except _FROM_BAD_INPUT as error:
            lines = f"error: {str(error) or 'there is not enough memory'}".split("\n")
            typer.echo("\n".join(map(printable, lines)), err=True)
            raise typer.Exit(COULD_NOT) from None

    return guarded


def console() -> Console:
    """Without markup, since names are users' text; and in a pipe, without wrapping."""
    width = None if sys.stdout.isatty() else 10_000
    return Console(markup=False, emoji=False, highlight=False, width=width)


def refuse_to_overwrite(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    # An input that lies below a file is in that archive.
    files = (next(filter(os.path.isfile, path.parents), path) for path in inputs)
    taken = dict.fromkeys(map(_identity, files), "an input")
    for path in outputs:
        if (identity := _identity(path)) in taken:
            raise BadFile(path, f"it is also {taken[identity]}; choose another path")
        taken[identity] = "another output"


def _identity(path: Path) -> Hashable:
    """The inode knows a file under any spelling. One of several hard links is a file of its own."""
    if os.path.isfile(path) and (found := path.stat()).st_nlink == 1 and found.st_ino:
        return found.st_dev, found.st_ino
    return os.path.realpath(path)
