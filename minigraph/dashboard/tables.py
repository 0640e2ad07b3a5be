"""The board as text: for a terminal, and as Markdown for a pull request."""

import re
from collections.abc import Sequence

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from minigraph.core.text import printable
from minigraph.dashboard import plain_table
from minigraph.dashboard.board import Board, Row, place_title
from minigraph.dashboard.moves import Move
from minigraph.dashboard.states import State

_COLOURS = {
    State.DIVERGING: "bold red",
    State.KNOWN_GAP: "yellow",
    State.FORWARD: "cyan",
    State.GRADIENT: "green",
    State.RETIRED: "green",
}
_MOST_LISTED = 20


def _extra_columns(board: Board) -> dict[str, list[str]]:
    def lacks(row: Row) -> str:
        return ", ".join(row.op.lacks) if row.op.has_rule else ""

    columns = {
        **{engine: [str(row.engines[engine]) for row in board.rows] for engine in board.engines},
        "Lines": [str(row.coverage.lines) if row.coverage else "" for row in board.rows],
        "Branches": [str(row.coverage.branches) if row.coverage else "" for row in board.rows],
        "Mutants caught": [
            "{}/{}".format(*c) if (c := r.mutants_caught) else "" for r in board.rows
        ],
        "Lacks": list(map(lacks, board.rows)),
    }
    return {title: cells for title, cells in columns.items() if any(cells)}


def _passes(board: Board) -> list[list[str]]:
    """A table, with its titles first."""
    if not board.passes:
        return []
    titles = [
        "Pass",
        *map(place_title, board.places),
        *board.passes[0].counts,
        "Guards tested",
        "Notes",
    ]
    return [titles] + [
        [
            row.facts.name,
            *map(str, [*row.cells.values(), *row.counts.values()]),
            "{}/{}".format(*row.mutants_caught) if row.mutants_caught else "",
            "; ".join(row.notes),
        ]
        for row in board.passes
    ]


def _sections(board: Board, moves: Sequence[Move] | None) -> dict[str, list[str]]:
    problems = [result for row in board.rows for result in row.problems]
    gaps = {f"{r.op}: {r.reason}" for r in problems if r.outcome == "known_gap"}
    failed = [f"{r.op}: {r.rerun or r.test}" for r in problems if r.outcome == "failed"]
    others = [failure.test for failure in board.snapshot.other_failures]
    sections = {
        "Notes": board.notes,
        "Failures": _clipped(failed + others),
        "Known gaps": _clipped(sorted(gaps)),
        "Ops left": [f"{p.created:%Y-%m-%d} {p.commit}: {p.remaining}" for p in board.history],
        "Since the baseline": [] if moves is None else list(map(str, moves)) or ["Nothing moved."],
    }
    return {title: lines for title, lines in sections.items() if lines}


def _clipped(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_LISTED
    return lines[:_MOST_LISTED] + [f"and {more} more"] * (more > 0)


def _summary(board: Board) -> str:
    caught = board.mutants_caught
    mutants = f" The suite caught {caught.part} of {caught.whole} mutants." if caught else ""
    return f"{board.headline}, at commit {board.commit}.{mutants}"


def terminal(board: Board, moves: Sequence[Move] | None) -> Group:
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
    for title, entries in _sections(board, moves).items():
        lines += [Text(), Text(title, "bold"), *(Text(f"  {printable(e)}") for e in entries)]
    return Group(table, *lines)


def _code(text: str) -> str:
    """A code span, in which nothing is markup, a link or a mention."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{printable(text)}{padding}{fence}"


def _words(text: str) -> str:
    """Our own wording as it is, and anything that a file could have put markup in as code."""
    is_plain = re.fullmatch(r"(?:[^\W_]|[ ,%/()'?!✗○–◐●◆-]|[.:](?!\S))*", text)  # noqa: RUF001
    return text if is_plain else _code(text)


def markdown(board: Board, moves: Sequence[Move] | None) -> str:
    extra = _extra_columns(board)
    titles = ["Op", *map(place_title, board.places), *extra]
    rows = [list(map(_words, titles))]
    for row, *more in zip(board.rows, *extra.values(), strict=True):
        rows.append([_code(row.op.name), *map(_words, [*map(str, row.cells.values()), *more])])
    lines = ["## Migration to PIR", "", _words(_summary(board)), ""]
    for title, entries in _sections(board, moves).items():
        lines += [f"### {title}", "", *(f"- {_words(entry)}" for entry in entries), ""]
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
