"""Plant migration bugs one at a time. Exits 1 unless the tests catch them."""

import argparse
import os
import sys
import time
from collections import Counter
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from minigraph.core.files import BadFile
from minigraph.migration import records
from minigraph.migration.inventory import all_facts
from minigraph.migration.provenance import new_run, this_machine
from minigraph.migration.results_file import write_run
from minigraph.passes.registry import PASSES
from tools.mutants import files, report, under_pytest
from tools.mutants.catalogue import candidates
from tools.mutants.census import Census, take_census
from tools.mutants.edits import Edit
from tools.mutants.files import FILES, FileBug
from tools.mutants.forks import Job, run_all
from tools.mutants.framework import EDITS
from tools.mutants.guards import guard_edits
from tools.mutants.hunt import hunt
from tools.mutants.mutant import FRAMEWORK, Mutant
from tools.mutants.reasons import stated_reasons
from tools.mutants.suite import ROOT, op_tests
from tools.mutants.survey import Unfit, survey
from tools.mutants.verdict import Verdict

Bug = Mutant | Edit | FileBug


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.mutants", description=__doc__)
    parser.add_argument(
        "globs", nargs="*", metavar="OP_GLOB", help=f"ops, passes, {FRAMEWORK!r} or {FILES!r}"
    )
    parser.add_argument("--results", type=Path, metavar="FILE", help="for `minigraph dashboard`")
    options = parser.parse_args(arguments)
    start, run = time.monotonic(), new_run(ROOT)
    run.ops, run.machines = all_facts(ROOT), [this_machine()]
    for glob in options.globs:
        if not any(
            fnmatchcase(op, glob)
            for op in [FRAMEWORK, FILES, *PASSES, *(op.name for op in run.ops)]
        ):
            parser.error(f"no op matches {glob!r}")

    def is_chosen(op: str) -> bool:
        return any(fnmatchcase(op, glob) for glob in options.globs or ["*"])

    reasons = [reason for reason in stated_reasons() if is_chosen(reason.op)]
    # Before any test is imported, since one could register an op or a pass.
    print("Probing the ops for the mutants that can matter", flush=True)
    census = take_census(candidates(is_chosen))
    edits = [edit for edit in (*EDITS, *guard_edits()) if is_chosen(edit.op)]
    run.mutants_left_out = dict(Counter(census.left_out.values()).most_common())
    try:
        judged, overlooked = _judge(census, edits, is_chosen)
        judged += _judge_files() if is_chosen(FILES) else []
        for mutant, verdict in judged:
            stated = (reason.why for reason in reasons if reason.covers(mutant.op, mutant.name))
            why = None if verdict.caught_by or verdict.fault else next(stated, None)
            run.mutants.append(
                records.Mutant(mutant.op, mutant.kind, mutant.name, verdict.caught_by, why)
            )
        if options.results:
            write_run(options.results, run)
    except (Unfit, BadFile) as error:
        print(error, file=sys.stderr)
        return 2

    print(report.table(run.mutants), end="\n\n")
    print(report.left_out(run.mutants_left_out, len(run.mutants)), end="\n\n")
    for record in run.mutants:
        if record.why_equivalent:
            print(f"equivalent: {record.name}\n    {record.why_equivalent}")
    notes = {mutant.name: _note(verdict) for mutant, verdict in judged}
    problems = report.problems(run.mutants, notes, is_whole=not options.globs)
    problems += report.stale_reasons(reasons, run.mutants)
    problems += report.holes({m.name: census.left_out[m] for m in overlooked})
    for problem in problems:
        print(f"FAILED: {problem}")
    print(f"\n{len(problems)} problem(s), in {time.monotonic() - start:.0f} s")
    return int(bool(problems))


def _judge(
    census: Census, edits: list[Edit], is_chosen: Callable[[str], bool]
) -> tuple[list[tuple[Bug, Verdict]], list[Mutant]]:
    """Each counted mutant's verdict, and those that the census should have counted."""
    if not (census.counted or edits):
        return [], []
    tests = [test for test in op_tests() if test.op is None or is_chosen(test.op)]
    print(f"Running {len(tests)} tests with nothing planted", flush=True)
    targets, overlooked = survey(census, tests)
    print(f"Planting {len(edits) + len(targets)} mutants", flush=True)

    # An edit's own limit must come first, since it is that which ends its pytest.
    jobs = [Job(partial(under_pytest.hunt_edit, e), 2 * under_pytest.TIME_LIMIT) for e in edits]
    jobs += [Job(partial(hunt, target), 30 + 10 * target.seconds) for target in targets]
    verdicts = run_all(jobs, os.cpu_count() or 1)
    under_pytest.require_passing([v.caught_by for v in verdicts[: len(edits)] if v.caught_by])
    mutants: list[Bug] = [*edits, *(target.mutant for target in targets)]
    return list(zip(mutants, verdicts, strict=True)), overlooked


def _judge_files() -> list[tuple[Bug, Verdict]]:
    bugs, tests = files.file_bugs(), files.load_tests()
    print(f"Planting {len(bugs)} mutants in the readers and writers", flush=True)
    jobs = [Job(partial(files.hunt, bug, tests), under_pytest.TIME_LIMIT) for bug in bugs]
    return list(zip(bugs, run_all(jobs, os.cpu_count() or 1), strict=True))


def _note(verdict: Verdict) -> str:
    if verdict.fault:
        return f"no verdict: {verdict.fault}"
    if verdict.tests_run:
        return f"survived {verdict.tests_run} test(s)"
    return "survived: no test has arguments that it changes"


if __name__ == "__main__":
    sys.exit(main())
