"""An op's cases and failures, in the compact form from which page.js builds them on demand."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from minigraph.dashboard.board import Board, Row, place_title
from minigraph.evidence.records import ROUTES, Result

# Worst first: where checks share a cell, the worst shows. page.js has the words for each letter.
_LETTERS = {
    "failed": "F",
    "rejected": "R",
    "known_gap": "G",
    "skipped": "S",
    "passed": "P",
    "not_applicable": "N",
}
_NOT_RUN = "-"
_RANKS = {letter: rank for rank, letter in enumerate([*_LETTERS.values(), _NOT_RUN])}
_TROUBLE = ("failed", "rejected", "known_gap")


def troubles(board: Board) -> dict[str, Counter[str]]:
    """How many tests of each op failed, were rejected or are known gaps, at this commit."""
    counts: dict[str, Counter[str]] = {outcome: Counter() for outcome in _TROUBLE}
    for row in board.rows:
        for result in _problems(row):
            if not row.cells[result.place].other_commit:
                counts[result.outcome][row.op.name] += 1
    return counts


def details(row: Row) -> dict[str, Any]:
    routes = [(p, route) for p, cell in row.cells.items() if cell.results for route in ROUTES]
    slots = {key: number for number, key in enumerate(routes)}
    current = {place for place, cell in row.cells.items() if not cell.other_commit}
    checks = dict(_checks(row))
    files = {"".join(case.partition("::")[:2]) for case, _, _ in checks if "::" in case}
    prefix = files.pop() if len(files) == 1 else ""
    cases: list[list[Any]] = [
        [case.removeprefix(prefix), dtype, kind, *_summary(results, slots, current)]
        for (case, dtype, kind), results in checks.items()
    ]
    cases.sort(key=lambda case: min(_RANKS["P"], *map(_RANKS.__getitem__, case[3])))

    return {
        "routes": ROUTES,
        "places": [
            {"title": place_title(p), "ran": bool(cell.results), "otherCommit": cell.other_commit}
            for p, cell in row.cells.items()
        ],
        "prefix": prefix,
        "cases": cases,
        "problems": [
            [
                _LETTERS[r.outcome],
                r.test,
                row.cells[r.place].other_commit,
                r.reason,
                r.message,
                r.rerun,
            ]
            for r in _problems(row)
        ],
    }


def _problems(row: Row) -> list[Result]:
    """One result for each test and place: this commit's first, and then the worst."""
    results = (r for cell in row.cells.values() for r in cell.results if r.outcome in _TROUBLE)
    return sorted(
        {(r.test, r.place): r for r in results}.values(),
        key=lambda r: (bool(row.cells[r.place].other_commit), _TROUBLE.index(r.outcome)),
    )


def _checks(row: Row) -> Iterator[tuple[tuple[str, str | None, str | None], list[Result]]]:
    """The results of each case, dtype and kind."""
    cases: dict[str, dict[tuple[str | None, str | None], list[Result]]]
    cases = defaultdict(lambda: defaultdict(list))
    for cell in row.cells.values():
        for result in cell.results:
            cases[result.case][result.dtype, result.kind].append(result)
    for case, checks in sorted(cases.items()):
        # A test that ended before its first check did so for every check that it has elsewhere.
        early = checks.pop((None, None), []) if len(checks) > 1 else []
        for (dtype, kind), results in checks.items():
            yield (case, dtype, kind), results + early


def _summary(results: list[Result], slots: dict[Any, int], current: set[str]) -> list[Any]:
    """Outcomes, the largest errors from the reference and from the legacy route, time, reasons."""
    letters = [_NOT_RUN] * len(slots)
    from_reference: list[float] = []
    from_legacy: list[float] = []
    seconds = {}
    for result in results:
        slot, letter = slots[result.place, result.route], _LETTERS[result.outcome]
        if _RANKS[letter] < _RANKS[letters[slot]]:
            letters[slot] = letter
        if result.place in current:
            seconds[result.test] = result.seconds
            if result.largest_error is not None:
                errors = from_reference if result.route == "legacy" else from_legacy
                errors.append(float(result.largest_error))
    time = f"{1000 * sum(seconds.values()):,.0f} ms" if seconds else ""
    reasons = "; ".join(dict.fromkeys(result.reason for result in results if result.reason))
    return ["".join(letters), _largest(from_reference), _largest(from_legacy), time, reasons]


def _largest(errors: list[float]) -> str:
    if not errors:
        return ""
    return f"{max(errors):.1e}" if any(errors) else "0"
