"""`minigraph dashboard`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand

from minigraph.cli.common import CHECK_FAILED, command, console
from minigraph.core import progress
from minigraph.core.files import write_whole
from minigraph.migration.dashboard.as_json import as_json, demand_as_json
from minigraph.migration.dashboard.as_markdown import as_markdown
from minigraph.migration.dashboard.board import Board
from minigraph.migration.dashboard.coverage import CoverageReport
from minigraph.migration.dashboard.demand import Demand
from minigraph.migration.dashboard.gates import objections
from minigraph.migration.dashboard.merging import only_on
from minigraph.migration.dashboard.moves import Comparison
from minigraph.migration.dashboard.names import chosen_by
from minigraph.migration.dashboard.own_output import Form, refuse_to_replace_others
from minigraph.migration.dashboard.page import page
from minigraph.migration.dashboard.plain_table import table
from minigraph.migration.dashboard.terminal import terminal
from minigraph.migration.provenance import head_commit
from minigraph.migration.records import Run
from minigraph.migration.results_file import read_run
from minigraph.models.destinations import refuse_to_overwrite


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
        list[str] | None,
        Option(
            metavar="GLOB",
            help="Show only these ops, by legacy, PIR or API name, and passes. May be repeated.",
        ),
    ] = None,
    place: Annotated[
        list[str] | None,
        Option(help="Count only the results of this place, which must have run. May be repeated."),
    ] = None,
    baseline: Annotated[
        list[Path] | None,
        Option(help="List what moved since these results; exit 1 if anything went backwards."),
    ] = None,
    fail_under: Annotated[
        float | None,
        Option(
            metavar="N", min=0, max=100, help="Exit 1 unless N% of the defined ops are complete."
        ),
    ] = None,
    models: Annotated[
        list[Path] | None,
        Option(
            metavar="PATH...", help="Rank the missing ops by how many of these models need them."
        ),
    ] = None,
) -> None:
    """Merge results from shards and machines, and show how far each op has come."""
    is_gated = bool(baseline) or fail_under is not None
    if not files:
        if not models or html or markdown or coverage or op or place or is_gated:
            raise ValueError("name a results file; only --models, with --json, works without one")
        _show_demand(_demand(models), json)
        return
    demand = _demand(models) if models else None
    forms: list[tuple[Path | None, Form, Callable[[Board, Comparison | None], str]]] = [
        (html, Form.HTML, page),
        (markdown, Form.MARKDOWN, as_markdown),
        (json, Form.JSON, as_json),
    ]
    outputs = [(path, form, render) for path, form, render in forms if path]
    inputs = [*files, *(baseline or ()), *filter(None, [coverage])]
    refuse_to_overwrite((path for path, _, _ in outputs), inputs)
    for path, form, _ in outputs:
        refuse_to_replace_others(path, form)

    runs, earlier = _read(files, place), _read(baseline or (), place)
    chosen = chosen_by(op, runs + earlier, is_gated) if op else None
    report = CoverageReport(coverage) if coverage else None
    board = Board(runs, chosen, report, head_commit(Path.cwd()), demand)
    if absent := sorted(set(place or ()) - board.snapshot.places):
        raise ValueError(f"no op ran on {', '.join(absent)} at commit {board.commit}")
    since = Comparison.of(earlier, chosen, board) if baseline else None

    write_whole(
        {path: render(board, since).encode(errors="replace") for path, _, render in outputs}
    )
    console().print(terminal(board, since), crop=False)

    if demand:
        console().print()
        _show_demand(demand, None)

    if reasons := objections(board, since, fail_under):
        console().print("\n".join(["", *reasons]))
        raise typer.Exit(CHECK_FAILED)


def _read(files: Sequence[Path], places: list[str] | None) -> list[Run]:
    return [only_on(places, run) if places else run for run in map(read_run, files)]


def _demand(models: list[Path]) -> Demand:
    with progress.shown():
        return Demand.of(models)


def _show_demand(demand: Demand, json: Path | None) -> None:
    if json:
        refuse_to_overwrite([json], map(Path, demand.blocked_by))
        refuse_to_replace_others(json, Form.JSON)
        write_whole({json: demand_as_json(demand).encode()})
    if demand.needs:
        console().print(table(["Missing op", "Would unblock", "Needed by"], demand.needs), "")
    console().print(demand.headline)
    if demand.unreadable:
        raise ValueError("\n".join(demand.unreadable))
