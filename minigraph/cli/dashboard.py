"""`minigraph dashboard`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand

from minigraph.cli.common import CHECK_FAILED, command, console, refuse_to_overwrite
from minigraph.core.errors import suggestion
from minigraph.core.files import write_whole
from minigraph.dashboard import tables
from minigraph.dashboard.as_json import as_json, demand_as_json
from minigraph.dashboard.board import Board
from minigraph.dashboard.coverage import CoverageReport
from minigraph.dashboard.demand import Demand
from minigraph.dashboard.moves import moves_since
from minigraph.dashboard.page import page
from minigraph.dashboard.plain_table import table
from minigraph.evidence.provenance import head_commit
from minigraph.evidence.results_file import read_run


class WithManyModels(TyperCommand):
    """Lets --models take every path that follows it, where an option usually takes one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        for arg in args:
            follows_a_model = spread[-2:-1] == ["--models"] and not arg.startswith("-")
            spread += ["--models", arg] if follows_a_model else [arg]
        return super().parse_args(ctx, spread)


@command
def dashboard(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE...", help="Written by pytest --migration-results."),
    ] = None,
    html: Annotated[Path | None, Option(help="Write a self-contained page here.")] = None,
    markdown: Annotated[Path | None, Option(help="Write a summary for a pull request.")] = None,
    json: Annotated[Path | None, Option(help="Write the states as JSON.")] = None,
    coverage: Annotated[Path | None, Option(help="What `coverage json` wrote.")] = None,
    op: Annotated[
        list[str] | None, Option(metavar="GLOB", help="Show only these ops. May be repeated.")
    ] = None,
    baseline: Annotated[
        list[Path] | None,
        Option(help="List what moved since these results; exit 1 if an op went backwards."),
    ] = None,
    fail_under: Annotated[
        float,
        Option(metavar="N", min=0, max=100, help="Exit 1 unless N% of the ops are complete."),
    ] = 0,
    models: Annotated[
        list[Path] | None,
        Option(
            metavar="PATH...", help="Rank the missing ops by how many of these models need them."
        ),
    ] = None,
) -> None:
    """Merge results from shards and machines, and show how far each op has come."""
    if not files:
        if not models or html or markdown or coverage or op or baseline or fail_under:
            raise ValueError("name a results file; only --models, with --json, works without one")
        _show_demand(Demand.of(models), json)
        return
    demand = Demand.of(models) if models else None
    forms: list[tuple[Path | None, Callable[..., str]]] = [
        (html, page),
        (markdown, tables.markdown),
        (json, partial(as_json, demand=demand)),
    ]
    outputs = [(path, render) for path, render in forms if path]
    inputs = [*files, *(baseline or ()), *filter(None, [coverage])]
    refuse_to_overwrite((path for path, _ in outputs), inputs)

    report = CoverageReport(coverage) if coverage else None
    board = Board(list(map(read_run, files)), op or (), report, head_commit(Path.cwd()))
    if op and not board.rows and not board.passes:
        raise ValueError(f"no op matches {', '.join(op)}; {suggestion(op[0], board.snapshot.ops)}")
    moves = moves_since(Board(list(map(read_run, baseline)), op or ()), board) if baseline else None

    write_whole({path: render(board, moves).encode(errors="replace") for path, render in outputs})
    console().print(tables.terminal(board, moves))

    if demand:
        console().print()
        _show_demand(demand, None)

    is_short = 100 * board.complete.part < fail_under * max(board.complete.whole, 1)
    if is_short:
        console().print(f"\nThat is under the {fail_under:g}% that --fail-under asks for.")
    has_stray_failures = (fail_under or baseline) and board.snapshot.other_failures
    if has_stray_failures:
        console().print("\nA run with failures passes neither --fail-under nor --baseline.")
    if is_short or has_stray_failures or any(move.is_backwards for move in moves or ()):
        raise typer.Exit(CHECK_FAILED)


def _show_demand(demand: Demand, json: Path | None) -> None:
    if json:
        refuse_to_overwrite([json], map(Path, demand.blocked_by))
        write_whole({json: demand_as_json(demand).encode()})
    if demand.needs:
        console().print(table(["Missing op", "Would unblock", "Needed by"], demand.needs), "")
    console().print(demand.headline)
    if demand.unreadable:
        raise ValueError("\n".join(demand.unreadable))
