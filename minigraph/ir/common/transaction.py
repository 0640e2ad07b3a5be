"""All or nothing: a call that fails leaves every program as it found it."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from minigraph.core.errors import blame, user_location

P = ParamSpec("P")
R = TypeVar("R")

_journal: ContextVar[list[tuple[Any, ...]] | None] = ContextVar("journal", default=None)


def on_failure(*undo: Any) -> None:
    """Call a function, with the arguments after it, if the transaction under way fails."""
    if (journal := _journal.get()) is not None:
        journal.append(undo)


def update(owner: object, field: str, value: object) -> None:
    """`setattr`, undone if the transaction under way fails."""
    if (journal := _journal.get()) is not None:
        journal.append((setattr, owner, field, getattr(owner, field)))
    setattr(owner, field, value)


def atomically(function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    outer = _journal.get()
    journal = [] if outer is None else outer
    start, token = len(journal), _journal.set(journal) if outer is None else None
    try:
        return function(*args, **kwargs)
    except BaseException:
        while len(journal) > start:
            undo, *undo_args = journal.pop()
            undo(*undo_args)
        raise
    finally:
        if token:
            _journal.reset(token)


def atomic(function: Callable[P, R]) -> Callable[P, R]:
    return wraps(function)(lambda *args, **kwargs: atomically(function, *args, **kwargs))


def api(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that users call: it is atomic, and its errors name it and the user's line."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return atomically(function, *args, **kwargs)
        except (TypeError, ValueError, NotImplementedError) as error:
            blame(error, function.__name__, user_location())
            raise

    vars(call)["is_api"] = True
    return call


def is_api(function: object) -> bool:
    return bool(getattr(function, "is_api", False))
