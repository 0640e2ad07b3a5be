"""Each of minigraph's definitions against Paddle's own, as the catalogue has it."""

import tomllib
from pathlib import Path
from typing import Annotated

import pytest

from minigraph import extend
from minigraph.extend import IntArray, Mark, Scalar, Tensor, Wide
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from minigraph.migration.catalogue import Rule, find, paddle_ops
from minigraph.migration.catalogue.conformance import deviations
from minigraph.migration.inventory import forward_ops

pytestmark = [pytest.mark.pir, pytest.mark.filterwarnings("ignore:this takes the place")]

DELIBERATE = {
    op: reasons
    for family in Path(__file__).with_name("deviations").glob("*.toml")
    for op, reasons in tomllib.loads(family.read_text("utf-8")).items()
}
WITHOUT_A_SCHEMA = {
    **dict.fromkeys(["create_array", "onnx_engine", "pd_op.onnx_engine"], "it is minigraph's own"),
    **dict.fromkeys(["pd_op.if", "pd_op.while"], "its regions decide its signature"),
}
OURS = {
    op.name: op
    for op in forward_ops(LegacyOp) + forward_ops(PirOp)
    if op.is_built_in and not op.name.startswith(("builtin.", "cf."))
}


def test_each_definition_is_paddle_s_but_for_what_is_stated():
    found = {name: deviations(op) for name, op in OURS.items()}
    assert {name for name, each in found.items() if each is None} == WITHOUT_A_SCHEMA.keys()
    deviating = {(name, what): how for name in OURS for what, how in (found[name] or {}).items()}
    stated = {(name, what) for name, reasons in DELIBERATE.items() for what in reasons}
    assert {key: how for key, how in deviating.items() if key not in stated} == {}
    assert stated - deviating.keys() == set(), "these no longer deviate"


def test_an_op_and_its_counterpart_are_one_entry():
    regular = [op for op in OURS.values() if hasattr(op, "legacy") and find(op.legacy.name)]
    assert len(regular) > 50
    assert [op for op in regular if op.name not in find(op.legacy.name).pir_names] == []


def test_each_kind_of_deviation_is_found(scratch_registry):
    @extend.op("cumsum", "sums", legacy=extend.LegacyForm(outputs="Y"), x="Input")
    def wrong(x: Tensor | None, *, axis: Scalar = 0, flatten: int = 0, backwards: bool = False):
        raise AssertionError

    assert set(deviations(wrong.legacy)) == {
        *("Input: unknown", "X: missing", "Y: unknown", "Out: missing", "version"),
        *("axis: type", "axis: default", "flatten: type", "backwards: unknown"),
        *("exclusive: missing", "reverse: missing"),
    }
    assert set(deviations(wrong)) == {
        *("operands", "results", "api_order", "x: optional", "flatten: type", "axis: unknown"),
        *("backwards: unknown", "exclusive: missing", "reverse: missing"),
    }


@pytest.mark.parametrize(
    ("annotation", "is_right"),
    [(float, False), (Annotated[float, Wide()], False), (Annotated[float, Wide(since=4)], True)],
)
def test_a_width_is_held_to_each_version_of_the_format(scratch_registry, annotation, is_right):
    @extend.pir_op("pd_op.logit")
    def logit(x: Tensor, *, eps: annotation = 1e-6):
        raise AssertionError

    assert list(deviations(logit)) == ([] if is_right else ["eps: type"])


def test_an_operand_of_the_wrong_kind_is_found(scratch_registry):
    @extend.pir_op("pd_op.roll")
    def roll(x: Tensor, shifts: Scalar, *, axis: Annotated[IntArray, Wide(), Mark.INT_ARRAY]):
        raise AssertionError

    assert list(deviations(roll)) == ["shifts: type", "axis: type"]


@pytest.mark.parametrize(
    ("name", "op"),
    [
        ("top_k_v2", "top_k_v2"),
        ("pd_op.topk", "top_k_v2"),
        ("pd_op.topk_grad", "top_k_v2"),
        ("cumsum_grad", "cumsum"),
        ("pd_op.cumsum_", "cumsum"),
        ("pd_op.embedding", "lookup_table_v2"),
        ("pd_op.triu", "tril_triu"),
        ("pd_op.swiglu", "pd_op.swiglu"),
    ],
)
def test_an_op_is_found_by_any_of_its_names(name, op):
    assert find(name) is paddle_ops()[op]


def test_scope_goes_by_the_rules_and_not_by_what_we_have():
    ops = paddle_ops()
    assert sum(not name.startswith("pd_op.") for name in ops) == 784
    names = "c_allreduce_sum sparse_abs fc_xpu fused_conv2d_add_act feed fusion_gru partial_sum"
    assert [ops[name].out_of_scope for name in names.split()] == [
        *(Rule.DISTRIBUTED, Rule.SPARSE, Rule.VENDOR, Rule.VENDOR, Rule.PLUMBING, None, None)
    ]
