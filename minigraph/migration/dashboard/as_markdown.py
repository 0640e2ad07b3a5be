"""The board as Markdown, for a pull request."""

import re

from minigraph.core.text import printable
from minigraph.migration.dashboard import summary
from minigraph.migration.dashboard.board import Board
from minigraph.migration.dashboard.moves import Comparison

_PLAIN = re.compile(r"(?:[^\W_]|[ ,;%/()'?!✗○–◐●◆-]|[.:](?!\S)|(?<=\d)\.(?=\d)|(?<=\w )\+)*")  # noqa: RUF001


def as_markdown(board: Board, since: Comparison | None) -> str:
    lines = ["## Migration to PIR", "", " ".join(map(_words, summary.headlines(board))), ""]
    for title, entries in summary.sections(board, since).items():
        lines += [f"### {_words(title)}", "", *(f"- {_words(entry)}" for entry in entries), ""]
    title, scripts = summary.scripts(board)
    if scripts:
        lines += [f"### {title}", "", *(line for each in scripts for line in _script(each)), ""]
    columns = summary.op_columns(board)
    rows = [list(map(_words, ["Op", *columns]))]
    for row, *cells in zip(board.rows, *columns.values(), strict=True):
        rows.append([_code(row.op.name), *(_words(cell.text) for cell in cells)])
    title, wanted = summary.to_port(board)
    if wanted:
        lines += [f"### {title}", "", f"- {_words(board.to_port.basis)}.", ""]
        ranked = ([_code(op), *counts, _code(command)] for op, *counts, command in wanted[1:])
        lines += [*_table([wanted[0], *ranked]), ""]
    lines += ["### Ops", "", *_table(rows)]
    if passes := summary.passes(board):
        lines += ["", "### Passes", "", *_table([list(map(_words, row)) for row in passes])]
    return "\n".join(lines) + "\n"


def _script(script: summary.Script) -> list[str]:
    fence = _fence(script.source, 3)
    block = [f"{fence}python", *map(printable, script.source.splitlines()), fence]
    return [f"- {_code(script.caption)}", *(f"  {line}" for line in block)]


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    """A code span, in which nothing is markup, a link or a mention."""
    fence = _fence(text, 1)
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{printable(text)}{padding}{fence}"


def _words(text: str) -> str:
    """Our own wording as it is, and anything that a file could have put markup in as code."""
    return text if _PLAIN.fullmatch(text) else _code(text)


def _table(rows: list[list[str]]) -> list[str]:
    ruled = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in ruled]
