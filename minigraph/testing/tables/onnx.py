"""A table's cases in an engine, and what the op's ONNX rule must decline."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from minigraph.core import dtypes
from minigraph.core.types import HostArray
from minigraph.testing.auto_scan import Limits
from minigraph.testing.engine_scan import Counts, EngineAutoScanTest, EngineConfig, Shapes
from minigraph.testing.op_case import OpCase
from minigraph.testing.program_config import OpConfig, ProgramConfig, TensorConfig
from minigraph.testing.tables.rows import Case
from minigraph.verify.tolerances import engine_scan_limit

_DOUBLES = {dtypes.float64, dtypes.complex128}


class TableScan(EngineAutoScanTest):
    """A case that says `onnx(...)` runs with fixed and open sizes, in two precisions.

    Any other runs once, if its data is ordinary, and must agree if the engine takes it.
    """

    def __init__(self, cases: Sequence[tuple[Case, OpCase]]) -> None:
        super().__init__()
        self._rows = {
            _program(row, case): (row, case)
            for row, case in cases
            if row.in_onnx is not None or _is_ordinary(case)
        }

    def sample_program_configs(self) -> Iterable[ProgramConfig]:
        return self._rows

    def sample_predictor_configs(
        self, program_config: ProgramConfig
    ) -> Iterator[tuple[EngineConfig, Counts | None, Limits]]:
        row, case = self._rows[program_config]
        for config, counts, limits in super().sample_predictor_configs(program_config):
            if config.precision == "float32":
                limits = (engine_scan_limit(_precision(case)),) * 2
            if row.in_onnx is None:
                yield config, None, limits
                return
            yield config, counts, limits

    def open_axes(self, program_config: ProgramConfig) -> Shapes:
        return {n: range(x.ndim) for n, x in program_config.feed.items() if x.dtype.kind == "f"}

    def expected_counts(self, program_config: ProgramConfig, config: EngineConfig) -> Counts:
        is_half, is_open = config.precision == "float16", bool(config.open_axes)
        only = {"static": not is_open, "open": is_open, "single": not is_half, "half": is_half}
        taken = self._rows[program_config][0].in_onnx
        ends = len(program_config.inputs) + len(program_config.outputs)
        return (1, ends) if (only[taken] if isinstance(taken, str) else taken) else (0, ends + 1)

    def _report_idle(self, *_: object) -> None:
        """A table's attributes are held to its reference."""


def _precision(case: OpCase) -> dtypes.DType:
    """The one that the op computes in. A double exponent does not widen a float32 power."""
    fed = {dtypes.as_dtype(x.dtype) for x in case.feed.values()}
    deciding = (
        case.dtypes_named() - fed if case.dtype is dtypes.float32 else case.dtypes_named() | fed
    )
    return dtypes.float64 if deciding & _DOUBLES else dtypes.float32


def _is_ordinary(case: OpCase) -> bool:
    """Whether its data is finite, wider than 16 bits, and all in slots."""
    slots = set(case.input_names(list(case.inputs)))
    arrays = [*case.feed.values(), *case.expected.values()]
    is_finite = all(np.isfinite(x).all() for x in arrays if dtypes.as_dtype(x.dtype).is_inexact)
    is_half = case.dtype.is_inexact and case.dtype.bits == 16
    return is_finite and not is_half and bool(slots) and slots == case.feed.keys()


def _program(row: Case, case: OpCase) -> ProgramConfig:
    def config(array: HostArray) -> TensorConfig:
        return TensorConfig(data_gen=partial(np.array, array))

    stored = case.input_names(row.onnx_weights)
    weights = {name: config(case.feed[name]) for name in stored}
    inputs = {name: config(x) for name, x in case.feed.items() if name not in stored}
    slot = row.onnx_output or next(iter(case.output_slots))
    outputs = [f"{name}.out" for name in case.output_names(slot)]
    slots = {slot: case.input_names(slot) for slot in case.inputs}
    ops = [OpConfig(case.definition.name, slots, {slot: outputs}, case.attrs)]
    if not inputs:  # a constant goes to an engine only with an op that needs it
        inputs = {"x": config(np.ones(1, case.dtype.numpy))}
        ops.append(OpConfig("elementwise_add", {"X": ["x"], "Y": outputs}, {"Out": ["sum"]}))
        outputs = ["sum"]
    return ProgramConfig(ops, weights, inputs, outputs)
