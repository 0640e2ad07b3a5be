"""Which missing op to port next, by the models and the upstream tests that it blocks."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec

from minigraph.migration.catalogue import PaddleOp, find
from minigraph.migration.dashboard.commands import Commands
from minigraph.migration.dashboard.demand import Demand
from minigraph.migration.records import PaddleTest

MODELS = Path(__file__).with_name("surveys") / "models.json"
UPSTREAM_TESTS = MODELS.with_name("upstream_tests.json")


@dataclass
class Survey:
    """How many of something each op blocks, by the op's name in the catalogue."""

    source: str
    counts: dict[str, int]

    @classmethod
    def read(cls, path: Path) -> "Survey":
        return msgspec.json.decode(path.read_bytes(), type=cls)


class MissingOp(NamedTuple):
    op: str
    pir_names: Sequence[str]
    models: int
    upstream_tests: int
    command: str


class Ranking(NamedTuple):
    ops: list[MissingOp]
    """The most wanted first."""
    basis: str
    """Where the counts come from."""

    @classmethod
    def of(
        cls,
        missing: Iterable[PaddleOp],
        demand: Demand | None,
        paddle_tests: Sequence[PaddleTest],
        commands: Commands,
    ) -> "Ranking":
        models, tests = _models(demand), _upstream_tests(paddle_tests)
        ops = (
            MissingOp(
                op.name,
                op.pir_names,
                models.counts.get(op.name, 0),
                tests.counts.get(op.name, 0),
                commands.start_port(op.name),
            )
            for op in missing
        )
        return cls(
            sorted(ops, key=lambda each: (-each.models, -each.upstream_tests, each.op)),
            f"Ranked by how many they block of {models.source}, and then of the {tests.source}",
        )


def _models(demand: Demand | None) -> Survey:
    if demand is None:
        return Survey.read(MODELS)
    blockers = (set(map(_in_catalogue, ops)) for ops in demand.blocked_by.values())
    counts = Counter(op for ops in blockers for op in ops)
    return Survey(f"the {len(demand.blocked_by):,} model(s) given", counts)


def _upstream_tests(tests: Sequence[PaddleTest]) -> Survey:
    """A run may cover a few files, or the same tests as the survey, so the larger count stands."""
    survey = Survey.read(UPSTREAM_TESTS)
    reasons = ((test.reason or "").partition(" ") for test in tests if test.outcome == "lacking")
    seen = Counter(_in_catalogue(name) for feature, _, name in reasons if feature == "op")
    if not seen:
        return survey
    return Survey(f"{survey.source}, or the tests in these results", Counter(survey.counts) | seen)


def _in_catalogue(name: str) -> str:
    op = find(name)
    return op.name if op else name
