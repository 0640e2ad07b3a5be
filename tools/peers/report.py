"""Printing verdicts."""

from collections.abc import Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tools.peers.case import Case
from tools.peers.outcome import describe
from tools.peers.verdict import Verdict

TITLES = {
    "releases": "The releases disagree, and minigraph follows 3.3.1",
    "wrong": "Paddle 3.3.1 is wrong",
    "deliberate": "minigraph differs on purpose",
}
SIDES = ("Paddle 2.6.2", "Paddle 3.3.1", "minigraph, both IRs")


def report(
    console: Console,
    verdicts: Sequence[Verdict],
    families: Mapping[str, Sequence[Case]],
    every_case: bool,
) -> None:
    sound = [verdict for verdict in verdicts if not verdict.problems]
    agreed = [verdict for verdict in sound if verdict.row is None]
    if every_case and agreed:
        console.print(_agreements(agreed))
    for table, title in TITLES.items():
        if listed := [verdict for verdict in sound if verdict.row and verdict.row.table == table]:
            console.print(_differences(title, listed, every_case))
    if problems := [verdict for verdict in verdicts if verdict.problems]:
        console.print(_problems(problems))
    console.print(_totals(verdicts, families))


def _table(title: str, *headings: str, lines: bool = True) -> Table:
    table = Table(title=title, box=box.SQUARE, show_lines=lines)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    return table


def _cells(verdict: Verdict) -> list[Text]:
    paddle2, paddle3, legacy, pir = map(describe, verdict.outcomes)
    is_one = verdict.outcomes.legacy == verdict.outcomes.pir
    return [Text(paddle2), Text(paddle3), Text(pir if is_one else f"legacy: {legacy}\nPIR: {pir}")]


def _agreements(verdicts: Sequence[Verdict]) -> Table:
    table = _table("All four agree", "Case", *SIDES)
    for verdict in verdicts:
        table.add_row(Text(verdict.case.name), *_cells(verdict))
    return table


def _differences(title: str, verdicts: Sequence[Verdict], every_case: bool) -> Table:
    table = _table(title, "Row of docs/semantics.md", "Case", *SIDES)
    by_topic: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        assert verdict.row
        group = by_topic.setdefault(verdict.row.topic, [])
        group.insert(0 if verdict.case.name == verdict.row.example else len(group), verdict)
    for topic, group in by_topic.items():
        shown = group if every_case else group[:1]
        more = f", and {len(group) - 1} more" if len(shown) < len(group) else ""
        for verdict in shown:
            table.add_row(Text(topic), Text(verdict.case.name + more), *_cells(verdict))
    return table


def _problems(verdicts: Sequence[Verdict]) -> Table:
    table = _table("Problems", "Problem", "Case", *SIDES)
    for verdict in verdicts:
        problem = Text("\n".join(verdict.problems), style="bold red")
        table.add_row(problem, Text(verdict.case.name), *_cells(verdict))
    return table


def _kind(verdict: Verdict) -> str | None:
    if verdict.problems:
        return "problem"
    return verdict.row.table if verdict.row else None


def _totals(verdicts: Sequence[Verdict], families: Mapping[str, Sequence[Case]]) -> Table:
    headings = ("Cases", "All agree", "Releases disagree", "3.3.1 wrong", "On purpose", "Problems")
    kinds = {verdict.case.name: _kind(verdict) for verdict in verdicts}

    def counts(found: Sequence[str | None]) -> list[str]:
        return [str(len(found)), *(str(found.count(kind)) for kind in (None, *TITLES, "problem"))]

    table = _table("Totals", "Family", *headings, lines=False)
    for family, cases in families.items():
        if found := [kinds[case.name] for case in cases if case.name in kinds]:
            table.add_row(family, *counts(found))
    table.add_section()
    table.add_row("all", *counts(list(kinds.values())), style="bold")
    return table
