"""One real model exported and offloaded, against Paddle's outputs and beside its time."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

import onnxruntime

from minigraph.models.arrays import read_npz
from tools.bench.inference import in_executor, in_onnx_runtime
from tools.bench.race import Entry, race
from tools.models.catalogue import RealModel
from tools.models.checks import Trip
from tools.models.commands import Failed, OffloadReport, report
from tools.models.peers import TARGETS

_MOST_OVERHEAD = 1.1


class Offloading(Trip):
    def __init__(self, model: RealModel, scratch: Path) -> None:
        super().__init__(model, scratch)
        (scratch / "other").mkdir()
        self._other = Trip(model._replace(shapes=model.other_shapes), scratch / "other")
        self._has_one_size = model.other_shapes == model.shapes
        self._is_whole = "while" not in self.facts.ops

    @property
    def checks(self) -> dict[str, Callable[[], str]]:
        return {
            "Exported": partial(self.runs_exported, self),
            "At another size": partial(self.runs_exported, self._other),
            "Offloaded": partial(self.runs_offloaded, self),
            "At another size ": partial(self.runs_offloaded, self._other),
            "Ops left": lambda: str(len(self._run(self).engine.left_behind)),
            "Time / ONNX Runtime's": partial(self.ratio, "alone", _MOST_OVERHEAD),
            "Time / Paddle's": partial(self.ratio, "paddle", 1),
        }

    def runs_exported(self, trip: Trip) -> str:
        if not self._is_whole:
            return "blocked"
        session = onnxruntime.InferenceSession(self._convert(self.source, "whole.onnx"))
        return trip._close(session.run(None, read_npz(trip.feed)))

    def runs_offloaded(self, trip: Trip) -> str:
        if trip is not self and self._has_one_size:
            return "it has one"
        self._run(trip)
        return trip._close(list(read_npz(self.scratch / "out.npz").values()))

    def ratio(self, rival: str, most: float) -> str:
        if rival not in self._seconds:
            return "no file"
        if (ratio := self._seconds["ours"] / self._seconds[rival]) > most:
            raise Failed(f"it takes {ratio:.2f} times as long")
        return f"{ratio:.2f}"

    def _run(self, trip: Trip) -> OffloadReport:
        options = ("--feed", trip.feed, "--out", self.scratch / "out.npz", "--force")
        return report(OffloadReport, "run", self.source, "--engine", "onnxruntime", *options)

    @cached_property
    def _seconds(self) -> dict[str, float]:
        prefix = self._json("3.3").with_suffix("")
        entries = {
            "ours": Entry(partial(in_executor, "minigraph", prefix, self.feed, "onnxruntime")),
            "paddle": Entry(partial(in_executor, "paddle", prefix, self.feed), TARGETS["3.3"]),
        }
        if self._is_whole:
            exported = self._convert(self.source, "whole.onnx")
            entries["alone"] = Entry(partial(in_onnx_runtime, exported, self.feed))
        return race(entries, rounds=15)
