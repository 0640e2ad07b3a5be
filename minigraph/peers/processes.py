"""A worker's process: a new interpreter, or a fork of one that is already set up."""

import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import partial
from multiprocessing.reduction import sendfds
from pathlib import Path
from typing import IO

from minigraph.peers import worker
from minigraph.peers.outcomes import Crashed

_TAIL_BYTES = 4000
_SECONDS_TO_FORK = 60


class Process:
    """Jobs travel on a socket of their own, so nothing that it prints can mix in."""

    channel: socket.socket
    output: IO[bytes]

    def exchange(
        self, request: bytes, timeout: float, handing: socket.socket | None = None
    ) -> bytes:
        self.output.seek(0)  # the process shares this offset
        self.output.truncate()
        self.channel.settimeout(timeout)
        worker.send(self.channel, request)
        if handing:
            sendfds(self.channel, [handing.fileno()])
        return worker.receive(self.channel)

    def _crashed(self, status: int) -> Crashed:
        self.output.seek(max(self.output.tell() - _TAIL_BYTES, 0))
        return Crashed(status, self.output.read().decode(errors="replace"))


class Interpreter(Process):
    def __init__(self, python: str, env: Mapping[str, str], cwd: str | Path | None) -> None:
        with ExitStack() as resources:
            self.output = resources.enter_context(tempfile.TemporaryFile(buffering=0))
            self.channel, theirs = map(resources.enter_context, socket.socketpair())
            self._process = subprocess.Popen(
                [python, "-u", "-X", "faulthandler", worker.__file__, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self.output,
                stderr=self.output,
                pass_fds=[theirs.fileno()],
                env=env,
                cwd=cwd,
            )
            theirs.close()
            self._resources = resources.pop_all()

    def end(self, patience: float = 0) -> Crashed | None:
        """Kills it if it is still running after `patience` seconds, and then gives None."""
        with self._resources:
            with suppress(subprocess.TimeoutExpired):
                return self._crashed(self._process.wait(patience))
            self._process.kill()
            self._process.wait()
        return None


class Fork(Process):
    def __init__(self, origin: Interpreter) -> None:
        self._origin, self.output = origin, origin.output
        self.channel, theirs = socket.socketpair()
        with theirs, ExitStack() as on_failure:
            on_failure.callback(self.channel.close)
            self._pid: int = worker.decode(origin.exchange(worker.FORK, _SECONDS_TO_FORK, theirs))
            on_failure.pop_all()

    def end(self, patience: float = 0) -> Crashed | None:
        seconds, channel = patience + _SECONDS_TO_FORK, self._origin.channel
        with self.channel:
            try:
                channel.settimeout(seconds)
                worker.send(
                    channel, worker.encode((partial(worker.reap, self._pid, patience), seconds))
                )
                status: int | None = worker.decode(worker.receive(channel))[0]
            except (EOFError, OSError):  # as after Ctrl-C, which its origin gets too
                with suppress(ProcessLookupError):
                    os.kill(self._pid, signal.SIGKILL)
                return self._origin.end(patience)
        return None if status is None else self._crashed(status)
