"""Mistakes in defining an op, and ops that are only partly ported."""

import pytest

import minigraph as paddle
from minigraph import static
from minigraph.core.types import TensorType
from minigraph.ir.context import emit
from minigraph.ir.correspondence import correspond
from minigraph.ir.legacy import legacy_op
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_pir
from minigraph.kernels.math import unary
from minigraph.pir_utils import IrGuard, OldIrGuard
from minigraph.tracing import Symbol

pytestmark = [pytest.mark.pir, pytest.mark.usefixtures("scratch_registry")]


def old_meaning(X: Symbol, *, factor: float = 2.0):
    return unary.scale(X, factor, 0.0, True)


def new_meaning(x: Symbol):
    return unary.scale(x, 2.0, 0.0, True)


def legacy_program(*definitions, **attrs):
    with OldIrGuard(), static.program_guard(static.Program()):
        x = out = static.data("x", [1])
        x.stop_gradient = False
        for definition in definitions:
            out = emit(definition, out, **attrs)
    return x, out


def test_a_legacy_only_op_runs_but_every_missing_rule_is_named():
    _, out = legacy_program(legacy_op("twice")(old_meaning), legacy_op("again")(old_meaning))
    assert static.Executor().run(out.program, {"x": [3]}, out) == [12]
    with pytest.raises(NotImplementedError, match=r"legacy op\(s\) again, twice"):
        paddle.pir.translate_to_pir(out.program)


def test_a_legacy_only_op_cannot_be_built_in_pir():
    with IrGuard(), static.program_guard(static.Program()):
        x = static.data("x", [1])
        with pytest.raises(NotImplementedError, match="twice is not ported to PIR"):
            emit(legacy_op("twice")(old_meaning), x)


def test_an_op_without_a_gradient_is_not_taken_for_a_constant():
    x, out = legacy_program(legacy_op("twice")(old_meaning))
    with pytest.raises(NotImplementedError, match="op twice: it has no gradient"):
        static.gradients(out, x)


def test_an_attribute_that_the_other_op_lacks_is_never_dropped():
    old = legacy_op("twice")(old_meaning)
    correspond(old, pir_op("pd_op.twice")(new_meaning), x="X")
    assert "pd_op.twice" in str(paddle.pir.translate_to_pir(legacy_program(old)[1].program))
    with pytest.raises(NotImplementedError, match=r"pd_op\.twice cannot express factor=3"):
        paddle.pir.translate_to_pir(legacy_program(old, factor=3)[1].program)


@pytest.mark.parametrize(
    ("spellings", "message"),
    [({"x": "Input"}, "has no argument 'Input'"), ({}, "nothing corresponds to twice's .* 'X'")],
)
def test_a_wrong_correspondence(spellings, message):
    with pytest.raises(ValueError, match=message):
        correspond(legacy_op("twice")(old_meaning), pir_op("pd_op.twice")(new_meaning), **spellings)


def test_a_rule_returns_one_result_for_each_output_and_is_registered_once():
    old = legacy_op("twice")(old_meaning)
    to_pir(old)(lambda build, op: (op.X, op.X))
    with pytest.raises(ValueError, match="the rule for twice returned 2 result"):
        paddle.pir.translate_to_pir(legacy_program(old)[1].program)
    with pytest.raises(ValueError, match="already has a translation rule"):
        to_pir(old)(lambda build, op: op.X)


def test_a_name_is_defined_once_and_every_argument_has_a_kind():
    legacy_op("once")(old_meaning)
    with pytest.raises(ValueError, match=f"'once' is already defined, in {__name__}"):
        legacy_op("once")(old_meaning)
    with pytest.raises(TypeError, match="annotate 'X' as Tensor"):
        legacy_op("vague")(lambda X: X)


def test_a_type_with_its_fields_swapped_is_refused():
    with pytest.raises(TypeError, match=r"a dtype and then a shape.* got \(2, 3\) and then"):
        TensorType((2, 3), paddle.float32)
