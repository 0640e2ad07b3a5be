"""`EngineAutoScanTest`, after Paddle's `TrtLayerAutoScanTest`."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np

from minigraph.core import dtypes
from minigraph.core.errors import MissingExtra
from minigraph.core.places import Place
from minigraph.formats.model import Model
from minigraph.kernels.devices import HOST, device_for
from minigraph.kernels.engines import Engine, ShapeRange
from minigraph.migration.records import Scan
from minigraph.models import running
from minigraph.models.offloading import Offloading, Settings
from minigraph.models.running import Feed
from minigraph.offload.onnx_runtime import OnnxRuntime, as_engine
from minigraph.testing.auto_scan import NUMPY_SEED, AutoScanTest, Limits, reproducing
from minigraph.testing.program_config import ProgramConfig
from minigraph.verify.tolerances import engine_scan_limit

Counts = tuple[int, int]
"""Engine ops, and all others. As in Paddle, each input and each output counts as another op."""

Shapes = dict[str, Sequence[int]]


@dataclass
class EngineParam:
    precision: str = "float32"
    min_subgraph_size: int = 1


@dataclass
class DynamicShape:
    min_input_shape: Shapes = field(default_factory=dict)
    opt_input_shape: Shapes = field(default_factory=dict)
    max_input_shape: Shapes = field(default_factory=dict)


@dataclass
class EngineConfig:
    precision: str = "float32"
    min_subgraph_size: int = 1
    shapes: dict[str, Any] = field(default_factory=dict)
    """Each input's (min, opt, max). A size is open where min and max differ."""
    open_axes: Shapes = field(default_factory=dict)
    """For an input that has no such range."""


@dataclass
class _Tally:
    scans: dict[str, Scan] = field(default_factory=dict)
    checked: list[ProgramConfig] = field(default_factory=list)
    taken: list[ProgramConfig] = field(default_factory=list)


class EngineAutoScanTest(AutoScanTest):
    """Define `sample_program_configs` or `sample_program_config`, and call `run_test`."""

    engine: Engine | str | None = None
    """By default that of `--scan-engine`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.engine_param, self.dynamic_shape = EngineParam(), DynamicShape()

    add_skip_case = AutoScanTest.add_ignore_check_case

    def sample_program_configs(self) -> Iterable[ProgramConfig] | None:
        return None

    def sample_predictor_configs(
        self, program_config: ProgramConfig
    ) -> Iterable[tuple[EngineConfig, Counts | None, Limits]]:
        """By default static and dynamic shapes, each in float32 and in float16."""
        has_doubles = any(x.dtype == float for x in program_config.feed.values())
        limits = {
            "float32": engine_scan_limit(dtypes.float64 if has_doubles else dtypes.float32),
            "float16": engine_scan_limit(dtypes.float16),
        }
        for axes in ({}, self.open_axes(program_config)):
            for precision, limit in limits.items():
                config = EngineConfig(precision, self.engine_param.min_subgraph_size, {}, axes)
                yield config, self.expected_counts(program_config, config), (limit, limit)

    def open_axes(self, program_config: ProgramConfig) -> Shapes:
        """By default the first of each input."""
        return {name: [0] for name in program_config.inputs}

    def expected_counts(self, program_config: ProgramConfig, config: EngineConfig) -> Counts:
        """By default one engine op takes everything."""
        return 1, len(program_config.inputs) + len(program_config.outputs)

    def create_inference_config(self) -> EngineConfig:
        """Of `engine_param` and `dynamic_shape` as they are now."""
        ends = list(vars(self.dynamic_shape).values())
        if len({frozenset(each) for each in ends}) > 1:
            raise ValueError("dynamic_shape's min, opt and max must name the same inputs")
        shapes = {name: tuple(list(each[name]) for each in ends) for name in ends[0]}
        return EngineConfig(**vars(self.engine_param), shapes=shapes)

    def run_test(self, max_examples: int = 50, *, reason: str = "") -> None:
        """`max_examples` is for programs that are drawn. A generator's are all checked."""
        for place in self._trial.places:
            np.random.seed(NUMPY_SEED)
            tally, programs = _Tally(), self.sample_program_configs()
            check = partial(self._try, place, tally, reason)
            if programs is None:
                self._draw(max_examples, check, None)
            for program in programs or ():
                check(program)
            assert tally.checked, "no program was checked, or each gave only zeros"
            assert tally.taken, "no program was offloaded, so the scan shows nothing"
            self._report_idle(tally.scans.values(), tally.checked, tally.taken)

    def check_program(
        self,
        program_config: ProgramConfig,
        config: EngineConfig,
        counts: Counts,
        limits: Limits,
        *,
        reason: str = "",
    ) -> None:
        """One program, as a scan checks each."""
        for place in self._trial.places:
            self._check(program_config, config, counts, limits, place, reason)

    def _try(self, place: Place, tally: _Tally, reason: str, program: ProgramConfig) -> None:
        if not self.is_program_valid(program):
            return
        outcomes = []
        for config, counts, limits in self.sample_predictor_configs(program):
            scans = list(self._scans(place, tally, program))
            if why := self._why_ignored(program, config):
                for scan in scans:
                    scan.ignored[why] = scan.ignored.get(why, 0) + 1
                continue
            with reproducing("EngineAutoScanTest", program, config, counts, limits):
                done, error = self._check(program, config, counts, limits, place, reason)
            if error is not None:
                taken = set(done.result.taken) - {miss.location for miss in done.result.left_behind}
                for scan, op in zip(scans, done.source.program.global_block().ops, strict=True):
                    scan.count(str(op.origin.location) in taken, error)
                outcomes.append(bool(done.result.subgraphs))
        if outcomes:
            tally.checked.append(program)
        if any(outcomes):
            tally.taken.append(program)

    def _scans(self, place: Place, tally: _Tally, program: ProgramConfig) -> Iterator[Scan]:
        """One for each of its ops, on record before anything can fail."""
        engine = self._engine("float32").name
        for op in program.ops:
            if op.type not in tally.scans:
                tally.scans[op.type] = Scan("engine", op.type, place.label, engine=engine)
                self._trial.scans.append(tally.scans[op.type])
            yield tally.scans[op.type]

    def _engine(self, precision: str) -> Engine:
        chosen = self.engine or self._trial.engine
        if chosen == "onnxruntime:tensorrt":
            chosen = f"{chosen}:{precision}"
        try:
            return _named_engine(chosen) if isinstance(chosen, str) else as_engine(chosen)
        except MissingExtra as error:
            self.skipTest(str(error))

    def _check(
        self,
        program: ProgramConfig,
        config: EngineConfig,
        counts: Counts | None,
        limits: Limits,
        place: Place,
        reason: str,
    ) -> tuple[Offloading, float | None]:
        """Only TensorRT lowers a precision itself. For any other engine the program is cast."""
        if config.precision not in ("float32", "float16"):
            raise ValueError(f"precision must be 'float32' or 'float16', not {config.precision!r}")
        engine, device = self._engine(config.precision), device_for(place)
        if config.precision == "float16" and getattr(engine, "precision", None) != "float16":
            program = _in_float16(program)
        open_axes = config.open_axes | {
            name: [axis for axis, (a, b) in enumerate(zip(low, high, strict=True)) if a != b]
            for name, (low, _, high) in config.shapes.items()
        }
        source = program.as_model(open_axes)
        done = Offloading(source, Settings(engine, (), config.min_subgraph_size, config.shapes))
        others = [name for name in done.model.op_names if name != "onnx_engine"]
        found = len(done.result.subgraphs), len(others) + len(source.inputs) + len(source.outputs)
        assert counts is None or found == tuple(counts), (
            f"there are {found} engine and other ops, not {counts}, for {config}. The others are "
            f"feeds, fetches and {others}; why: {[miss.reason for miss in done.result.left_behind]}"
        )
        precision = dtypes.float16 if config.precision == "float16" else None
        errors = []
        for feed in (program.feed, *_other_feeds(source, program.feed, open_axes, config)):
            before, after = (running.run(model, feed, device) for model in (source, done.model))
            errors.append(self._compare(after, before, limits, reason, precision))
        return done, max((error for error in errors if error is not None), default=None)


def _other_feeds(source: Model, feed: Feed, open_axes: Shapes, config: EngineConfig) -> list[Feed]:
    """One with each input twice as long on its first open axis, if the program takes that."""
    longer = dict(feed)
    for name, axes in open_axes.items():
        if axis := [axis for axis in axes if axis < feed[name].ndim][:1]:
            longer[name] = np.concatenate([feed[name], np.flip(feed[name])], axis[0])
    if any(not ShapeRange(*span).holds(longer[name].shape) for name, span in config.shapes.items()):
        return []
    try:
        running.run(source, longer, HOST)
    except ValueError:
        return []
    return [longer] if open_axes else []


def _in_float16(program: ProgramConfig) -> ProgramConfig:
    """But for the weights of its norms, which Paddle keeps in float32."""
    half = copy.deepcopy(program).set_input_type(np.float16)
    norms = (op for op in program.ops if op.type.endswith("_norm"))
    names = {name for op in norms for slot in op.inputs.values() for name in slot}
    half.weights |= {name: x for name, x in program.weights.items() if name in names}
    return half


@cache
def _named_engine(name: str) -> Engine:
    engine = as_engine(name)
    assert isinstance(engine, OnnxRuntime)
    engine.threads = 1  # to start more takes longer than a scan's program runs
    return engine
