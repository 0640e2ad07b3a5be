"""A bug that is written by hand, as a change to the text of one function."""

import inspect
import pkgutil
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from tools.mutants.mutant import FRAMEWORK, Fault


class Edit(NamedTuple):
    kind: str
    name: str
    function: str
    """As "module:qualified.name"."""
    old: str
    new: str
    tests: tuple[str, ...]
    """Paths or node ids for pytest, from the repository's root."""
    op: str = FRAMEWORK
    may_crash: bool = False
    """Whether the function's breaking down is the bug's own effect, as without a guard."""

    @contextmanager
    def planted(self) -> Iterator[CodeType]:
        """Swaps the function's code, so every module that has imported it gets the bug."""
        try:
            found = pkgutil.resolve_name(self.function)
            function = inspect.unwrap(getattr(found, "__func__", found))
            original = function.__code__
            function.__code__ = self._edited(original)
        except (ImportError, AttributeError, SyntaxError, ValueError) as error:
            raise Fault(f"cannot edit {self.function}: {error}") from error
        try:
            yield function.__code__
        finally:
            function.__code__ = original

    def _edited(self, code: CodeType) -> CodeType:
        own, first = inspect.getsourcelines(code)
        if (count := "".join(own).count(self.old)) != 1:
            raise ValueError(f"it has {self.old!r} {count} times")
        lines = Path(code.co_filename).read_text().splitlines(keepends=True)
        lines[first - 1 : first - 1 + len(own)] = ["".join(own).replace(self.old, self.new)]
        module = compile("".join(lines), code.co_filename, "exec")
        place = (code.co_qualname, code.co_firstlineno)
        [edited] = (c for c in _nested(module) if (c.co_qualname, c.co_firstlineno) == place)
        return edited


def is_own_fault(error: BaseException | None, edited: CodeType) -> bool:
    """Whether the edited function broke down, as opposed to refusing something with `raise`."""
    if error is None:
        return False
    frames = list(traceback.walk_tb(error.__traceback__))
    if frames and frames[-1][0].f_code in _nested(edited):
        statement = traceback.extract_tb(error.__traceback__)[-1].line or ""
        if not statement.startswith("raise "):
            return True
    return is_own_fault(error.__cause__ or error.__context__, edited)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
