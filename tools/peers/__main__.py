"""Compare minigraph with Paddle 2.6.2 and 3.3.1. Exits 1 on an undocumented difference."""

import argparse
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor

from rich.console import Console

from minigraph.peers import PeerError
from tools.peers.cases import FAMILIES, select
from tools.peers.columns import COLUMNS, require_installed, run_column
from tools.peers.report import report
from tools.peers.rows import ROWS
from tools.peers.verdict import Outcomes, judge


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.peers", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regex that picks cases by name")
    parser.add_argument("--all", action="store_true", help="show the values of every case")
    options = parser.parse_args(arguments)
    try:
        cases = select(options.pattern)
    except re.error as error:
        parser.error(f"{options.pattern!r} is not a regex: {error}")
    if not cases:
        parser.error(f"no case has a name that matches {options.pattern!r}")

    console = Console(width=None if sys.stdout.isatty() else 160)
    try:
        for column in COLUMNS:
            require_installed(column)
        console.print(f"Running {len(cases)} cases on {', '.join(c.title for c in COLUMNS)}")
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = list(pool.map(lambda column: run_column(column, cases), COLUMNS))
    except PeerError as error:
        print(error, file=sys.stderr)
        return 2

    verdicts = [
        judge(case, Outcomes(*outcomes), ROWS)
        for case, *outcomes in zip(cases, *results, strict=True)
    ]
    report(console, verdicts, FAMILIES, options.all)
    return int(any(verdict.problems for verdict in verdicts))


if __name__ == "__main__":
    sys.exit(main())
