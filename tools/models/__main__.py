"""Prints the docs' tables of real models. Exits 1 if any cell fails."""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from minigraph.core import progress
from tools.models.catalogue import MODELS
from tools.models.checks import Trip
from tools.models.commands import Failed
from tools.models.offloading import Offloading
from tools.models.optimizing import Optimizing

TABLES = {"convert": Trip, "optimize": Optimizing, "offload": Offloading}


def row(trip: type[Trip], name: str) -> tuple[dict[str, str], list[str]]:
    cells, failures = {"Model": name}, []
    with tempfile.TemporaryDirectory() as scratch:
        made = trip(MODELS[name], Path(scratch))
        for title, check in made.checks.items():
            try:
                cells[title] = check()
            except Failed as failure:
                cells[title] = "FAILED"
                failures.append(f"FAILED: {name}, {title}: {failure}")
    return cells, made.notes + failures


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.models", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="MODEL", help=", ".join(MODELS))
    parser.add_argument("--table", action="append", choices=list(TABLES))
    options = parser.parse_args()
    names = options.names or list(MODELS)
    if unknown := [name for name in names if name not in MODELS]:
        parser.error(f"there is no model {unknown[0]!r}")
    for name in names:
        MODELS[name].folder()
    return max([print_table(TABLES[table], names) for table in options.table or TABLES])


def print_table(trip: type[Trip], names: list[str]) -> int:
    is_timed = trip is not Trip
    with ThreadPoolExecutor(1 if is_timed else os.cpu_count()) as pool, progress.shown():
        found = pool.map(partial(row, trip), names)
        rows, remarks = zip(
            *(next(found) for _ in progress.counted(names, "model", str)), strict=True
        )
    for line in (rows[0], ["---"] * len(rows[0]), *(cells.values() for cells in rows)):
        print(f"| {' | '.join(line)} |")
    print(*(remark for each in remarks for remark in each), "", sep="\n", flush=True)
    return int(any("FAILED" in cells.values() for cells in rows))


if __name__ == "__main__":
    sys.exit(main())
