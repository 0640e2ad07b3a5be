"""A build of Paddle, with one warm worker."""

import re
import tempfile
from functools import partial
from pathlib import Path
from typing import Self

from minigraph.core.types import HostArray
from minigraph.formats.listing import LEGACY_RELEASE, PIR_RELEASES
from minigraph.ir.common.history import Release
from minigraph.migration.records import SubjectFacts
from minigraph.peers import Failure, Peer, Returned
from minigraph.testing.subjects import jobs
from minigraph.testing.subjects.script import Script

TIMEOUT = 10.0


class Subject:
    """Raises `PeerError` if `python` has no Paddle, or that has no such device."""

    def __init__(self, python: str | Path, device: str = "cpu", timeout: float = TIMEOUT) -> None:
        self.python = str(python)
        self._scratch = tempfile.TemporaryDirectory()
        # One thread, since workers run side by side, and a sum's order must not follow the cores.
        env = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TMPDIR": self._scratch.name}
        setup, self._forks = partial(jobs.start, device), device == "cpu"
        self._peer = Peer(python, setup=setup, timeout=timeout, forks=self._forks, env=env)
        try:
            version, commit, is_pir = self._peer.call(jobs.identify)
        except BaseException:
            self.close()
            raise
        name = version if device == "cpu" else f"{version}-{device}"
        self.facts = SubjectFacts(
            name, version, commit, device, ["pir", "pir_translated"] if is_pir else ["legacy"]
        )
        self.release = _release(version, is_pir)

    @property
    def pir_version(self) -> int:
        """Of the newest .json that it reads."""
        return max((n for n, release in PIR_RELEASES.items() if release <= self.release), default=1)

    def run(self, script: Script) -> Returned[list[HostArray]] | Failure:
        return self._peer.run(jobs.run, script.body, script.arrays)

    def distrust_worker(self) -> None:
        """A wrong result may come of a stray write. Replace the worker, where that is cheap."""
        if self._forks:
            self._peer.renew()

    def stop_worker(self) -> None:
        """The next run starts another."""
        self._peer.close()

    def close(self) -> None:
        self.stop_worker()
        self._scratch.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _release(version: str, is_pir: bool) -> Release:
    """A build from source calls itself 0.0.0, and is taken for the newest release with its IR."""
    if numbers := re.match(r"([1-9]\d*)\.(\d+)", version):
        return int(numbers[1]), int(numbers[2])
    return max(PIR_RELEASES.values()) if is_pir else LEGACY_RELEASE
