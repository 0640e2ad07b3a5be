"""Runs a checkout's tests of our ops, and then those that fail in real Paddle."""

import argparse
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from minigraph.core import progress
from minigraph.migration.records import Run
from minigraph.migration.results_file import read_run, write_run
from tools.upstream.faults import Finding, in_paddle, whose_fault
from tools.upstream.files import files_for_our_ops


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to pytest.")
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--paddle", type=Path, required=True, help="an interpreter with Paddle")
    parser.add_argument("--results", type=Path, required=True)
    options, for_pytest = parser.parse_known_args()
    checkout = options.checkout.expanduser().resolve()
    if not (files := files_for_our_ops(checkout)):
        parser.error(f"{checkout} has no test/legacy_test with tests of minigraph's ops")

    print(f"{len(files)} files in {checkout}", flush=True)
    command = [sys.executable, "-m", "pytest", "--as-paddle", "-q", "-n", "auto", "--tb=no"]
    command += ["-rN", "-W", "ignore", "-p", "no:cacheprovider", "--timeout", "300"]
    command += [f"--rootdir={checkout}", f"--migration-results={options.results}", *for_pytest]
    if (status := subprocess.run([*command, *files]).returncode) > 1:
        return status

    run = read_run(options.results)
    failed = [test for test in run.paddle_tests if test.outcome == "failed"]
    judge = partial(whose_fault, ask_paddle=partial(in_paddle, options.paddle.absolute(), checkout))
    findings = {}
    with ThreadPoolExecutor(2) as pool, progress.shown():
        for test, finding in zip(
            progress.counted(failed, "failure"), pool.map(judge, failed), strict=True
        ):
            findings[test.test] = finding
            print(f"{finding.verdict}: {test.test}\n  {test.reason}\n  {finding.evidence}")
    set_aside(run, findings)
    write_run(options.results, run)

    verdicts = Counter(finding.verdict for finding in findings.values())
    print(f"{len(failed)} failed", *(f"{n} {verdict}" for verdict, n in verdicts.items()), sep="; ")
    print(f"The results are in {options.results}")
    return int(bool(verdicts["unexplained"] or run.other_failures or run.stopped_early))


def set_aside(run: Run, findings: dict[str, Finding]) -> None:
    """An explained failure is no evidence against an op, and none for it."""
    why = {test: ": ".join(f) for test, f in findings.items() if f.verdict != "unexplained"}
    for result in run.results:
        if result.case in why and result.outcome == "failed":
            result.outcome, result.reason = "skipped", why[result.case]
    for test in run.paddle_tests:
        test.notes += [why[test.test]] if test.test in why else []
    run.other_failures = [f for f in run.other_failures if f.test.partition("[")[0] not in why]


if __name__ == "__main__":
    sys.exit(main())
