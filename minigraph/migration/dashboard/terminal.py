"""The board for a terminal."""

from collections.abc import Iterable, Iterator

from rich.console import Group
from rich.table import Table
from rich.text import Text

from minigraph.core.text import printable
from minigraph.migration.dashboard import summary
from minigraph.migration.dashboard.board import Board
from minigraph.migration.dashboard.moves import Comparison
from minigraph.migration.dashboard.plain_table import table
from minigraph.migration.dashboard.states import State

_COLOURS: dict[State | None, str] = {
    State.DIVERGING: "bold red",
    State.KNOWN_GAP: "yellow",
    State.FORWARD: "cyan",
    State.GRADIENT: "green",
    State.RETIRED: "green",
}


def terminal(board: Board, since: Comparison | None) -> Group:
    """Print it with `crop=False`: its commands and scripts are left for the terminal to wrap."""
    parts: list[Text | Table] = [_ops(board), Text()] if board.rows else []
    if passes := summary.passes(board):
        parts += [table(passes[0], passes[1:]), Text()]
    first, second = map(printable, summary.headlines(board))
    parts += [Text(first, "bold"), Text(second)]
    title, wanted = summary.to_port(board)
    if wanted:
        parts += [*_section(title, []), table(wanted[0], wanted[1:])]
        parts.append(Text(f"{board.to_port.basis}.", "dim"))
    for title, entries in summary.sections(board, since).items():
        parts += _section(title, (f"  {entry}" for entry in entries))
    title, scripts = summary.scripts(board)
    if scripts:
        texts = (f"\n# {printable(script.caption)}\n{script.source}" for script in scripts)
        parts += _section(title, (line for text in texts for line in text.splitlines()))
    return Group(*parts)


def _ops(board: Board) -> Table:
    columns = summary.op_columns(board)
    made = table(["Op", *columns], [])
    for row, *cells in zip(board.rows, *columns.values(), strict=True):
        styled = (Text(printable(text), _COLOURS.get(state, "")) for text, state in cells)
        made.add_row(Text(printable(row.op.name)), *styled)
    return made


def _section(title: str, lines: Iterable[str]) -> Iterator[Text]:
    yield Text()
    yield Text(printable(title), "bold")
    yield from (Text(printable(line), no_wrap=True, overflow="ignore") for line in lines)
