"""Prints the table of docs/performance.md."""

import argparse
import statistics
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from minigraph.formats.loading import SavedModel
from minigraph.formats.saving import encode
from minigraph.ir import legacy, pir
from minigraph.models.arrays import as_npz
from tools.bench import cases, memory
from tools.bench.inference import Work, in_executor
from tools.bench.race import Entry, Lap, race
from tools.bench.table import duration, line, verdict, within
from tools.models.catalogue import MODELS
from tools.models.pictures import feed_for

OURS = {"PIR": "minigraph", "legacy": "minigraph:legacy"}
PEERS = ("2.6.2", "3.3.1")
MEGABYTE = 2**20
Laps = dict[str, Lap]


def raced(
    case: Callable[[str], Work],
    releases: tuple[str, ...] = PEERS,
    numpy: bool = False,
    rounds: int = 25,
) -> Laps:
    """`case` is given the name of each framework."""
    entries = {ir: Entry(partial(case, name)) for ir, name in OURS.items()}
    entries |= {release: Entry(partial(case, "paddle"), release) for release in releases}
    if numpy:
        entries["NumPy"] = Entry(partial(case, "numpy"))
    return race(entries, rounds)


def row(title: str, laps: Laps, target: float, per: int = 1) -> str:
    """The slower of our IRs is held against the faster Paddle."""

    def cell(lap: Lap | None) -> str:
        return duration(lap.seconds / per) if lap else ""

    paddle = min(laps[peer] for peer in PEERS if peer in laps)
    ratio = paddle.seconds / max(laps[ir].seconds for ir in OURS)
    cells = map(cell, (laps["PIR"], laps["legacy"], paddle, laps.get("NumPy")))
    return line(title, *cells, f"{ratio:.3g}", verdict(ratio, target))


def memory_row(megabytes: dict[str, float], limit: float) -> str:
    paddle = min((megabytes[peer] for peer in PEERS if peer in megabytes), default=None)
    sizes = megabytes["PIR"], megabytes["legacy"], paddle, megabytes.get("NumPy")
    cells = ("" if size is None else f"{size:,.1f} MB" for size in sizes)
    goal = within(max(megabytes[ir] for ir in OURS), limit, " MB")
    return line("... peak memory", *cells, "", goal)


def resident(laps: Laps) -> dict[str, float]:
    return {name: lap.megabytes for name, lap in laps.items()}


def small(_: Path) -> Iterator[str]:
    yield row("Import", laps := raced(cases.importing, numpy=True, rounds=9), 5)
    yield memory_row(resident(laps), 60)
    yield row("Small case: build, gradients, first run", raced(cases.first_run), 10)
    tiny, large = (partial(cases.small_case, shape=shape) for shape in ([32, 64], [4096, 1024]))
    yield row("Small case, warm", raced(tiny, numpy=True), 3)
    yield row("Per op, in a chain", raced(cases.chain, numpy=True), 4, per=cases.CHAIN)
    yield row("Small case on 4096x1024", raced(large, numpy=True), 3)


def checks(_: Path) -> Iterator[str]:
    usual, exhaustive = (partial(cases.gradient_check, exhaustive=e) for e in (False, True))
    yield row("Gradient check of 2,048 elements", raced(usual, rounds=9), 100)
    yield row("The same, exhaustive", raced(exhaustive, rounds=15), 5)


def long(_: Path) -> Iterator[str]:
    tenth, whole = (
        raced(partial(cases.long_program, length=length), PEERS[:1], rounds=3)
        for length in (5_000, 50_000)
    )
    yield row("Build, differentiate and translate 50,000 ops", whole, 5)
    yield memory_row(resident(whole), whole[PEERS[0]].megabytes / 3)
    growth = {name: whole[name].seconds / tenth[name].seconds for name in whole}
    goal = within(max(growth[ir] for ir in OURS), 12)
    yield line("... time over 5,000 ops'", *(f"{g:.3g}" for g in growth.values()), "", "", goal)


def models(scratch: Path) -> Iterator[str]:
    ratios = []
    for name, model in MODELS.items():
        source, feed = SavedModel.at(model.folder()).load(), scratch / "feed.npz"
        feed.write_bytes(as_npz(arrays := feed_for(model.shapes)))
        entries = {}
        for ir, peer, suffix in (("PIR", "3.3.1", "json"), ("legacy", "2.6.2", "pdmodel")):
            encode(source, graph := scratch / ir / f"model.{suffix}").write()
            prefix = graph.with_suffix("")
            entries[ir] = Entry(partial(in_executor, OURS[ir], prefix, feed))
            entries[peer] = Entry(partial(in_executor, "paddle", prefix, feed), peer)
        laps = race(entries, rounds=11)
        ratios.append(min(laps[p] for p in PEERS).seconds / max(laps[ir] for ir in OURS).seconds)
        yield row(f"One inference of {name}", laps, 0.5)
        peaks = {
            "PIR": memory.peak(scratch / "PIR/model", arrays, pir.Program) / MEGABYTE,
            "legacy": memory.peak(scratch / "legacy/model", arrays, legacy.Program) / MEGABYTE,
        }
        yield memory_row(peaks, memory.limit(scratch / "PIR/model", arrays) / MEGABYTE)
    mean = statistics.geometric_mean(ratios)
    yield line("The models' geometric mean", *[""] * 4, f"{mean:.3g}", verdict(mean, 1))


def convert(scratch: Path) -> Iterator[str]:
    source = MODELS["ocrv4_rec"].folder() / "inference"
    case = partial(cases.converting, source=str(source), target=str(scratch / "converted"))
    yield row("Whole `convert` of ocrv4_rec", raced(case, PEERS[1:], rounds=7), 1)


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
