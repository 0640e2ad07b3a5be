"""The board as text: for a terminal, and as Markdown for a pull request."""

import re

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from minigraph.core.text import printable
from minigraph.migration.dashboard import plain_table
from minigraph.migration.dashboard.board import Board
from minigraph.migration.dashboard.moves import Comparison
from minigraph.migration.dashboard.places import place_title, titles
from minigraph.migration.dashboard.states import State
from minigraph.migration.dashboard.steps import next_step

_COLOURS = {
    State.DIVERGING: "bold red",
    State.KNOWN_GAP: "yellow",
    State.FORWARD: "cyan",
    State.GRADIENT: "green",
    State.RETIRED: "green",
}
_MOST_LISTED = 20


def _extra_columns(board: Board) -> dict[str, list[str]]:
    steps = [next_step(board, row) for row in board.rows]
    columns = {
        **{engine: [str(row.engines[engine]) for row in board.rows] for engine in board.engines},
        "Lines": [str(row.coverage.lines) if row.coverage else "" for row in board.rows],
        "Branches": [str(row.coverage.branches) if row.coverage else "" for row in board.rows],
        "Mutants caught": [
            "{}/{}".format(*c) if (c := r.mutants_caught) else "" for r in board.rows
        ],
        "Lacks": [step.brief if step else "" for step in steps],
    }
    return {title: cells for title, cells in columns.items() if any(cells)}


def _passes(board: Board) -> list[list[str]]:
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


def _sections(board: Board, since: Comparison | None) -> dict[str, list[str]]:
    gaps = {f"{p.subject}: {p.reason or p.test}" for p in board.problems if not p.is_failure}
    failed = [f"{p.subject}: {p.rerun}" if p.subject else p.rerun for p in board.failures]
    uncompared = [f"{test.test}: {test.message}" for test in board.not_compared]
    steps = {row.op.name: step for row in board.rows if (step := next_step(board, row))}
    sections = {
        "Notes": board.notes,
        f"Failures ({len(failed):,})": _clipped(failed),
        "Known gaps": _clipped(sorted(gaps)),
        f"Not compared ({len(uncompared):,})": _clipped(uncompared),
        "Next": _clipped([f"{op} {step}" for op, step in steps.items()]),
    }
    if points := board.history:
        lines = [f"{p.created:%Y-%m-%d} {p.commit}: {p.remaining}" for p in points]
        sections[f"Ops left on {titles(points[0].places)}"] = lines
    if since:
        sections[since.title] = since.doubts + list(map(str, since.moves)) or ["Nothing moved."]
    return {title: lines for title, lines in sections.items() if lines}


def _clipped(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_LISTED
    return [*lines[:_MOST_LISTED], f"and {more} more"] if more > 0 else lines


def _summary(board: Board) -> str:
    caught = board.mutants_caught
    mutants = f" The suite caught {caught.part} of {caught.whole} mutants." if caught else ""
    paddle = f" {board.paddle_headline}." if board.paddle_headline else ""
    return f"{board.headline}, at commit {board.commit}.{mutants}{paddle}"


def terminal(board: Board, since: Comparison | None) -> Group:
    extra = _extra_columns(board)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title in ("Op", *map(place_title, board.places), *extra):
        table.add_column(Text(printable(title)), overflow="fold")
    for row, *more in zip(board.rows, *extra.values(), strict=True):
        cells = [(str(cell), _COLOURS.get(cell.current_state, "")) for cell in row.cells.values()]
        styled = [(row.op.name, ""), *cells, *((text, "") for text in more)]
        table.add_row(*(Text(printable(text), style) for text, style in styled))
    lines: list[Text | Table] = []
    if passes := _passes(board):
        lines += [Text(), plain_table.table(passes[0], passes[1:])]
    lines += [Text(), Text(printable(_summary(board)), "bold")]
    for title, entries in _sections(board, since).items():
        lines += [Text(), Text(printable(title), "bold")]
        lines += [Text(f"  {printable(entry)}") for entry in entries]
    return Group(table, *lines)


def _code(text: str) -> str:
    """A code span, in which nothing is markup, a link or a mention."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{printable(text)}{padding}{fence}"


def _words(text: str) -> str:
    """Our own wording as it is, and anything that a file could have put markup in as code."""
    is_plain = re.fullmatch(r"(?:[^\W_]|[ ,%/()'?!✗○–◐●◆-]|[.:](?!\S))*", text)  # noqa: RUF001
    return text if is_plain else _code(text)


def markdown(board: Board, since: Comparison | None) -> str:
    extra = _extra_columns(board)
    headings = ["Op", *map(place_title, board.places), *extra]
    rows = [list(map(_words, headings))]
    for row, *more in zip(board.rows, *extra.values(), strict=True):
        rows.append([_code(row.op.name), *map(_words, [*map(str, row.cells.values()), *more])])
    lines = ["## Migration to PIR", "", _words(_summary(board)), ""]
    for title, entries in _sections(board, since).items():
        lines += [f"### {_words(title)}", "", *(f"- {_words(entry)}" for entry in entries), ""]
    lines += ["### Ops", "", *_markdown_table(rows)]
    if passes := _passes(board):
        lines += [
            "",
            "### Passes",
            "",
            *_markdown_table([list(map(_words, row)) for row in passes]),
        ]
    return "\n".join(lines) + "\n"


def _markdown_table(rows: list[list[str]]) -> list[str]:
    ruled = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in ruled]
