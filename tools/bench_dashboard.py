"""Times `minigraph dashboard --html` on made-up results: python -m tools.bench_dashboard."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count, islice, product
from pathlib import Path
from random import Random

from minigraph.migration.inventory import all_facts
from minigraph.migration.records import ROUTES, Result, Run, SubjectFacts, SubjectResult
from minigraph.migration.results_file import write_run

PROGRAM = '%1 = pd_op.add(%0, %0) {name="x"} : tensor<3x3xf64>\n' * 20
SUBJECTS = [
    SubjectFacts(version, version, "", "cpu", ["legacy"] if version < "3" else list(ROUTES[1:]))
    for version in ("2.6.2", "3.0.0", "3.3.1")
]


def results(ops: list[str], failing: float) -> Iterator[Result]:
    random = Random(0)
    for number in count():
        op = ops[number % len(ops)]
        case = f"legacy_tests/test_{op}_op.py::TestOp::test_case_{number}"
        for place, route in product(("cpu", "gpu"), ROUTES):
            result = Result(op, route, place, "float32", "gradient" if number % 2 else "forward")
            result.test, result.case = f"{case}[{route}-{place}]", case
            result.largest_error, result.seconds = random.random() * 1e-7, random.random() / 50
            if random.random() < failing:
                result.message = f"Out differs by {result.largest_error}\n{PROGRAM}"
                result.rerun = f"pytest '{result.test}'"
            else:
                result.outcome = "passed"
            yield result


def subject_results(ops: list[str]) -> Iterator[SubjectResult]:
    """One case in seven is refused, as is known, and has a script of 1 KB."""
    for number in count():
        op = ops[number % len(ops)]
        case = f"legacy_tests/test_{op}_op.py::TestOp::test_case_{number}"
        for subject in SUBJECTS:
            for route in subject.routes:
                result = SubjectResult(op, subject.name, route, "float16", "forward", "agrees")
                result.test, result.case = f"{case}[subject-{subject.name}]", case
                if number % 7 == 0:
                    result.outcome, result.known = "refuses", "it has no float16 kernel"
                    result.script = f"# {result.test}\n{PROGRAM}"
                yield result


def seconds_to_render(run: Run, folder: Path) -> float:
    write_run(folder / "results.json", run)
    command = [sys.executable, "-m", "minigraph", "dashboard", "results.json", "--html=page.html"]
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=int, default=100_000)
    size = parser.parse_args().results
    ops = all_facts(Path.cwd())
    names = [op.name for op in ops]
    for failing, asked in ((0, 0), (0.1, 0), (0, size // 5)):
        made_up = list(islice(results(names, failing), size))
        run = Run(datetime.now(UTC), None, False, [], ops, made_up, subjects=SUBJECTS)
        run.subject_results = list(islice(subject_results(names), asked))
        with tempfile.TemporaryDirectory() as folder:
            seconds = seconds_to_render(run, Path(folder))
            megabytes = Path(folder, "page.html").stat().st_size / 1e6
        what = f"{size:,} results, {failing:.0%} failing, and {asked:,} of subjects"
        print(f"{what}: {seconds:.1f} s, {megabytes:.1f} MB page")


if __name__ == "__main__":
    main()
