"""Errors that say which op went wrong, and on which line of the user's code."""

import difflib
import os
import sys
from collections.abc import Iterable
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

E = TypeVar("E", bound=BaseException)

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


class MissingExtra(ImportError):
    """An optional library is not installed."""


class Location(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class InIteration(Location):
    """A place in a loop that has been unrolled. `file` is all of its text."""

    @classmethod
    def of(cls, location: Location, iterations: tuple[int, ...]) -> Location:
        if not iterations:
            return location
        return cls(f"{location}, in iteration {'.'.join(map(str, iterations))}", location.line)

    @classmethod
    def path_of(cls, location: Location) -> str:
        return location.file.rpartition(" ")[2] if isinstance(location, cls) else ""

    def __str__(self) -> str:
        return self.file


def user_location() -> Location:
    """The innermost line on the stack that is not minigraph's own."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return Location(frame.f_code.co_filename, frame.f_lineno)


def blame(error: Exception, subject: str, location: Location) -> None:
    """Rewrite `error` to name its subject. The outermost caller wins: it is the user's own call."""
    is_ours = type(error).__module__.startswith("minigraph.")
    if is_ours or type(error) in (TypeError, ValueError, NotImplementedError):
        cause = vars(error).setdefault("cause", str(error))
        error.args = (f"{subject}: {cause}\n  at {location}",)
    else:
        error.add_note(f"in {subject}, at {location}")


lacks_reached: ContextVar[list[str] | None] = ContextVar("lacks_reached", default=None)
"""Where a test harness gathers what `lacking` names, even if the test catches the error."""


def lacking(feature: str, error: E) -> E:
    """Mark `error` as a missing `feature` that Paddle has, and not as the caller's mistake."""
    vars(error)["lacking"] = feature
    if (reached := lacks_reached.get()) is not None:
        reached.append(feature)
    return error


def unsupported(feature: str, hint: str = "") -> NotImplementedError:
    return lacking(feature, NotImplementedError(f"{feature} is not supported{hint and '; '}{hint}"))


def require_default(name: str, value: object, default: object) -> None:
    """For an argument of Paddle's that is accepted only where it would do nothing."""
    if value is not default and value != default:
        raise unsupported_value(name, value, f"it must be {default!r}")


def unsupported_value(name: str, value: object, hint: str) -> NotImplementedError:
    feature = f"{name}={value!r}" if isinstance(value, str | bool) else f"{name}="
    return lacking(feature, NotImplementedError(f"{name}={value!r} is not supported; {hint}"))


def suggestion(unknown: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown name: its nearest match, or else the choices."""
    names = list(choices)
    if close := difflib.get_close_matches(str(unknown), names, n=1):
        return f"did you mean {close[0]!r}?"
    shown = ", ".join(map(repr, names[:12])) + (", ..." if len(names) > 12 else "")
    return f"there are {shown or 'none'}"
