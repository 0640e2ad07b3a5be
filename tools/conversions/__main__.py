"""Has Paddle save random programs, converts each, and runs the result in the target release."""

import argparse
import os
import sys
import textwrap
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from minigraph.core import progress
from tools.conversions.sources import forget_other_generators, source_of
from tools.conversions.trials import ROUTES, Ending, Trial, paddle_peer, trials_of

_MOST_REFUSED = 0.03


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m tools.conversions", description=__doc__)
    parser.add_argument("--programs", type=int, default=1000, help="the seeds are 0 and up")
    parser.add_argument("--first", type=int, default=0, help="start from this seed instead")
    parser.add_argument("--seed", type=int, help="run only this one, and show its program")
    parser.add_argument("--route", action="append", choices=[str(route) for route in ROUTES])
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def describe(trial: Trial) -> str:
    command = f"python -m tools.conversions --seed {trial.seed} --route {trial.route}"
    notes = textwrap.indent("\n".join(trial.notes), "    ")
    return f"{trial.ending.value}: {command}\n{notes}".rstrip()


def table(trials: list[Trial]) -> str:
    counts = Counter((trial.route, trial.ending) for trial in trials)
    rows = [
        ["Saved by", "Run in", *(ending.value for ending in Ending)],
        ["---"] * (2 + len(Ending)),
        *(
            [*route, *(str(counts[route, ending]) for ending in Ending)]
            for route in dict.fromkeys(trial.route for trial in trials)
        ),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def is_success(trials: list[Trial]) -> bool:
    endings = Counter(trial.ending for trial in trials)
    return not endings[Ending.DISAGREES] and endings[Ending.REFUSED] < _MOST_REFUSED * len(trials)


def main() -> int:
    args = arguments()
    routes = [route for route in ROUTES if not args.route or str(route) in args.route]
    forget_other_generators()
    if args.seed is not None:
        trials = trials_of(range(args.seed, args.seed + 1), routes)
        for trial in trials:
            source = source_of(args.seed, trial.route.source, paddle_peer(trial.route.source))
            print(f"# {source.graph}", source.script, describe(trial), "", sep="\n")
        return int(not is_success(trials))

    seeds = range(args.first, args.first + args.programs)
    with ProcessPoolExecutor(args.jobs) as pool:
        shares = [seeds[job :: args.jobs] for job in range(args.jobs)]
        others = pool.map(partial(trials_of, routes=routes), shares[1:])
        with progress.shown():  # of this process's share
            found = [trials_of(shares[0], routes), *others]
        trials = sorted((trial for share in found for trial in share), key=lambda t: t.seed)
    for ending in Ending.REFUSED, Ending.DISAGREES:
        print(*(describe(t) + "\n" for t in trials if t.ending is ending), sep="", end="")
    print(f"\n{table(trials)}\n")
    print(f"The sources use {len(set().union(*(t.op_names for t in trials)))} op types.")
    return int(not is_success(trials))


if __name__ == "__main__":
    sys.exit(main())
