"""The board as lines and tables of text, which the terminal and Markdown share."""

from typing import NamedTuple

from minigraph.migration.dashboard.board import Board
from minigraph.migration.dashboard.moves import Comparison
from minigraph.migration.dashboard.places import place_title, titles
from minigraph.migration.dashboard.states import State
from minigraph.migration.dashboard.steps import next_step
from minigraph.migration.dashboard.subjects import subject_title

_MOST_LISTED, _MOST_SCRIPTS, _MOST_TO_PORT = 20, 3, 5


class Entry(NamedTuple):
    """A cell of a table."""

    text: str
    state: State | None = None


class Script(NamedTuple):
    caption: str
    source: str


def headlines(board: Board) -> list[str]:
    """Of Paddle's ops, and then of ours."""
    caught = board.mutants_caught
    mutants = f" The suite caught {caught.part} of {caught.whole} mutants." if caught else ""
    paddle = f" {board.paddle_headline}." if board.paddle_headline else ""
    done = board.complete
    own = f"{done.part} of {done.whole} defined ops ({done}) are complete, at commit {board.commit}"
    return [f"{board.headline}. {board.subjects_headline}.", f"{own}.{mutants}{paddle}"]


def op_columns(board: Board) -> dict[str, list[Entry]]:
    """By title, after the op's name, and without any that would be empty."""
    rows, columns = board.rows, {}
    for place in board.places:
        cells = [row.cells[place] for row in rows]
        columns[place_title(place)] = [Entry(str(cell), cell.current_state) for cell in cells]
    for subject in board.subjects:
        asked = [row.subjects[subject.name] for row in rows]
        columns[subject.title] = [Entry(str(cell), cell.current_state) for cell in asked]
    plain = {
        **{engine: [str(row.engines[engine]) for row in rows] for engine in board.engines},
        "Lines": [str(row.coverage.lines) if row.coverage else "" for row in rows],
        "Branches": [str(row.coverage.branches) if row.coverage else "" for row in rows],
        "Mutants caught": ["{}/{}".format(*c) if (c := r.mutants_caught) else "" for r in rows],
        "Lacks": [step.brief if (step := next_step(board, row)) else "" for row in rows],
    }
    return columns | {
        title: list(map(Entry, cells)) for title, cells in plain.items() if any(cells)
    }


def passes(board: Board) -> list[list[str]]:
    """A table, with its titles first."""
    if not board.passes:
        return []
    headings = [
        "Pass",
        *map(place_title, board.places),
        *board.passes[0].counts,
        "Guards tested",
        "Notes",
    ]
    return [headings] + [
        [
            row.facts.name,
            *map(str, [*row.cells.values(), *row.counts.values()]),
            "{}/{}".format(*row.mutants_caught) if row.mutants_caught else "",
            "; ".join(row.notes),
        ]
        for row in board.passes
    ]


def to_port(board: Board) -> tuple[str, list[list[str]]]:
    """A title, and a table of the first few, with its titles first."""
    ops = board.to_port.ops
    rows = [
        [each.op, str(each.models), str(each.upstream_tests), each.command]
        for each in ops[:_MOST_TO_PORT]
    ]
    count = f"{len(rows)} of {len(ops)}" if len(rows) < len(ops) else len(ops)
    titles = ["Op", "Models", "Upstream tests", "To start"]
    return f"Ops to port ({count})", [titles, *rows] if rows else []


def sections(board: Board, since: Comparison | None) -> dict[str, list[str]]:
    gaps = {f"{p.subject}: {p.reason or p.test}" for p in board.problems if not p.is_failure}
    failed = [f"{p.subject}: {p.rerun}" if p.subject else p.rerun for p in board.failures]
    uncompared = [f"{test.test}: {test.message}" for test in board.not_compared]
    steps = {row.op.name: step for row in board.rows if (step := next_step(board, row))}
    found = {
        "Notes": board.notes,
        "Subjects": [str(subject) for subject in board.subjects if subject.results],
        f"Failures ({len(failed):,})": _clipped(failed),
        "Known gaps": _clipped(sorted(gaps)),
        f"Not compared ({len(uncompared):,})": _clipped(uncompared),
        "Next": _clipped([f"{op} {step}" for op, step in steps.items()]),
    }
    if points := board.history:
        lines = [f"{p.created:%Y-%m-%d} {p.commit}: {p.remaining}" for p in points]
        found[f"Ops left on {titles(points[0].places)}"] = lines
    if since:
        found[since.title] = since.doubts + list(map(str, since.moves)) or ["Nothing moved."]
    return {title: lines for title, lines in found.items() if lines}


def scripts(board: Board) -> tuple[str, list[Script]]:
    """A title, and the first few: of failures, and of the chosen ops' known differences."""
    failures = [
        Script(f"{failure.subject} in {failure.place}: {failure.test}", source)
        for failure in board.failures
        for source in failure.scripts
    ]
    known = [
        Script(f"{row.op.name} in {subject_title(name)} {d.outcome}: {d.explanation}", d.script)
        for row in board.rows
        for name, cell in row.subjects.items()
        for d in cell.known
        if d.script and not cell.other_commit
    ]
    failures.sort(key=lambda script: len(script.source))
    shown = (failures + known if board.is_narrowed else failures)[:_MOST_SCRIPTS]
    count = len(failures) + len(known)
    rest = f" ({len(shown)} of {count:,}, which --html and --json all have)"
    return "Scripts" + (rest if len(shown) < count else ""), shown


def _clipped(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_LISTED
    return [*lines[:_MOST_LISTED], f"and {more} more"] if more > 0 else lines
