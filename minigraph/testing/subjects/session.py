"""The subjects and the known differences of one run of pytest."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import pytest

from minigraph.core.files import BadFile
from minigraph.migration.records import SubjectResult
from minigraph.peers import PeerError
from minigraph.testing.subjects.known import Known, read_known
from minigraph.testing.subjects.subject import TIMEOUT, Subject


@dataclass
class Session:
    subjects: list[Subject] = field(default_factory=list)
    known: list[Known] = field(default_factory=list)

    def unused(self, results: Sequence[SubjectResult], config: pytest.Config) -> Iterator[Known]:
        """Those that select no check, although this run should have had one for them."""
        names = {subject.facts.name for subject in self.subjects}
        is_narrowed = config.option.keyword or any("::" in arg for arg in config.args)
        files, ops = {r.case.partition("::")[0] for r in results}, {r.op for r in results}
        for entry in (entry for entry in self.known if entry.subject in (None, *names)):
            file = (entry.test or "").partition("::")[0]
            has_run = file in files if file else entry.op in ops
            is_due = (has_run and not is_narrowed) or not (config.rootpath / file).exists()
            if is_due and not any(map(entry.selects, results)):
                yield entry


_SESSION = pytest.StashKey[Session]()


def session_of(config: pytest.Config) -> Session:
    """The first call starts each subject, so that a wrong path or device stops the run."""
    if _SESSION not in config.stash:
        try:
            config.stash[_SESSION] = _started(config)
        except (PeerError, BadFile) as error:
            raise pytest.UsageError(f"--subject: {error}") from None
    return config.stash[_SESSION]


def _started(config: pytest.Config) -> Session:
    option, folder = config.option, config.invocation_params.dir
    pythons: list[str] = list(dict.fromkeys(option.minigraph_subject or ()))
    device, timeout = option.minigraph_subject_device, option.minigraph_subject_timeout
    files: list[str] = option.minigraph_subject_known or []
    if not pythons and (device or timeout or files):
        raise pytest.UsageError("name an interpreter that has Paddle, with --subject PYTHON")
    if timeout is not None and not timeout > 0:
        raise pytest.UsageError("--subject-timeout must be a positive number of seconds")
    known = [entry for file in files for entry in read_known(folder / file)]

    def start(python: str) -> Subject:
        subject = Subject(python, device or "cpu", timeout or TIMEOUT)
        config.add_cleanup(subject.close)
        return subject

    with ThreadPoolExecutor() as pool:
        subjects = list(pool.map(start, pythons))
    alike = Counter[str]()
    for subject in subjects:
        alike[name := subject.facts.name] += 1
        subject.facts.name = name if alike[name] == 1 else f"{name}-{alike[name]}"
        if config.getoption("dist", "no") != "no" and not hasattr(config, "workerinput"):
            subject.stop_worker()  # xdist's controller runs no test
    return Session(subjects, known)
