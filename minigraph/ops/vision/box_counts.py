"""The tensor that says how many boxes each image has, in the files of each release."""

from functools import partial

from minigraph.core.dtypes import int32
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.history import Changed, Symptom
from minigraph.ir.declaration import RegularOp
from minigraph.ops.manipulation.integers import in_pir_terms

_INT64_COUNTS = Changed(
    (3, 0),
    "Each image's boxes may be counted in int64",
    "paddle.vision.ops.roi_align(float32([[[[1]]]]), float32([[0, 0, 1, 1]]), int64([1]), 1)",
    before="ValueError",
    after="float32 1x1x1x1 [1]",
    shows=(Symptom("refuses", says=r"retrieve \(int32\) does not match .* \(int64\)"),),
)


def _with_int32_counts(form: Definition, name: str, build: Build, op: OpView) -> object:
    if (counts := getattr(op, name)) is None or counts.dtype is int32:
        return None
    return build(form, **vars(op) | {name: in_pir_terms(build)("pd_op.cast", counts, int32)})


def counts_boxes_by(definition: RegularOp, operand: str) -> None:
    definition.record(_INT64_COUNTS)
    for form, name in ((definition, operand), (definition.legacy, "RoisNum")):
        form.written_as(_INT64_COUNTS)(partial(_with_int32_counts, form, name))
