"""The table of ops by route and place that ends a run."""

import io
from collections import defaultdict
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from minigraph.migration.records import ROUTES, Result


def op_table(results: Sequence[Result], places: Sequence[str]) -> str:
    cells: dict[tuple[str, str, str], list[Result]] = defaultdict(list)
    for result in results:
        cells[result.op, result.route, result.place].append(result)

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column("op")
    columns = [(route, place) for place in places for route in ROUTES]
    for route, place in columns:
        table.add_column(f"{route}\n{place}", justify="right")
    for op in sorted({op for op, _, _ in cells}):
        table.add_row(op, *(_cell(cells.get((op, route, place), [])) for route, place in columns))

    text = io.StringIO()
    Console(file=text, width=200, markup=False, emoji=False, color_system=None).print(table)
    legend = "Each cell counts the cases that passed: forward + gradient."
    if weak := {(r.case, r.kind) for r in results if r.outcome == "passed" and r.weakness}:
        legend += f" {len(weak)} more verify nothing, as their data is empty or constant."
    return text.getvalue() + legend


def _cell(results: Sequence[Result]) -> str:
    def cases(outcome: str, kind: str | None = None) -> int:
        chosen = [r for r in results if r.outcome == outcome and kind in (None, r.kind)]
        chosen = [r for r in chosen if not (kind and r.weakness)]
        return len({result.case for result in chosen})  # a baseline repeats the legacy item

    if failed := cases("failed"):
        return f"{failed} FAILED of {len({result.case for result in results})}"
    if rejected := cases("rejected"):
        return f"{rejected} REJECTED"
    gaps = f", {known} known gap(s)" if (known := cases("known_gap")) else ""
    if cases("passed") or gaps:
        return f"{cases('passed', 'forward')} + {cases('passed', 'gradient')}{gaps}"
    return "n/a" if cases("not_applicable") else "not run"
