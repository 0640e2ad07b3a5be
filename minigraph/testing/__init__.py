"""Paddle's test harness, run by three routes on every place. See docs/testing.md."""

import ml_dtypes  # noqa: F401  (so that a test can ask NumPy for "bfloat16")

from minigraph.migration.outside import import_installed
from minigraph.testing.auto_scan import IgnoreReasons
from minigraph.testing.bfloat16 import convert_float_to_uint16, convert_uint16_to_float
from minigraph.testing.engine_scan import EngineAutoScanTest, EngineConfig
from minigraph.testing.gaps import known_gap
from minigraph.testing.idle_attributes import IdleAttributeWarning
from minigraph.testing.op_test import OpTest, skip_check_grad_ci
from minigraph.testing.pass_scan import PassAutoScanTest
from minigraph.testing.program_config import OpConfig, ProgramConfig, TensorConfig
from minigraph.testing.tables.classes import api_cases, op_cases
from minigraph.testing.tables.rows import DTYPE, Call, Case
from minigraph.testing.trial import get_places

__all__ = [
    "DTYPE",
    "Call",
    "Case",
    "EngineAutoScanTest",
    "EngineConfig",
    "IdleAttributeWarning",
    "IgnoreReasons",
    "OpConfig",
    "OpTest",
    "PassAutoScanTest",
    "ProgramConfig",
    "TensorConfig",
    "api_cases",
    "convert_float_to_uint16",
    "convert_uint16_to_float",
    "get_places",
    "known_gap",
    "op_cases",
    "skip_check_grad_ci",
]

# Before any test file names one of their ops.
import_installed()
