"""Run drawn cases of each op in Paddle. Exits 1 on a disagreement that no history explains."""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from fnmatch import fnmatchcase

from minigraph.core import progress
from minigraph.ir.legacy import LegacyOp
from minigraph.migration.inventory import forward_ops
from minigraph.peers import PeerError
from minigraph.testing.subjects.subject import Subject
from tools.interpreters import python_of
from tools.peers.frameworks import NEW, OLD, RELEASES
from tools.search import report
from tools.search.drawing import drawn
from tools.search.hunt import Hunt
from tools.search.origins import table_of


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.search", description=__doc__)
    parser.add_argument("globs", nargs="*", metavar="GLOB", help="legacy ops; by default, all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, default=25, help="for each op; by default, 25")
    parser.add_argument("--release", nargs="+", action="extend", choices=RELEASES)
    parser.add_argument("--scripts", action="store_true", help="print what Paddle ran")
    options = parser.parse_args(arguments)
    if options.cases < 1:
        parser.error("--cases must be at least 1")
    ops, globs = forward_ops(LegacyOp), options.globs or ["*"]
    for glob in globs:
        if not any(fnmatchcase(op.name, glob) for op in ops):
            parser.error(f"no legacy op matches {glob!r}")
    chosen = [op for op in ops if any(fnmatchcase(op.name, glob) for glob in globs)]
    pythons = list(map(python_of, dict.fromkeys(options.release or (OLD, NEW))))
    for python in (python for python in pythons if not python.exists()):
        parser.error(f"there is no {python}; `make search` or `make models` installs it")
    try:
        with ExitStack() as stack, progress.shown():
            subjects = [stack.enter_context(Subject(python)) for python in pythons]
            return search(chosen, subjects, options.seed, options.cases, options.scripts)
    except PeerError as error:
        print(error, file=sys.stderr)
        return 2


def search(
    ops: Sequence[LegacyOp], subjects: Sequence[Subject], seed: int, cases: int, with_scripts: bool
) -> int:
    counts = Counter({"cases": 0, "known": 0, "unexplained": 0})
    for op in progress.counted(ops, "op", lambda op: op.name):
        if not (table := table_of(op)):
            print(f"{op.name}: not searched, since it has no table of cases")
            continue
        hunt = Hunt(subjects)
        for disagreement in hunt.among(drawn(table, seed, cases)):
            counts["unexplained"] += 1
            print(*report.lines(disagreement, with_scripts), sep="\n", end="\n\n", flush=True)
        counts.update(hunt.counts)
    print(f"Seed {seed}: " + ", ".join(f"{count} {what}" for what, count in counts.items()))
    return int(counts["unexplained"] > 0)


if __name__ == "__main__":
    sys.exit(main())
