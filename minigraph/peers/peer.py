"""Starting a worker, sending it jobs, and replacing it when it dies."""

import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import ParamSpec, Self, TypeVar

from minigraph.peers import worker
from minigraph.peers.outcomes import Crashed, Failure, Hung, Raised, Returned

P = ParamSpec("P")
T = TypeVar("T")

_STARTUP_SECONDS = 120
_EXIT_SECONDS = 5
_TAIL_BYTES = 4000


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
    """

    def __init__(
        self,
        python: str | Path,
        *,
        setup: Callable[[], object] = worker.ping,
        timeout: float = 120,
        retry: bool = False,
        env: Mapping[str, str] | None = None,
        cwd: str | Path | None = None,
    ) -> None:
        # Not resolved, since a virtual environment's interpreter is a link to one outside it.
        self.python = os.path.abspath(python) if os.path.dirname(python) else str(python)
        self.timeout = timeout
        self._setup, self._retry, self._cwd = setup, retry, cwd
        self._env = {**os.environ, **(env or {})}
        self._worker: _Worker | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._worker:
            self._worker.kill()
            self._worker = None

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
            assert self._worker
            crash = self._worker.crash(0 if isinstance(lost, TimeoutError) else _EXIT_SECONDS)
            self.close()
            if crash and crash.status == -signal.SIGINT:  # Ctrl-C, which only the main thread sees
                raise KeyboardInterrupt from None
            return crash or Hung(timeout)
        except BaseException:
            self.close()  # or the next job would get this one's reply
            raise
        return Raised(*error) if error else Returned(value)

    def _started(self) -> "_Worker":
        if self._worker is None:
            try:
                self._worker = _Worker(self.python, self._env, self._cwd)
            except OSError as error:
                raise PeerError(f"cannot start {self.python}: {error}") from None
            ready = self._attempt(self._setup, max(self.timeout, _STARTUP_SECONDS))
            if not isinstance(ready, Returned):
                raise PeerError(f"cannot start {self.python}: {_in_full(ready)}")
        return self._worker


class _Worker:
    """One process. Jobs travel on a socket of their own, so nothing that it prints can mix in."""

    def __init__(self, python: str, env: Mapping[str, str], cwd: str | Path | None) -> None:
        with ExitStack() as resources:
            self._output = resources.enter_context(tempfile.TemporaryFile(buffering=0))
            self._channel, theirs = map(resources.enter_context, socket.socketpair())
            self._process = subprocess.Popen(
                [python, "-u", "-X", "faulthandler", worker.__file__, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[theirs.fileno()],
                env=env,
                cwd=cwd,
            )
            theirs.close()
            self._resources = resources.pop_all()

    def exchange(self, request: bytes, timeout: float) -> bytes:
        self._channel.settimeout(timeout)
        worker.send(self._channel, request)
        reply = worker.receive(self._channel)
        self._output.seek(0)  # the process shares this offset
        self._output.truncate()
        return reply

    def crash(self, patience: float) -> Crashed | None:
        """None if it is still running after `patience` seconds."""
        with suppress(subprocess.TimeoutExpired):
            status = self._process.wait(patience)
            self._output.seek(max(self._output.tell() - _TAIL_BYTES, 0))
            return Crashed(status, self._output.read().decode(errors="replace"))
        return None

    def kill(self) -> None:
        with self._resources:
            self._process.kill()
            self._process.wait()


def _in_full(failure: Failure) -> str:
    if isinstance(failure, Raised):
        return f"{failure}\n{failure.traceback}"
    return f"{failure}\n{failure.output}" if isinstance(failure, Crashed) else str(failure)
