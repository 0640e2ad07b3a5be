"""The script that runs in a peer's interpreter, and the wire format that both ends use.

A peer may lack minigraph and have an older Python or NumPy. So this file imports only the standard
library and NumPy, and keeps to Python 3.8.
"""

from __future__ import annotations

import importlib.util
import io
import math
import os
import pickle
import signal
import socket
import sys
import time
import traceback
from functools import partial
from multiprocessing.reduction import recvfds
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

FORK = b"fork"
"""The request for a copy of the worker, to serve the socket that follows. The reply is its pid."""
_PICKLE_PROTOCOL = 4
_HEADER_BYTES = 8
_BUILTINS = {type(None), bool, int, float, str, bytes, tuple, list, dict, set, frozenset}
_GRACE_SECONDS = 10
_modules: dict[str, ModuleType] = {}


class _Encoder(pickle.Pickler):
    """Names no class, since NumPy 1 cannot load NumPy 2's pickles, nor Python 3.12 3.13's paths."""

    def persistent_id(self, value: object) -> tuple[object, ...] | None:
        if type(value) in _BUILTINS:
            return None
        if isinstance(value, (np.ndarray, np.generic)):
            if value.dtype.kind not in "biufc" or value.dtype.type.__module__ != "numpy":
                raise TypeError(f"an array of {value.dtype} cannot pass between interpreters")
            kind = "array" if isinstance(value, np.ndarray) else "scalar"
            return kind, value.dtype.str, value.shape, value.tobytes()
        if isinstance(value, complex):
            return "complex", value.real, value.imag
        if isinstance(value, Path):
            return "path", str(value)
        if isinstance(value, partial):
            return "partial", value.func, value.args, value.keywords
        if isinstance(value, FunctionType):
            namespace, name = value.__globals__, value.__name__
            if namespace.get(name) is not value:
                raise TypeError(f"{name} is not a top-level function of its file")
            return "function", namespace["__file__"], name
        raise TypeError(f"a {type(value).__name__} cannot pass between interpreters")


class _Decoder(pickle.Unpickler):
    def persistent_load(self, record: tuple[Any, ...]) -> object:
        kind, *fields = record
        if kind == "complex":
            return complex(*fields)
        if kind == "path":
            return Path(*fields)
        if kind == "partial":
            function, args, keywords = fields
            return partial(function, *args, **keywords)
        if kind == "function":
            file, name = fields
            return getattr(_load(file), name)
        dtype, shape, bits = fields
        array = np.frombuffer(bits, dtype).reshape(shape).copy()
        return array if kind == "array" else array[()]


def _load(file: str) -> ModuleType:
    """By its path, so that the package around it is not imported."""
    if file not in _modules:
        spec = importlib.util.spec_from_file_location(f"_jobs_{len(_modules)}", file)
        if spec is None or spec.loader is None:
            raise ImportError(f"{file} is not a Python module")
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        _modules[file] = module
    return _modules[file]


def encode(value: object) -> bytes:
    buffer = io.BytesIO()
    _Encoder(buffer, _PICKLE_PROTOCOL).dump(value)
    return buffer.getvalue()


def decode(message: bytes) -> Any:
    return _Decoder(io.BytesIO(message)).load()


def send(channel: socket.socket, message: bytes) -> None:
    channel.sendall(len(message).to_bytes(_HEADER_BYTES, "big") + message)


def receive(channel: socket.socket) -> bytes:
    """Raises EOFError if the other end has closed."""
    return _read(channel, int.from_bytes(_read(channel, _HEADER_BYTES), "big"))


def _read(channel: socket.socket, size: int) -> bytes:
    chunks = []
    while size:
        chunk = channel.recv(min(size, 2**20))
        if not chunk:
            raise EOFError
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)


def _reply(request: bytes) -> bytes:
    """The job's value and None, or None and its error."""
    try:
        job, timeout = decode(request)
        # The parent enforces the timeout. This ends a hung worker whose parent has died.
        signal.alarm(math.ceil(timeout) + _GRACE_SECONDS)
        return encode((job(), None))
    except Exception as error:
        return encode((None, (type(error).__name__, str(error), traceback.format_exc())))
    finally:
        signal.alarm(0)


def ping() -> None:
    """A job that shows only that the worker is up."""


def reap(pid: int, patience: float) -> int | None:
    """A job: a copy's exit status, as `subprocess` gives it; or None if it had to be killed."""
    deadline = time.monotonic() + patience
    while not (ended := os.waitpid(pid, os.WNOHANG))[0]:
        if time.monotonic() >= deadline:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            return None
        time.sleep(0.002)
    return -os.WTERMSIG(ended[1]) if os.WIFSIGNALED(ended[1]) else os.WEXITSTATUS(ended[1])


def serve(channel: socket.socket) -> None:
    while True:
        try:
            request = receive(channel)
        except EOFError:
            return
        if request != FORK:
            send(channel, _reply(request))
            continue
        [given] = recvfds(channel, 1)
        if pid := os.fork():
            os.close(given)
            send(channel, encode(pid))
        else:
            channel.close()
            channel = socket.socket(fileno=given)


if __name__ == "__main__":
    # This folder's modules must not hide those that a job imports.
    sys.path[:] = [entry for entry in sys.path if Path(entry) != Path(__file__).resolve().parent]
    with socket.socket(fileno=int(sys.argv[1])) as parent:
        parent.set_inheritable(False)
        serve(parent)
