"""One real model through every command, and what they write through every peer."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from minigraph.models.arrays import as_npz, read_npz
from minigraph.models.clients import Agreed, Sample, Verdict, jobs, roster, verdict_of
from minigraph.models.clients.jobs import Feed, Outputs, in_executor
from minigraph.peers import Returned
from minigraph.verify.tolerances import SAVED_MODEL_LIMIT
from tools.models.catalogue import RealModel
from tools.models.commands import (
    ConvertReport,
    DiffReport,
    Failed,
    InspectReport,
    minigraph,
    report,
)
from tools.models.peers import LEGACY_PEER, READERS, TARGETS, Reader, model_peer, relative_error
from tools.models.pictures import feed_for
from tools.models.translation import translate

Runner = Callable[[Path, Feed], Outputs]


class Trip:
    """Each check returns the text of its cell in the table, or raises `Failed`."""

    def __init__(self, model: RealModel, scratch: Path) -> None:
        self.name, self.scratch = model.name, scratch
        self.notes: list[str] = []
        self._warnings: dict[Path, list[str]] = {}
        self.facts = report(InspectReport, "inspect", model.folder())
        self.source, self.feed = Path(self.facts.path), scratch / "feed.npz"
        feed = feed_for(model.shapes)
        self.feed.write_bytes(as_npz({x.name: feed[x.name] for x in self.facts.inputs}))
        self.is_legacy = self.facts.format == "legacy"
        self.is_from_paddle_3 = not self.is_legacy or self.name == "slanet_plus"
        self.peer = TARGETS["3.3"] if self.is_from_paddle_3 else LEGACY_PEER
        self.reference = self._in_peer(self.peer, in_executor, self.source)

    @property
    def checks(self) -> dict[str, Callable[[], str]]:
        older = {
            f"Executor {release}": Reader(roster.EXECUTOR, release, ".json")
            for release in list(TARGETS.values())[:-1]
        }
        return {
            "Ops": lambda: str(sum(self.facts.ops.values())),
            "minigraph": self.runs,
            "There and back": self.comes_back,
            **{title: partial(self.runs_in, each) for title, each in (older | READERS).items()},
            "Planted bug": self.finds_a_planted_bug,
        }

    def runs(self) -> str:
        minigraph("run", self.source, "--feed", self.feed, "--out", self.scratch / "out.npz")
        return self._close(list(read_npz(self.scratch / "out.npz").values()))

    def comes_back(self) -> str:
        back = self._pdmodel() if self.is_legacy else self._convert(self._pdmodel(), "back.json")
        there = self._json("3.3") if self.is_legacy else self._pdmodel()
        # On its way back it may take a detour that has the same bits, and other ops.
        for other, exactly in ((there, ()), (back, ("--atol", "0"))):
            pair = self.source, other
            found = report(DiffReport, "diff", *pair, "--grad", "--feed", self.feed, *exactly)
        if weak := [output.name for output in found.outputs if output.weakness]:
            raise Failed(f"these outputs are weak evidence: {weak}")
        forward = sum(op.phase == "forward" for op in found.ops)
        return f"{forward:,} + {len(found.ops) - forward:,}"

    def runs_in(self, reader: Reader) -> str:
        """A fault is the client's only if it has one on the source too."""
        targets = {release: target for target, release in TARGETS.items()}
        is_pir = reader.suffix == ".json"
        graph = self._json(targets.get(reader.interpreter, "3.3")) if is_pir else self._pdmodel()
        ours = self._verdict(reader, graph)
        if isinstance(ours.outcome, Agreed):
            return _short(ours.outcome.error)
        self.notes.append(f"{self.name}: {ours}")
        if ours.workaround:
            if not any(ours.workaround in warning for warning in self._warnings[graph]):
                raise Failed(f"{ours}, and convert did not say so")
            return "without oneDNN"
        own = self._own_file(reader.suffix)
        if own is None or (theirs := self._verdict(reader, own)).is_good:
            raise Failed(str(ours))
        self.notes.append(f"{self.name}, Paddle's own file: {theirs}")
        return "nor Paddle's own"

    def finds_a_planted_bug(self) -> str:
        """The middle batch norm gets another epsilon."""
        document = json.loads(self._json("3.3").read_bytes())
        ops = document["program"]["regions"][0]["blocks"][0]["ops"]
        ops = [op for op in ops if op["#"] not in ("p", "1.data")]
        norms = [number for number, op in enumerate(ops) if op["#"] == "1.batch_norm_"]
        number = norms[len(norms) // 2]
        next(a for a in ops[number]["A"] if a["N"] == "epsilon")["AT"]["D"] = 1000.0
        planted = self.scratch / "planted.json"
        planted.write_text(json.dumps(document))
        planted.with_suffix(".pdiparams").symlink_to(self._json("3.3").with_suffix(".pdiparams"))
        found = report(DiffReport, "diff", self.source, planted, "--feed", self.feed, status=1)
        first = found.first_difference
        if first is None or first.other_location != f"op {number} of {planted}":
            raise Failed(f"op {number} was changed, but diff names {first}")
        return "found"

    def _json(self, target: str) -> Path:
        return self._convert(
            self.source, f"for_{TARGETS[target].replace('.', '_')}.json", "--target", target
        )

    def _pdmodel(self) -> Path:
        return self._convert(self._json("3.3") if self.is_legacy else self.source, "legacy.pdmodel")

    def _convert(self, source: Path, name: str, *options: str) -> Path:
        if not (path := self.scratch / name).exists():
            done = report(
                ConvertReport, "convert", source, "-o", path, "--feed", self.feed, *options
            )
            self._warnings[path] = done.warnings
        return path

    def _own_file(self, suffix: str) -> Path | None:
        """The source, or what Paddle's translator makes of it. Nothing translates to legacy."""
        if self.source.suffix == suffix:
            return self.source
        if not self.is_legacy:
            return None
        if not (path := self.scratch / "translated.json").exists():
            with model_peer(TARGETS["3.3"]) as peer:
                peer.call(translate, self.source, path)
        return path

    def _verdict(self, reader: Reader, graph: Path) -> Verdict:
        expected = {f"{index}": y for index, y in enumerate(self.reference)}
        sample = Sample(read_npz(self.feed), expected)
        with model_peer(reader.interpreter) as peer:
            version = peer.call(jobs.version_of, reader.client.library) or ""
            return verdict_of(reader.client, version, peer, graph, [sample])

    def _in_peer(self, name: str, runner: Runner, graph: Path) -> Outputs:
        with model_peer(name) as peer:
            outcome = peer.run(runner, graph, read_npz(self.feed))
        if not isinstance(outcome, Returned):
            raise Failed(f"{name} cannot run {graph.name}: {outcome}")
        return outcome.value

    def _close(self, outputs: Outputs) -> str:
        if not (error := relative_error(outputs, self.reference)) <= SAVED_MODEL_LIMIT:
            raise Failed(f"it is off by {error:.1e}")
        return _short(error)


def _short(error: float) -> str:
    return f"{error:.0e}".replace("e-0", "e-") if error else "0"
