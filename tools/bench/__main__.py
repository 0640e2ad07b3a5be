"""Prints the table of docs/performance.md."""

import argparse
import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from minigraph.formats.loading import SavedModel
from minigraph.formats.saving import encode
from tools.bench.cases import CHAIN
from tools.bench.race import Entry, Lap, race
from tools.bench.table import duration, line, verdict
from tools.models.catalogue import MODELS
from tools.models.pictures import feed_for

OURS = {"PIR": "minigraph", "legacy": "minigraph:legacy"}
PEERS = ("2.6.2", "3.3.1")
Laps = dict[str, Lap]


def raced(
    work: str, *arguments: Any, peers: tuple[str, ...] = PEERS, numpy: bool = False, rounds: int = 7
) -> Laps:
    names = {**OURS, **dict.fromkeys(peers, "paddle"), **({"NumPy": "numpy"} if numpy else {})}
    return race(
        {
            title: Entry(
                f"tools.bench.cases:{work}", [name, *arguments], title if title in peers else None
            )
            for title, name in names.items()
        },
        rounds,
    )


def row(title: str, laps: Laps, target: float | None, per: int = 1, memory: bool = False) -> str:
    """The slower of our IRs is held against the faster Paddle."""

    def cell(lap: Lap | None) -> str:
        return duration(lap.seconds / per) + f", {lap.megabytes:.0f} MB" * memory if lap else ""

    paddle = min(laps[peer] for peer in PEERS if peer in laps)
    ratio = paddle.seconds / max(laps[ir].seconds for ir in OURS)
    goal = "" if target is None else verdict(ratio, target)
    cells = map(cell, (laps["PIR"], laps["legacy"], paddle, laps.get("NumPy")))
    return line(title, *cells, f"{ratio:.3g}", goal)


def small(_: Path) -> Iterator[str]:
    yield row("Import", raced("importing", numpy=True, rounds=3), 5, memory=True)
    yield row("Small case: build, gradients, first run", raced("first_run"), 10)
    yield row("Small case, warm", raced("small_case", [32, 64], numpy=True), 3)
    yield row("Per op, in a chain", raced("chain", numpy=True), 4, per=CHAIN)
    yield row("Small case on 4096x1024", raced("small_case", [4096, 1024], numpy=True), 3)


def checks(_: Path) -> Iterator[str]:
    yield row("Gradient check of 2,048 elements", raced("gradient_check", False, rounds=3), 100)
    yield row("The same, exhaustive", raced("gradient_check", True, rounds=3), 5)


def long(_: Path) -> Iterator[str]:
    for length, target in ((5_000, None), (50_000, 5)):
        laps = raced("long_program", length, peers=PEERS[:1], rounds=1 if target else 3)
        yield row(f"Build, differentiate and translate {length:,} ops", laps, target, memory=True)


def models(scratch: Path) -> Iterator[str]:
    ratios = []
    for name, model in MODELS.items():
        source, feed = SavedModel.at(model.folder()).load(), scratch / "feed.npz"
        np.savez(feed, **feed_for(model.shapes))  # type: ignore[arg-type]
        entries = {}
        for ir, peer, suffix in (("PIR", "3.3.1", "json"), ("legacy", "2.6.2", "pdmodel")):
            encode(source, graph := scratch / ir / f"model.{suffix}").write()
            work, files = "tools.bench.inference:in_executor", [graph.with_suffix(""), feed]
            entries[ir] = Entry(work, [OURS[ir], *files])
            entries[peer] = Entry(work, ["paddle", *files], peer)
        laps = race(entries, rounds=5)
        ratios.append(min(laps[p] for p in PEERS).seconds / max(laps[ir] for ir in OURS).seconds)
        yield row(f"One inference of {name}", laps, 0.5)
    mean = statistics.geometric_mean(ratios)
    yield f"| Their geometric mean | | | | | {mean:.3g} | {verdict(mean, 1)} |"


def convert(scratch: Path) -> Iterator[str]:
    files = MODELS["ocrv4_rec"].folder() / "inference", scratch / "converted"
    yield row(
        "Whole `convert` of ocrv4_rec", raced("converting", *files, peers=PEERS[1:], rounds=3), 1
    )


GROUPS: dict[str, Callable[[Path], Iterator[str]]] = {
    group.__name__: group for group in (small, checks, long, models, convert)
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.bench", description=__doc__)
    parser.add_argument("--only", action="append", choices=list(GROUPS))
    chosen = parser.parse_args().only or GROUPS
    print(
        "| Work | PIR | Legacy | Paddle | NumPy | Times faster | Target |",
        "|---" * 7 + "|",
        sep="\n",
    )
    with tempfile.TemporaryDirectory() as scratch:
        for name in chosen:
            for text in GROUPS[name](Path(scratch)):
                print(text, flush=True)


if __name__ == "__main__":
    main()
