"""One real model through `minigraph optimize`, and the result through Paddle."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from minigraph.models.arrays import read_npz
from minigraph.models.clients.jobs import in_executor
from tools.models.checks import Trip
from tools.models.commands import OptimizeReport, minigraph, report


class Optimizing(Trip):
    @property
    def checks(self) -> dict[str, Callable[[], str]]:
        return {
            "Ops": lambda: str(sum(self._plain.ops.before.values())),
            "After": lambda: str(sum(self._plain.ops.after.values())),
            "Speed-up": lambda: _speed_up(self._plain),
            "In Paddle": lambda: self._close(
                self._in_peer(self.peer, in_executor, _graph(self._plain))
            ),
            "Fused": lambda: str(sum(self._fused.ops.after.values())),
            "Its speed-up": lambda: _speed_up(self._fused),
            "In minigraph": self.runs_fused,
        }

    def runs_fused(self) -> str:
        out = self.scratch / "out.npz"
        minigraph("run", _graph(self._fused), "--feed", self.feed, "--out", out)
        return self._close(list(read_npz(out).values()))

    @cached_property
    def _plain(self) -> OptimizeReport:
        return self._optimize("plain")

    @cached_property
    def _fused(self) -> OptimizeReport:
        return self._optimize("fused", "--keep-fused")

    def _optimize(self, name: str, *flags: str) -> OptimizeReport:
        out = (self.scratch / name).with_suffix(".pdmodel" if self.is_legacy else ".json")
        return report(
            OptimizeReport, "optimize", self.source, "-o", out, "--feed", self.feed, *flags
        )


def _graph(optimized: OptimizeReport) -> Path:
    return Path(optimized.written[0])


def _speed_up(optimized: OptimizeReport) -> str:
    return f"{optimized.seconds.before / optimized.seconds.after:.2f}"
