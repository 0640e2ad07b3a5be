"""What each framework is asked: the tables' calls, whole programs, and the histories' examples."""

import importlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from minigraph.ir.common.history import Difference
from minigraph.migration.inventory import difference_named, differences
from minigraph.peers import expressions
from minigraph.testing.tables.answers import Answer
from minigraph.testing.tables.classes import Table
from tools.interpreters import ROOT
from tools.peers.programs import programs

HISTORIES, PROGRAMS = "histories", "programs"


class Question(NamedTuple):
    group: str
    name: str
    script: Callable[[object], Sequence[object]]
    """Given the framework's module."""
    row: object = None
    """What it comes from. A row that runs in several dtypes asks several questions."""
    expected: Answer | None = None
    known: Sequence[Difference] = ()
    ulps: int | None = None
    example_of: Difference | None = None


def expression(source: str) -> Question:
    return Question(HISTORIES, source, partial(expressions.evaluate, source, {}, "float32"))


def from_histories() -> Iterator[Question]:
    by_name = {question.name: question for question in from_programs()}
    for entry in differences():
        question = by_name.get(entry.example) or expression(entry.example)
        yield question._replace(group=HISTORIES, known=(), example_of=entry)


def from_programs() -> Iterator[Question]:
    for program in programs():
        what, script, gives, differs, ulps = program
        expected = None
        if isinstance(gives, type):
            expected = Answer(failure=gives.__name__)
        elif gives is not None:
            expected = Answer.of(*gives)
        known = [difference_named(differs)] if differs else []
        in_fresh_programs = partial(expressions.run_script, script)
        yield Question(PROGRAMS, what, in_fresh_programs, program, expected, known, ulps)


def from_table(file: Path) -> Iterator[Question]:
    relative = file.relative_to(ROOT)
    members = vars(importlib.import_module(".".join(relative.with_suffix("").parts))).values()
    for table in (m for m in members if isinstance(m, type) and issubclass(m, Table)):
        for call in (call for call in table.calls if call.row.is_for_paddle):
            row, inputs = call.row, call.feed
            given = [f"{name} = {Answer.of(array)}" for name, array in inputs.items()]
            name = ", ".join([row.label, *given, *([f"in {call.dtype}"] if row.dtypes else [])])
            script = partial(expressions.evaluate, row.label, inputs, call.dtype)
            yield Question(str(relative), name, script, row, call.expected, row.known, row.ulps)


def every_question() -> Iterator[Question]:
    for file in sorted((ROOT / "legacy_tests").rglob("test_*.py")):
        yield from from_table(file)
    examples = {entry.example for entry in differences()}
    yield from (question for question in from_programs() if question.name not in examples)
    yield from from_histories()
