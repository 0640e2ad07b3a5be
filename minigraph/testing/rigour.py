"""The ways in which a test could pass by accident. Each function says what to write instead."""

import unittest
from collections.abc import Collection, Sequence
from functools import cache

from minigraph.core import dtypes
from minigraph.ir.common.program import BaseProgram
from minigraph.ir.legacy.definition import slot_label
from minigraph.migration.records import Result
from minigraph.migration.references import Name
from minigraph.testing.mentions import mentioned_by
from minigraph.testing.op_case import OpCase


def nothing_compared(results: Sequence[Result]) -> list[str]:
    if not results:
        return [
            "This op test never compares anything. Call self.check_output() or self.check_grad(); "
            "or move it to a unittest.TestCase, under @test_with_pir_api. If it needs a GPU, write "
            '@unittest.skipIf(not is_compiled_with_cuda(), "needs a GPU").'
        ]
    return failure_caught(results)


def failure_caught(results: Sequence[Result]) -> list[str]:
    if any(r.outcome == "failed" and r.reason == "AssertionError" for r in results):
        return [
            "A comparison failed, and this op test caught the error. Let it through; if the "
            'failure is expected, write @known_gap("why").'
        ]
    return []


def nothing_scanned(checks: int) -> list[str]:
    return [] if checks else ["This scan never compares anything. Call self.run_and_statis(...)."]


def no_pir_op_built(built_any: bool) -> list[str]:
    if built_any:
        return []
    return [
        "This dual-IR test built no PIR op under PIR. Build its program inside the test, without "
        "OldIrGuard or a Program made at import; or remove @test_with_pir_api."
    ]


def ops_left_behind(defaults: Sequence[BaseProgram]) -> list[str]:
    left = [op for program in defaults for op in program.global_block().ops]
    if not left:
        return []
    return [
        f"This test leaves {len(left)} op(s) in the default programs, the first from "
        f"{left[0].origin.location}. Build under "
        "`with static.program_guard(static.Program(), static.Program()):`."
    ]


def gradient_unchecked(cls: type, cases: Sequence[OpCase]) -> list[str]:
    ops = [case.definition.name for case in cases if _has_a_gradient(case)]
    if not ops or getattr(cls, "no_grad_check_reason", None) or _checks_a_gradient(cls):
        return []
    return [
        f"{ops[0]} is differentiable, but no test of {cls.__name__} checks a gradient. Add one "
        'that calls self.check_grad(), or put @skip_check_grad_ci(reason="...") on the class.'
    ]


def _has_a_gradient(case: OpCase) -> bool:
    slots = [
        s for s in map(slot_label, case.definition.signature.differentiable) if s in case.inputs
    ]
    inputs = [case.feed[name] for name in case.input_names(slots)]
    return case.definition.differentiable and all(
        any(dtypes.as_dtype(array.dtype).is_inexact for array in arrays)
        for arrays in (inputs, case.expected.values())
    )


@cache
def _checks_a_gradient(cls: type) -> bool:
    """By reading its tests, since -k or a shard may keep the one that does from running."""
    tests = [getattr(cls, name) for name in unittest.TestLoader().getTestCaseNames(cls)]
    names = {thing for thing in mentioned_by(tests, cls) if isinstance(thing, Name)}
    return not names.isdisjoint({"check_grad", "check_grad_with_place"})


def unexplained_tolerances(loosened: Collection[str], reason: str) -> list[str]:
    if not loosened or reason.strip():
        return []
    return [f'{min(loosened)}. Remove that argument, or say why it is needed: reason="...".']


def unexplained_skip(reason: str) -> list[str]:
    if reason.strip() not in ("", "Skipped", "unconditional skip"):
        return []
    return ['This test is skipped with no reason. Give one: @unittest.skip("why").']


def unexplained_gap(reason: str, is_strict: bool) -> list[str]:
    if reason.strip() and is_strict:
        return []
    return [
        'An expected failure must be strict and have a reason. Write @known_gap("why"), '
        'or @pytest.mark.xfail(reason="why", strict=True).'
    ]
