"""What an unfinished op lacks, and the command that comes next."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from minigraph.migration.dashboard.board import Board, Cell, Row
from minigraph.migration.dashboard.places import listed, titles
from minigraph.migration.dashboard.states import State, missing_checks
from minigraph.migration.records import ROUTES, OpFacts


class Step(NamedTuple):
    lacks: list[str]
    command: str

    @property
    def brief(self) -> str:
        """For a table's cell."""
        first, more = self.lacks[0].partition(" (")[0], len(self.lacks) - 1
        return f"{first}, and {more} more" if more else first

    def __str__(self) -> str:
        return f"lacks {'; '.join(self.lacks)}. Run: {self.command}"


def next_step(board: Board, row: Row) -> Step | None:
    step = None if row.is_complete else _towards_completion(board, row)
    if not row.subject_failures:
        return step
    where = listed(dict.fromkeys(str(failure.place) for failure in row.subject_failures))
    lack = f"a fix or an explanation (it failed in {where})"
    if step:
        return Step([*step.lacks, lack], step.command)
    return Step([lack], row.subject_failures[0].rerun)


def _towards_completion(board: Board, row: Row) -> Step:
    places = board.places_run or ["cpu"]
    cells = {place: row.cells[place] for place in places if not row.is_complete_on(place)}
    where = defaultdict(list)
    for place, cell in cells.items():
        for lack in _evidence_lacking(row.op, cell):
            where[lack].append(place)
    lacks = row.op.lacks + [
        what + (f" on {titles(on)}" if on != places else "") + (f" ({why})" if why else "")
        for (what, why), on in where.items()
    ]

    problems = [p for cell in cells.values() if not cell.other_commit for p in cell.problems]
    unrun = [place for place, cell in cells.items() if cell.current_state is State.NOT_RUN]
    if failures := [problem for problem in problems if problem.is_failure]:
        return Step(lacks, failures[0].rerun)
    if problems and not row.op.lacks:
        return Step(lacks, problems[0].rerun)
    if unrun and not row.op.lacks:
        return Step(lacks, board.commands.run_suite(unrun[0]))
    return Step(lacks, board.commands.port(row.op.name))


def _evidence_lacking(op: OpFacts, cell: Cell) -> Iterator[tuple[str, str]]:
    """Each with the reason, if the results give one."""
    if cell.current_state is State.NOT_RUN:
        yield "a run of its tests", ""
    elif not cell.results:
        yield "tests", ""
    elif cell.problems and cell.problems[0].is_failure:
        yield "a fix for its failures", ""
    elif cell.problems:
        yield "a fix for its known gap", cell.problems[0].reason or ""
    elif not op.has_rule:
        yield "checks in PIR", ""
    else:
        for kind, slot, routes, excuses in missing_checks(op, cell.results):
            subject = f" of {slot}" if slot else ""
            way = f" by route {' and '.join(routes)}" if len(routes) < len(ROUTES) else ""
            yield f"a {kind} check{subject}{way}", "; ".join(excuses[:3])
