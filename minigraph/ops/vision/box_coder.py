"""box_coder."""

from collections.abc import Sequence

from minigraph.core.dtypes import FLOATS, DType, float64
from minigraph.ir.common.building import OpView
from minigraph.ir.common.history import CaseView, Departure, Fault, Symptom
from minigraph.ir.common.kinds import Numbers
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import Spelled, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.vision import box_coding
from minigraph.kernels.vision.box_coding import ENCODE, Coding
from minigraph.ops.vision.prior_box import reals
from minigraph.tracing import Symbol, tensors_in


@op(
    "box_coder",
    "output_box",
    dtypes=FLOATS,
    differentiable=False,
    prior_box_var=Spelled("PriorBoxVar", None),
)
def box_coder_op(
    prior_box: Symbol,
    prior_box_var: Symbol | None,
    target_box: Symbol,
    *,
    code_type: str = ENCODE,
    box_normalized: bool = True,
    axis: int = 0,
    variance: Numbers = (),
) -> Symbol:
    how = Coding(code_type, box_normalized, axis, reals("variance", variance))
    return box_coding.box_coder(prior_box, tensors_in(prior_box_var), target_box, how)


def _decodes_doubles_by_a_list(op: OpView | CaseView, dtype: DType) -> bool:
    return dtype is float64 and op.code_type != ENCODE and len(op.variance) > 0


_MISREAD_VARIANCES = Fault(
    "Decoding float64 boxes, `box_coder` takes the bits of float32 variances for doubles",
    "paddle.vision.ops.box_coder(float64([[0, 0, 2, 2]]), [0.5] * 4, float64([[[1, 0, 0, 0]]]), "
    "'decode_center_size')",
    paddle2="varies",
    paddle3="varies",
    minigraph="float64 1x1x4 [1, 0, 3, 2]",
    shows=(Symptom("differs", lambda op: _decodes_doubles_by_a_list(op, op.data_type)),),
)
box_coder_op.record(
    _MISREAD_VARIANCES,
    Departure(
        "`box_coder` takes an open number of coordinates",
        "paddle.vision.ops.box_coder(float32([[0, 0, 2, 2]]), [1.0] * 4, "
        "float32([[1, 0, 3, 2]], is_open=True))",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x1x4 [0.5, 0, 0, 0]",
        shows=(Symptom("refuses", lambda op: op.has_open_sizes, says="received .*-1"),),
    ),
)
box_coder_op.miscomputed(_MISREAD_VARIANCES)(
    lambda op: _decodes_doubles_by_a_list(op, op.prior_box.dtype)
)
box_coder_op.legacy.miscomputed(_MISREAD_VARIANCES)(
    lambda op: _decodes_doubles_by_a_list(op, op.PriorBox.dtype)
)


@export("vision.ops")
def box_coder(
    prior_box: Operand,
    prior_box_var: Operand | Sequence[float],
    target_box: Operand,
    code_type: str = ENCODE,
    box_normalized: bool = True,
    axis: int = 0,
    name: str | None = None,
) -> Operand:
    """Encode boxes [N, 4] as offsets [N, M, 4] from M priors, or with "decode_center_size" undo it.

    The offsets are in units of `prior_box_var`: 4 numbers, or a tensor with 4 for each prior. To
    decode against N priors instead, pass `axis=1`.
    """
    is_tensor = isinstance(prior_box_var, Operand)
    tensor, numbers = (prior_box_var, ()) if is_tensor else (None, prior_box_var)
    how = code_type, box_normalized, axis, reals("prior_box_var", numbers)
    return emit(box_coder_op, prior_box, tensor, target_box, *how, name=name)


@to_onnx(box_coder_op)
def _(onnx: OnnxBuilder, op: Pir.box_coder) -> Wire:
    def halves(x: Wire) -> list[Wire]:
        return onnx("Split", x, [2, 2], axis=-1, outputs=2)

    def extents(low: Wire, high: Wire) -> Wire:
        return onnx("Add", onnx("Sub", high, low), int(not op.box_normalized))

    priors, units = op.prior_box, op.prior_box_var
    bases: tuple[Wire, Wire] = (
        priors,
        onnx.constant([op.variance or [1] * 4], priors.dtype) if units is None else units,
    )
    if op.code_type != ENCODE and op.axis:
        bases = onnx("Unsqueeze", bases[0], [1]), onnx("Unsqueeze", bases[1], [1])
    low, high = halves(bases[0])
    sizes = extents(low, high)
    centres = onnx("Add", low, onnx("Mul", sizes, 0.5))
    if op.code_type == ENCODE:
        low, high = halves(onnx("Unsqueeze", op.target_box, [1]))
        shifts = onnx("Div", onnx("Sub", onnx("Mul", onnx("Add", high, low), 0.5), centres), sizes)
        zooms = onnx("Log", onnx("Abs", onnx("Div", extents(low, high), sizes)))
        return onnx("Div", onnx("Concat", shifts, zooms, axis=-1), bases[1])
    shifts, zooms = halves(onnx("Mul", bases[1], op.target_box))
    centres = onnx("Add", onnx("Mul", shifts, sizes), centres)
    reach = onnx("Mul", onnx("Mul", onnx("Exp", zooms), sizes), 0.5)
    last = onnx("Sub", onnx("Add", centres, reach), int(not op.box_normalized))
    return onnx("Concat", onnx("Sub", centres, reach), last, axis=-1)
