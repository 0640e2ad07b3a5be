"""What it takes for a model to keep its answers in another release, and what stands in the way."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from minigraph.core.errors import suggestion
from minigraph.core.files import BadFile
from minigraph.formats import annotations, folders
from minigraph.formats.assembly import Blocker
from minigraph.formats.listing import release_of
from minigraph.formats.loading import SavedModel
from minigraph.formats.model import Model
from minigraph.formats.paddle_kernels import legacy_name
from minigraph.formats.pruning import for_saving
from minigraph.formats.saving import Encoded, encode_for
from minigraph.ir import legacy, pir
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.history import Changed
from minigraph.ir.common.releases import Cause, ClientFault, Finding, Passage
from minigraph.models.capability import limits_met
from minigraph.models.conversion import release_text


class Port(NamedTuple):
    """A model as its target's files."""

    encoded: Encoded
    read_back: SavedModel
    """Those files with their target's meaning, but for the changes that were accepted."""
    blockers: list[Blocker]
    warnings: list[str]
    client_faults: list[str]
    """Those of the warnings that are about a client, and not about an op."""


class Move:
    """Of a saved model to the format that `path` names, in `version` if that is PIR's.

    `accepted` names ops whose blockers are to become warnings.
    """

    def __init__(
        self, saved: SavedModel, path: Path, version: int, accepted: Collection[str] = ()
    ) -> None:
        self.saved, self.path, self.version, self.accepted = saved, path, version, accepted
        self.ir = folders.ir_of(path)
        self.source, self.target = saved.listing.release, release_of(self.ir, version)

    def convert(self, source: Model) -> Port:
        """`source` is the loaded model. Raises if anything blocks."""
        return self._unblocked(self._conversion(source))

    def port(self, model: Model) -> Port:
        """`model` is a rewrite of the loaded one. Raises if anything blocks."""
        return self._unblocked(self._attempt(model, set()))

    def assess(self) -> tuple[list[Blocker], list[str]]:
        """The blockers and the warnings that `convert` would have. It needs no weights."""
        if self.saved.blockers:
            return self.saved.blockers, []
        weights = dict.fromkeys(self.saved.weight_types, np.zeros(0))
        try:
            port = self._conversion(replace(self.saved.graph, weights=weights))
        except NotImplementedError as error:
            return [Blocker(f"a {self.path.suffix}", " ".join(str(error).split()), 1)], []
        return port.blockers, port.warnings

    def _unblocked(self, port: Port) -> Port:
        if port.blockers:
            listed = "".join(f"\n  {blocker}" for blocker in port.blockers)
            raise BadFile(
                self.saved.path,
                f"it would not keep its answers in Paddle {release_text(self.target)}:{listed}\n"
                f"--accept {_plain(port.blockers[0].op)} accepts that for one op",
            )
        return port

    def _conversion(self, source: Model) -> Port:
        """Ops that the target reads as the source's release did are left as they were saved."""
        readings = set(self.saved.passage.found("reading"))
        alike = set(filter(self._target_reads_alike, readings))
        needed = {cause for cause in _causes(alike) if self.saved.reassembled([cause]).blockers}
        alike = {each for each in alike if each.cause not in needed}  # our op refuses it unread
        if alike:  # but a detour for another cause would take such an op in minigraph's meaning
            replaced = self._detoured(self._as_saved(source, _causes(alike)), _causes(alike))
            alike = {each for each in alike if _family(each.op) not in replaced}
        return self._attempt(self._as_saved(source, _causes(alike)), _causes(alike))

    def _as_saved(self, source: Model, unread: set[Cause]) -> Model:
        if not unread:
            return source
        return replace(self.saved.reassembled(unread).graph, weights=source.weights)

    def _detoured(self, model: Model, shared: set[Cause]) -> set[str]:
        writing = Passage(self.target, "detour", shared | self._needs_no_detour(), self.source)
        for_saving(model.in_ir(self.ir), writing)
        return {_family(each.op) for each in writing.found("detour")}

    def _target_reads_alike(self, reading: Finding) -> bool:
        op = _named(reading.op)
        return any(
            rule.kind == "reading" and rule.cause is reading.cause and rule.covers(self.target)
            for form in (op, *op.counterparts)
            if form.ir == self.ir
            for rule in form.release_rules
        )

    def _needs_no_detour(self) -> set[Cause]:
        """Where both releases are older than a change, the op stays as it is."""
        ops = (legacy.LegacyOp.registry | pir.PirOp.registry).values()
        causes = {rule.cause for op in ops for rule in op.release_rules}
        causes -= {reading.cause for reading in self.saved.passage.found("reading")}
        newer = max(self.source, self.target)
        return {c for c in causes if isinstance(c, Changed) and newer < c.release}

    def _attempt(self, model: Model, shared: set[Cause]) -> Port:
        skipped = shared | self._needs_no_detour()
        writing = Passage(self.target, "detour", skipped, self.source)
        encoded, written = encode_for(model, self.path, self.version, writing)
        read_back = SavedModel.decoded(encoded.graph, self.path)

        refusals = writing.found("refusal")
        handled = skipped | {each.cause for each in (*writing.found("detour"), *refusals)}
        refusals += [
            each for each in read_back.passage.found("reading") if each.cause not in handled
        ]
        refusals += self.saved.passage.found("mistake")
        reasons = Counter((each.op, self._explained(each)) for each in refusals)
        reasons.update(annotations.lost(self.saved.graph, written))
        blockers = [Blocker(*reason, times) for reason, times in reasons.items()]
        limits = limits_met(written, self.source, self.target, self.saved.listing.op_counts)
        blockers += limits.blockers

        accepted = self._accepted(blockers, read_back)
        if changed := {each.cause for each in refusals if _plain(each.op) in accepted}:
            read_back = read_back.reassembled(changed)
        caveats = self._caveats(writing.found("caveat"), skipped)
        return Port(
            encoded,
            read_back,
            [blocker for blocker in blockers if _plain(blocker.op) not in accepted],
            [f"accepted: {blocker}" for blocker in blockers if _plain(blocker.op) in accepted]
            + [*map(self._warning, caveats), *limits.warnings],
            [self._warning(each) for each in caveats if isinstance(each.cause, ClientFault)],
        )

    def _accepted(self, blockers: Collection[Blocker], read_back: SavedModel) -> set[str]:
        ops = (*self.saved.listing.op_counts, *read_back.listing.op_counts)
        known = set(map(_plain, (*ops, *(blocker.op for blocker in blockers))))
        own = set(map(_plain, [each.op for each in blockers] or self.saved.listing.op_counts))
        for name in (name for name in self.accepted if _plain(name) not in known):
            raise ValueError(f"--accept: the model has no op {name!r}; {suggestion(name, own)}")
        return set(map(_plain, self.accepted))

    def _caveats(self, in_target: list[Finding], skipped: set[Cause]) -> list[Finding]:
        """The target's faults, and the changes that lie between the two releases."""
        in_source = [
            each
            for each in self.saved.passage.found("caveat")
            if isinstance(each.cause, Changed) and each.cause not in skipped
        ]
        return list({(each.cause, each.detail): each for each in in_source + in_target}.values())

    def _explained(self, finding: Finding) -> str:
        cause = finding.cause
        since = (
            f"since Paddle {release_text(cause.release)}: " if isinstance(cause, Changed) else ""
        )
        return since + ". ".join(filter(None, [cause.what, finding.detail]))

    def _warning(self, finding: Finding) -> str:
        return f"{finding.op}: {self._explained(finding)}"


def _causes(findings: Iterable[Finding]) -> set[Cause]:
    return {each.cause for each in findings}


def _named(op: str) -> Definition:
    definition: Definition = (legacy.LegacyOp.registry | pir.PirOp.registry)[op]
    return definition


def _family(op: str) -> str:
    """One name for an op in both IRs."""
    return legacy_name(_named(op))


def _plain(op: str) -> str:
    return op.removeprefix("pd_op.")
