"""Prints the table of docs/performance.md."""

import argparse
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from minigraph.core import progress
from minigraph.formats import limits
from tools.bench import cases, extremes, models, upstream
from tools.bench.commands import Cost, cost, minigraph
from tools.bench.inference import Work
from tools.bench.race import Entry, race
from tools.bench.table import duration, line, rounded, size, verdict, within
from tools.interpreters import ROOT, python_of
from tools.models.catalogue import MODELS

RELEASE = "4afb13a"
"""The last one of minigraph's, which `make bench` installs."""
OURS = {"PIR": "minigraph", "legacy": "minigraph:legacy"}
PEERS = ("2.6.2", "3.3.1")


class Bench(NamedTuple):
    scratch: Path
    checkout: Path | None


def faster(title: str, ours: float, theirs: float, who: str, target: float | None) -> str:
    goal = verdict(theirs / ours, target) if target else ""
    ratio = f"{rounded(theirs / ours)} times faster"
    return line(title, duration(ours), f"{who}: {duration(theirs)}", ratio, goal)


def multiple(
    title: str, ours: float, base: float, what: str, limit: float, unit: Callable[[float], str]
) -> str:
    ratio = f"{rounded(ours / base)} times"
    return line(title, unit(ours), f"{what}: {unit(base)}", ratio, within(ours / base, limit))


def tests(bench: Bench) -> Iterator[str]:
    def seconds(work: Work) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    if bench.checkout is None:
        yield line("Paddle's own test files", "not run: name a checkout", "", "", "")
        return
    *works, count = upstream.contestants(bench.checkout, bench.scratch)
    rounds = [list(map(seconds, works)) for _ in range(3)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    yield faster(f"{count} of Paddle's own tests, `--as-paddle`", ours, theirs, "3.3.1", 6)


def items(_: Bench) -> Iterator[str]:
    def per_item(python: Path, checkout: Path) -> float:
        suite = ["-q", "-k", "pir", "--place", "cpu", "legacy_tests", "pir_tests"]
        spent = cost(python, "-m", "pytest", *suite, cwd=checkout)
        counts = re.findall(r"(\d+) (?:passed|skipped)", spent.output.splitlines()[-1])
        return spent.cpu_seconds / sum(map(int, counts))

    old = per_item(python_of(RELEASE), python_of(RELEASE).parents[1] / "source")
    yield faster(
        "CPU time for an item of `make pir`", per_item(python_of(None), ROOT), old, RELEASE, 2
    )


def small(_: Bench) -> Iterator[str]:
    rows: list[tuple[str, Callable[[str], Work], int, int | None]] = [
        ("Import", cases.importing, 9, 5),
        ("Small case: build, gradients, first run", cases.first_run, 25, 8),
        ("Both, in a new process", partial(cases.in_a_new_process, str(ROOT)), 9, None),
    ]
    for title, case, rounds, target in rows:
        entries = {ir: Entry(partial(case, name)) for ir, name in OURS.items()}
        entries |= {release: Entry(partial(case, "paddle"), release) for release in PEERS}
        laps = race(entries, rounds)
        ours, theirs = max(laps[ir] for ir in OURS), min(laps[release] for release in PEERS)
        yield faster(title, ours, theirs, "Paddle", target)


def inference(bench: Bench) -> Iterator[str]:
    found = list(models.ratios(bench.scratch))
    ours = statistics.geometric_mean(ours for _, ours, _ in found)
    theirs = statistics.geometric_mean(theirs for _, _, theirs in found)
    yield faster(f"One inference, geometric mean of {len(found)} models", ours, theirs, "Paddle", 2)
    name, ours, theirs = min(found, key=lambda each: each[2] / each[1])
    yield faster(f"... the worst of them, {name}", ours, theirs, "Paddle", 0.7)


def _convert(model: Path, to: Path, *more: str, python: Path | None = None) -> Cost:
    return minigraph("convert", model, "-o", to, "--force", "--place=cpu", *more, python=python)


def memory(bench: Bench) -> Iterator[str]:
    model, out, page = (
        MODELS["ocrv4_det"].folder(),
        bench.scratch / "m.json",
        "--shape=x=1,3,960,960",
    )
    run = minigraph("run", model, page, "--place=cpu").megabytes
    for title, spent in {
        "Memory of `convert`, ocrv4_det at 960x960": _convert(model, out, page),
        "... of `diff`": minigraph("diff", model, out, page, "--place=cpu"),
        "... of export to ONNX": _convert(model, out.with_name("m.onnx"), page),
    }.items():
        yield multiple(title, spent.megabytes, run, "`run`", 3, size)

    few, many = (extremes.loop(bench.scratch / f"loop{n}", n) for n in (10_000, 100_000))
    base, peak = (_convert(each, out).megabytes for each in (few, many))
    yield multiple(
        "... of `convert`, a loop of 100,000 iterations", peak, base, "10,000", 1.1, size
    )

    heavy = extremes.heavy(bench.scratch / "heavy")
    for title, spent, limit in [
        ("... of `convert`, 1 GB of weights", _convert(heavy, out), 2200),
        ("... of `inspect`", minigraph("inspect", heavy), 150),
    ]:
        yield line(title, size(spent.megabytes), "", "", within(spent.megabytes, limit, " MB"))


def graphs(bench: Bench) -> Iterator[str]:
    out = bench.scratch / "graph.json"
    few, many = (extremes.fan(bench.scratch / f"fan{n}", n) for n in (1000, 4000))
    base, seconds = (_convert(each, out).seconds for each in (few, many))
    yield multiple("`convert` of a value with 4,000 users", seconds, base, "1,000", 4, duration)

    chain = extremes.chain(bench.scratch / "chain", 100_000)
    ours, old = (_convert(chain, out, python=each).seconds for each in (None, python_of(RELEASE)))
    yield faster("`convert` of a chain of 100,000 ops", ours, old, RELEASE, 3)

    huge = extremes.beyond_the_limit(bench.scratch / "huge", limits.OPS + 1)
    seconds = minigraph("inspect", huge, status=2).seconds
    yield line("Refusing over 1,000,000 ops", duration(seconds), "", "", within(seconds, 3, " s"))


GROUPS: dict[str, Callable[[Bench], Iterator[str]]] = {
    group.__name__: group for group in (tests, items, small, inference, memory, graphs)
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.bench", description=__doc__)
    parser.add_argument("--only", action="append", choices=list(GROUPS))
    parser.add_argument("--checkout", type=lambda path: Path(path).expanduser().resolve())
    options = parser.parse_args()
    print("| Work | minigraph | Beside | Ratio | Target |", "|---" * 5 + "|", sep="\n")
    with tempfile.TemporaryDirectory() as scratch, progress.shown():
        for name in progress.counted(options.only or list(GROUPS), "group", str):
            for text in GROUPS[name](Bench(Path(scratch), options.checkout)):
                print(text, flush=True)


if __name__ == "__main__":
    main()
