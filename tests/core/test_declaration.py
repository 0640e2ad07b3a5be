"""`@op`: what follows from one declaration, and the misspellings that it refuses."""

from typing import Annotated, NamedTuple

import pytest

from minigraph.extend import LegacyForm, NewAttr, NewInput, Scalar, Spelled, Tensor, Wide, op
from minigraph.ir.common.history import Changed, Checkpoint, OtherVersion
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.kernels.math import unary
from minigraph.migration.inventory import Port, signature_text

pytestmark = pytest.mark.usefixtures("scratch_registry")


class Shift(NamedTuple):
    bias: Annotated[float, Wide(since=4)] = 0.0
    bias_first: bool = False


def affine(in_x: Tensor, gain: Scalar, *, shift: Shift):
    return unary.scale(in_x, gain, shift.bias, not shift.bias_first)


def test_one_declaration_makes_four_ops_and_their_rules():
    pir = op("affine", legacy="old_affine", gain=Spelled("GainTensor|alpha", 1.0))(affine)

    @pir.grad("in_x")
    def _(out_grad: Tensor, gain: float):
        return unary.scale(out_grad, gain, 0.0, True)

    assert list(map(signature_text, (pir, pir.grad_op, pir.legacy, pir.legacy.grad_op))) == [
        "pd_op.affine(in_x, gain) {bias=0.0, bias_first=false} -> out",
        "pd_op.affine_grad(out_grad, gain) -> in_x_grad",
        "old_affine(InX, GainTensor=null) {alpha=1.0, bias=0.0, bias_first=false} -> Out",
        "old_affine_grad(Out@GRAD, GainTensor=null) {alpha=1.0} -> InX@GRAD",
    ]
    assert (Port(pir.legacy).pir_ops, Port(pir.legacy).lacks) == ([pir], [])
    assert (pir.storage.wide, pir.legacy.storage.wide) == ({"bias": 4}, {})


def test_results_may_be_given_by_keyword():
    pir = op("affine", results="out row_sums")(affine)
    assert (pir.outputs, pir.legacy.outputs) == (("out", "row_sums"), ("Out", "RowSums"))


def test_a_rule_for_a_release_may_read_only_the_arguments_of_its_own_ir():
    change, pir = Changed((3, 0), "", "", "", ""), op("affine", gain="alpha")(affine)
    pir.legacy.warns(change)(lambda op: op.InX.ndim > op.alpha)
    with pytest.raises(ValueError, match=r"pd_op\.affine has no argument 'bais'; did you mean"):
        pir.warns(change)(lambda op: op.bias_first and op.bais > 0)
    with pytest.raises(ValueError, match=r"^affine has no argument 'gain'"):
        pir.legacy.read_as(change)(lambda build, op: op.gain)


def test_both_forms_have_one_history():
    pir = op("affine")(affine)
    pir.record(Checkpoint("a bias", NewAttr("bias", 0.0)), OtherVersion(3))
    assert pir.history is pir.legacy.history
    assert (pir.legacy.version, pir.legacy.newest_version) == (1, 3)


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda: op("affine", gian="alpha")(affine), "no argument 'gian'; did you mean 'gain'"),
        (lambda: op("affine", api_order="in_x gain bais")(affine), "no argument 'bais'"),
        (lambda: op("affine", ignores={"bias": 0})(affine), "one of the op's parameters"),
        (lambda: op("affine", in_place={"out": "x"})(affine), "no input 'x'"),
        (lambda: op("affine", legacy=LegacyForm(order="X gain"))(affine), "no argument 'X'"),
        (lambda: op("affine")(affine).grad("x")(affine), "no input 'x'"),
        (lambda: op("affine")(affine).record(Checkpoint("", NewAttr("bais", 0))), "'bais'"),
        (lambda: op("affine")(affine).record(Checkpoint("", NewInput("Gain"))), "no input 'Gain'"),
        (lambda: export("nn.funtional"), "did you mean 'nn.functional'"),
        (lambda: Pir.gahter, "did you mean 'pd_op.gather'"),
    ],
)
def test_a_misspelt_name_is_an_error_at_once(declare, message):
    with pytest.raises(ValueError, match=message):
        declare()


def test_a_gradient_takes_only_what_its_op_has():
    def gradient(out_gard: Tensor):
        return out_gard

    with pytest.raises(ValueError, match="no argument 'out_gard'; did you mean 'out_grad'"):
        op("affine")(affine).grad("in_x")(gradient)
