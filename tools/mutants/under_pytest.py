"""Running the tests against an `Edit`, in a pytest of their own."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.mutants.edits import Edit
from tools.mutants.suite import ROOT
from tools.mutants.survey import Unfit
from tools.mutants.verdict import Verdict

TIME_LIMIT = 120


def hunt_edit(edit: Edit) -> Verdict:
    with TemporaryDirectory() as folder:
        path = Path(folder, "verdict.json")
        options = [f"--mutant={json.dumps(edit)}", f"--mutant-verdict={path}"]
        try:
            done = _pytest("-p", "tools.mutants.plugin", *options, *edit.tests)
        except subprocess.TimeoutExpired:
            return Verdict(fault=f"its tests hung for {TIME_LIMIT} s")
        verdict = Verdict(*json.loads(path.read_text())) if path.exists() else Verdict()
    if verdict.caught_by or verdict.fault or done.returncode == 0:
        return verdict
    return Verdict(fault=f"pytest exited with {done.returncode}: {done.stdout[-500:].strip()}")


def require_passing(tests: Sequence[str]) -> None:
    """A test that fails anyway has caught nothing."""
    if tests and (done := _pytest(*sorted(set(tests)))).returncode:
        raise Unfit(f"a test fails with nothing planted:\n{done.stdout}")


def _pytest(*arguments: str) -> subprocess.CompletedProcess[str]:
    options = ["-qx", "--tb=line", "--place=cpu", "-p", "no:cacheprovider"]
    return subprocess.run(
        [sys.executable, "-m", "pytest", *options, *arguments],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=TIME_LIMIT,
    )
