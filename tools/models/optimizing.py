"""One real model through `minigraph optimize`, and the result through Paddle."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from minigraph.models.arrays import read_npz
from tools.models.checks import Trip, minigraph


class Optimizing(Trip):
    @property
    def checks(self) -> dict[str, Callable[[], str]]:
        return {
            "Ops": lambda: str(sum(self._plain["ops"]["before"].values())),
            "After": lambda: str(sum(self._plain["ops"]["after"].values())),
            "Speed-up": lambda: _speed_up(self._plain),
            "In Paddle": lambda: self._close(
                self._in_peer(self.peer, "executor", _graph(self._plain))
            ),
            "Fused": lambda: str(sum(self._fused["ops"]["after"].values())),
            "Its speed-up": lambda: _speed_up(self._fused),
            "In minigraph": self.runs_fused,
        }

    def runs_fused(self) -> str:
        out = self.scratch / "out.npz"
        minigraph("run", _graph(self._fused), "--feed", self.feed, "--out", out)
        return self._close(list(read_npz(out).values()))

    @cached_property
    def _plain(self) -> Any:
        return self._optimize("plain")

    @cached_property
    def _fused(self) -> Any:
        return self._optimize("fused", "--keep-fused")

    def _optimize(self, name: str, *options: str) -> Any:
        out = (self.scratch / name).with_suffix(".pdmodel" if self.is_legacy else ".json")
        return minigraph("optimize", self.source, "-o", out, "--feed", self.feed, *options)


def _graph(report: Any) -> Path:
    return Path(report["written"][0])


def _speed_up(report: Any) -> str:
    return f"{report['seconds']['before'] / report['seconds']['after']:.2f}"
