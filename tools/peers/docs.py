"""Writes the rows into docs/semantics.md: python -m tools.peers.docs"""

from tools.interpreters import ROOT
from tools.peers.cases import CASES
from tools.peers.rows import ROWS, TABLES

PAGE = ROOT / "docs" / "semantics.md"


def with_tables(page: str) -> str:
    """`page` with each table between its two comments made afresh."""
    for table in TABLES:
        opening, closing = f"<!-- {table}: made from tools/peers/rows.toml -->", "<!-- end -->"
        before, _, rest = page.partition(opening)
        _, found, after = rest.partition(closing)
        if not found:
            raise ValueError(f"{PAGE} needs the line {opening} and, after it, {closing}")
        page = f"{before}{opening}\n\n{_markdown(table)}\n\n{closing}{after}"
    return page


def _markdown(table: str) -> str:
    sources = {case.name: case.source for case in CASES}
    last = ["3.3.1 and minigraph"] if table == "releases" else ["3.3.1", "minigraph"]
    lines = [["Topic", "Example", "2.6.2", *last], ["---"] * (3 + len(last))]
    for row in ROWS:
        if row.table == table:
            values = [row.paddle2, row.paddle3, row.minigraph][: 1 + len(last)]
            lines.append([row.topic, sources[row.example], *values])
    return "\n".join("| " + " | ".join(cells) + " |" for cells in lines)


if __name__ == "__main__":
    PAGE.write_text(with_tables(PAGE.read_text()))
