"""Finding a table that a file makes, but that no name holds and so no runner would see."""

import sys
from collections.abc import Mapping

MADE = "__tables__"
"""A global of each module that makes tables: the line of each, by table."""


def note_made(table: type) -> None:
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    frame.f_globals.setdefault(MADE, {})[table] = frame.f_lineno


def lines_of_lost(made: Mapping[type, int], module: object) -> list[int]:
    classes = [member for member in vars(module).values() if isinstance(member, type)]
    kept = {base for cls in classes for base in cls.__mro__}
    return [line for table, line in made.items() if table not in kept]
