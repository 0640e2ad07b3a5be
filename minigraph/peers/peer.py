"""Starting a worker, sending it jobs, and replacing it when it dies."""

import os
import signal
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import ParamSpec, Self, TypeVar

from minigraph.peers import worker
from minigraph.peers.outcomes import Crashed, Failure, Hung, Raised, Returned
from minigraph.peers.processes import Fork, Interpreter

P = ParamSpec("P")
T = TypeVar("T")

_STARTUP_SECONDS = 120
_EXIT_SECONDS = 5


class PeerError(Exception):
    """A peer could not start, or a job failed whose value was required."""


class Peer:
    """Another interpreter, with one warm worker that runs a job at a time.

        with Peer(python, setup=jobs.import_paddle, timeout=10) as peer:
            outcome = peer.run(jobs.relu, np.ones(3))

    A job is a top-level function. The worker loads its file by path, so that file must import only
    what the peer has. Arguments may be built-in values, paths, NumPy's arrays and scalars of
    numbers, and partials of other jobs; results likewise.

    The first job starts the worker, and so does the next after a crash, a hang or `close`. Each new
    worker runs `setup` first, outside any job's `timeout`. With `retry`, a job that crashes or
    hangs after others gets a second try in a new worker, since they may have corrupted the old one.

    With `forks`, `setup` runs once, and each worker is a fork of that process, so a new one costs
    milliseconds. `setup` must then start no thread and open no device.
    """

    def __init__(
        self,
        python: str | Path,
        *,
        setup: Callable[[], object] = worker.ping,
        timeout: float = 120,
        retry: bool = False,
        forks: bool = False,
        env: Mapping[str, str] | None = None,
        cwd: str | Path | None = None,
    ) -> None:
        # Not resolved, since a virtual environment's interpreter is a link to one outside it.
        self.python = os.path.abspath(python) if os.path.dirname(python) else str(python)
        self.timeout = timeout
        self._setup, self._retry, self._cwd = setup, retry, cwd
        self._env = {**os.environ, **(env or {})}
        self._forks = forks
        self._origin: Interpreter | None = None
        self._worker: Interpreter | Fork | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.renew()
        if self._origin:
            self._origin.end()
            self._origin = None

    def renew(self) -> None:
        """The next job gets a new worker."""
        self._end_worker(0)

    def run(self, job: Callable[P, T], /, *args: P.args, **kw: P.kwargs) -> Returned[T] | Failure:
        bound, may_retry = partial(job, *args, **kw), self._retry and self._worker is not None
        outcome = self._attempt(bound, self.timeout)
        if may_retry and isinstance(outcome, Crashed | Hung):
            return self._attempt(bound, self.timeout)
        return outcome

    def call(self, job: Callable[P, T], /, *args: P.args, **kw: P.kwargs) -> T:
        """The job's value. Any other outcome raises `PeerError`."""
        outcome = self.run(job, *args, **kw)
        if isinstance(outcome, Returned):
            return outcome.value
        raise PeerError(f"a job failed in {self.python}: {_in_full(outcome)}")

    def _attempt(self, job: Callable[[], T], timeout: float) -> Returned[T] | Failure:
        request = worker.encode((job, timeout))
        try:
            value, error = worker.decode(self._started().exchange(request, timeout))
        except (EOFError, ConnectionError, TimeoutError) as lost:
            crash = self._end_worker(0 if isinstance(lost, TimeoutError) else _EXIT_SECONDS)
            if crash and crash.status == -signal.SIGINT:  # Ctrl-C, which only the main thread sees
                raise KeyboardInterrupt from None
            return crash or Hung(timeout)
        except BaseException:
            self.close()  # or the next job would get this one's reply
            raise
        return Raised(*error) if error else Returned(value)

    def _end_worker(self, patience: float) -> Crashed | None:
        process, self._worker = self._worker, None
        return process.end(patience) if process else None

    def _started(self) -> Interpreter | Fork:
        if self._worker is None and self._origin:
            try:
                self._worker = Fork(self._origin)
            except (EOFError, OSError):  # the origin has died
                self.close()
        if self._worker is None:
            try:
                self._worker = interpreter = Interpreter(self.python, self._env, self._cwd)
            except OSError as error:
                raise PeerError(f"cannot start {self.python}: {error}") from None
            ready = self._attempt(self._setup, max(self.timeout, _STARTUP_SECONDS))
            if not isinstance(ready, Returned):
                raise PeerError(f"cannot start {self.python}: {_in_full(ready)}")
            if self._forks:
                self._origin, self._worker = interpreter, Fork(interpreter)
        return self._worker


def _in_full(failure: Failure) -> str:
    if isinstance(failure, Raised):
        return f"{failure}\n{failure.traceback}"
    return f"{failure}\n{failure.output}" if isinstance(failure, Crashed) else str(failure)
