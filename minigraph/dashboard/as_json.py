"""The board for other programs."""

import json
from collections.abc import Sequence
from typing import Any

from minigraph.dashboard.board import Board, Cell, Row
from minigraph.dashboard.coverage import Share
from minigraph.dashboard.demand import Demand
from minigraph.dashboard.moves import Move
from minigraph.evidence.results_file import plain


def as_json(board: Board, moves: Sequence[Move] | None, demand: Demand | None = None) -> str:
    document = {
        "format": "minigraph-dashboard",
        "version": 1,
        "commit": board.snapshot.commit,
        "created": board.created,
        "machines": board.snapshot.machines,
        "complete": _share(board.complete),
        "mutants_caught": _share(board.mutants_caught),
        "notes": board.notes,
        "ops": {row.op.name: _row(row) for row in board.rows},
        "passes": {
            row.facts.name: {
                "places": {place: cell.word for place, cell in row.cells.items()},
                "mutants_caught": _share(row.mutants_caught),
                "scans": row.scans,
            }
            for row in board.passes
        },
        "other_failures": board.snapshot.other_failures,
        "history": [point._asdict() for point in board.history],
        "moves": None if moves is None else [move._asdict() for move in moves],
        **(_demand(demand) if demand else {}),
    }
    return json.dumps(document, default=plain, indent=1) + "\n"


def demand_as_json(demand: Demand) -> str:
    return json.dumps(_demand(demand), indent=1) + "\n"


def _demand(demand: Demand) -> dict[str, Any]:
    return {"models": demand.blocked_by, "missing_ops": [need._asdict() for need in demand.needs]}


def _row(row: Row) -> dict[str, Any]:
    return {
        "is_complete": row.is_complete,
        "lacks": row.op.lacks,
        "places": {place: _cell(cell) for place, cell in row.cells.items()},
        "engines": {name: cell.word for name, cell in row.engines.items()},
        "lines_covered": _share(row.coverage.lines if row.coverage else None),
        "branches_covered": _share(row.coverage.branches if row.coverage else None),
        "mutants_caught": _share(row.mutants_caught),
        "problems": row.problems,
    }


def _cell(cell: Cell) -> dict[str, Any]:
    outcomes = sorted({result.outcome for result in cell.results})
    cases = {outcome: cell.count(outcome) for outcome in outcomes}
    return {"state": cell.state, "other_commit": cell.other_commit, "cases": cases}


def _share(share: Share | None) -> dict[str, int] | None:
    return None if share is None else share._asdict()
