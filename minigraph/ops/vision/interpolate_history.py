"""How Paddle's interpolations differ from these. Any op may be asked for any method."""

import numpy as np

from minigraph.core.dtypes import bfloat16, float16, float32, float64, int64, uint8
from minigraph.ir.common.history import CaseView, Changed, Departure, Entry, Fault, Symptom
from minigraph.kernels.vision.resampling import Sampling, Scale, as_float32, spatial_axes

_OTHER_DTYPE = "type of data we are trying to retrieve"
_SCALED = "paddle.shape(F.upsample(float32(counting(1, 1, 1, 5)), scale_factor=[1, {}]))"


def is_short(factor: float) -> bool:
    """A multiple of 1/256 is the same number, and gives the same sizes, in either precision."""
    return factor * 256 % 1 == 0


def _lengths(op: CaseView) -> list[int]:
    return [op.X.shape[axis] for axis in spatial_axes(op.X.ndim, op.data_layout)]


def _scale(op: CaseView) -> Scale:
    """A factor for each axis, or none."""
    given = tuple(map(float, op.scale if op.Scale is None else op.Scale.flat))
    return given * len(_lengths(op)) if len(given) == 1 else given


def _is_scaled(op: CaseView) -> bool:
    return bool(_scale(op)) and not op.SizeTensor


def _size_needs_a_double(op: CaseView) -> bool:
    if not _is_scaled(op) or op.OutSize is not None:
        return False
    lengths, scale = _lengths(op), _scale(op)
    singles = np.array(lengths, np.float32) * np.array(scale, np.float32)
    return bool((singles // 1 != np.multiply(lengths, scale) // 1).any())


def _narrowing_resizes(op: CaseView) -> bool:
    """Paddle 3.3 multiplies in float64, by an attribute that a legacy op holds as a float32."""
    if not _is_scaled(op) or op.OutSize is not None or op.Scale is not None:
        return False
    exact, narrowed = (np.multiply(_lengths(op), s) // 1 for s in (op.scale, as_float32(op.scale)))
    return bool((exact != narrowed).any())


def _has_a_double(op: CaseView) -> bool:
    return _is_scaled(op) and _scale(op) != as_float32(_scale(op))


def _pixel_needs_a_double(op: CaseView) -> bool:
    def pixels(scale: Scale) -> list[list[float]]:
        pairs = zip(_lengths(op), _scale(op), scale, strict=True)
        steps = ((np.arange(int(n * f), dtype=np.float32), np.float32(1 / s)) for n, f, s in pairs)
        return [(k * spacing // 1).tolist() for k, spacing in steps]

    is_chosen = _has_a_double(op) and op.interp_method == "nearest" and not op.align_corners
    return is_chosen and pixels(_scale(op)) != pixels(as_float32(_scale(op)))


def _is_a_float32_attribute(op: CaseView) -> bool:
    return op.Scale is None and not _has_a_double(op)


def _runs_off_the_image(op: CaseView) -> bool:
    if op.OutSize is None or not _is_scaled(op) or op.align_corners:
        return False
    return bool((op.OutSize - 1 >= np.multiply(_lengths(op), _scale(op))).any())


def _is_empty_and_sized_by_a_tensor(op: CaseView) -> bool:
    return not op.X.size and (bool(op.SizeTensor) or op.OutSize is not None or op.Scale is not None)


def _centres_a_lone_pixel(op: CaseView) -> bool:
    how = Sampling(op.data_layout, op.interp_method, op.align_corners, op.align_mode)
    axes, result = spatial_axes(op.X.ndim, how.layout), op.arrays[-1]
    return how.centres_a_lone_pixel and any(result.shape[n] == 1 < op.X.shape[n] for n in axes)


def _has_large_weights(op: CaseView) -> bool:
    """Beside which a 16-bit sum loses a 1."""
    return op.data_type.bits == 16 and any((abs(x) >= 256).any() for x in op.cotangents.values())


_WEIGHTS = Fault(
    "Bilinear interpolation of float64 has float64 weights",
    "F.upsample(float64([[[[0, 3]]]]), [1, 3], mode='bilinear', align_mode=1)",
    paddle2="float64 1x1x1x3 [0, 2.0000000596046448, 3]",
    paddle3="float64 1x1x1x3 [0, 2.0000000596046448, 3]",
    minigraph="float64 1x1x1x3 [0, 2, 3]",
    shows=(
        Symptom(
            "differs",
            lambda op: op.interp_method != "nearest" and op.data_type is float64,
            within=float32,
        ),
    ),
)
_SUMS = Fault(
    "The gradient of a 16-bit interpolation adds in 16 bits, and so loses its small terms",
    "grad(F.upsample(bfloat16([[[[1]]]]), [1, 3]), [[[[256, 1, -256]]]])",
    paddle2="bfloat16 1x1x1x1 [0]",
    paddle3="bfloat16 1x1x1x1 [0]",
    minigraph="bfloat16 1x1x1x1 [1]",
    shows=(
        Symptom("differs", _has_large_weights, kind="gradient"),
        Symptom("differs", lambda op: op.data_type is float16, kind="gradient", within=bfloat16),
        Symptom(
            "differs",
            lambda op: op.data_type is bfloat16 and op.interp_method in ("bicubic", "trilinear"),
            kind="gradient",
        ),
    ),
)
_UNSIZED = Fault(
    "An interpolation of an empty tensor takes no size and no scale from a tensor",
    "paddle.shape(F.upsample(float32(counting(1, 0, 1, 1)), None, float32([2]))).astype('int32')",
    paddle2="ValueError",
    paddle3="int32 [1, 0, -1, -1]",
    minigraph="int32 [1, 0, 2, 2]",
    shows=(Symptom("differs refuses crashes", _is_empty_and_sized_by_a_tensor, since=(3, 1)),),
)
DOUBLE_SCALE = Changed(
    (3, 3),
    "The scale has a double's precision, which can make the result a pixel smaller",
    _SCALED.format("2 - 1e-10") + ".astype('int32')",
    before="int32 [1, 1, 1, 10]",
    after="int32 [1, 1, 1, 9]",
    shows=(
        Symptom("differs", lambda op: _size_needs_a_double(op) and not _is_a_float32_attribute(op)),
        Symptom("differs", _pixel_needs_a_double),
    ),
)
LONE_PIXEL = Changed(
    (3, 3),
    "Linear and trilinear interpolation to a size of 1 take the middle, and not the first pixel",
    "F.upsample(float32([[[1, 2]]]), [1], mode='linear', data_format='NCW')",
    before="float32 1x1x1 [1]",
    after="float32 1x1x1 [1.5]",
    shows=(Symptom("differs", _centres_a_lone_pixel),),
)
WHOLE_WEIGHTS = Fault(
    "Linear interpolation of uint8 truncates its weights, and so does not blend",
    "F.upsample(uint8([[[0, 8]]]), [4], mode='linear', data_format='NCW')",
    paddle2="uint8 1x1x4 [0, 2, 6, 8]",
    paddle3="uint8 1x1x4 [0, 0, 0, 8]",
    minigraph="uint8 1x1x4 [0, 2, 6, 8]",
    shows=(
        Symptom(
            "differs",
            lambda op: op.data_type is uint8 and op.interp_method == "linear",
            since=(3, 3),
        ),
    ),
)
WIDENED_SCALE = Fault(
    "A scale that is a float32, as in older files, gives the size that the program declares",
    _SCALED.format("float(np.float32(1.4))") + ".astype('int32')",
    paddle2="int32 [1, 1, 1, 7]",
    paddle3="int32 [1, 1, 1, 6]",
    minigraph="int32 [1, 1, 1, 7]",
    shows=(
        Symptom(
            "differs",
            lambda op: _size_needs_a_double(op) and _is_a_float32_attribute(op),
            since=(3, 3),
        ),
    ),
)

RETIRED_HISTORY: list[Entry] = [
    _WEIGHTS,
    _SUMS,
    _UNSIZED,
    Fault(
        "The translator has no PIR op for the retired `nearest_interp` and `bilinear_interp`",
        "legacy_op('nearest_interp', X=float32([[[[1]]]]), out_h=1, out_w=2)",
        paddle2="float32 1x1x1x2 [1, 1]",
        paddle3="SystemError",
        minigraph="float32 1x1x1x2 [1, 1]",
        shows=(Symptom("refuses", routes="pir_translated", says="have corresponding OpInfo"),),
    ),
    Departure(
        "A retired interpolation takes 0-D and int64 tensors in its list of sizes",
        "legacy_op('nearest_interp', X=float32([[[[1]]]]), SizeTensor=[int32(1), int32(2)])",
        paddle2="ValueError",
        paddle3="SystemError",
        minigraph="float32 1x1x1x2 [1, 1]",
        shows=(
            Symptom(
                "refuses",
                lambda op: any(not n.ndim or n.dtype == int64.numpy for n in op.SizeTensor),
                routes="legacy",
                says=f"shape of dimension tensor|{_OTHER_DTYPE}",
            ),
        ),
    ),
]

HISTORY: list[Entry] = [
    _WEIGHTS,
    _SUMS,
    _UNSIZED,
    Changed(
        (3, 0),
        "An interpolation takes int64 in its list of sizes",
        "F.upsample(float32([[[[1]]]]), [1, int64([2])])",
        before="ValueError",
        after="float32 1x1x1x2 [1, 1]",
        shows=(
            Symptom(
                "refuses",
                lambda op: any(size.dtype == int64.numpy for size in op.SizeTensor),
                says=_OTHER_DTYPE,
            ),
        ),
    ),
    DOUBLE_SCALE,
    LONE_PIXEL,
    Fault(
        "The gradient of linear interpolation to a size of 1 still goes to the first pixel",
        "grad(F.upsample(float32([[[1, 2]]]), [1], mode='linear', data_format='NCW'))",
        paddle2="float32 1x1x2 [1, 0]",
        paddle3="float32 1x1x2 [1, 0]",
        minigraph="float32 1x1x2 [0.5, 0.5]",
        shows=(
            Symptom(
                "differs",
                lambda op: op.interp_method == "linear" and _centres_a_lone_pixel(op),
                kind="gradient",
            ),
        ),
    ),
    WHOLE_WEIGHTS,
    Departure(
        "A blend of uint8 goes axis by axis, so a nearly whole one may be truncated otherwise",
        "F.upsample(uint8([[[[[1, 1], [1, 5]]]]]), [1, 3, 5], mode='trilinear', "
        "data_format='NCDHW').astype('int32')[0, 0, 0, 2]",
        paddle2="int32 [1, 1, 3, 4, 4]",
        paddle3="int32 [1, 1, 3, 4, 4]",
        minigraph="int32 [1, 1, 3, 4, 5]",
        shows=(
            Symptom(
                "differs", lambda op: op.data_type is uint8 and op.interp_method == "trilinear"
            ),
        ),
    ),
    Fault(
        "Interpolation by area takes the channels to come first, whatever `data_format` says",
        "F.upsample(float32(counting(1, 1, 1, 2)), [1, 1], mode='area', data_format='NHWC')",
        paddle2="float32 1x1x1x1 [1.5]",
        paddle3="float32 1x1x1x1 [1.5]",
        minigraph="float32 1x1x1x2 [1, 2]",
    ),
    Departure(
        "A legacy interpolation's scale is a double too, so that both IRs take the same pixels",
        "legacy_op('nearest_interp_v2', X=float32([[[[1]]]]), scale=[1.0, 2 - 1e-10])",
        paddle2="float32 1x1x1x2 [1, 1]",
        paddle3="float32 1x1x1x2 [1, 1]",
        minigraph="float32 1x1x1x1 [1]",
        shows=(
            Symptom(
                "differs",
                lambda op: _pixel_needs_a_double(op) or _narrowing_resizes(op),
                routes="pir_translated",
            ),
        ),
    ),
    WIDENED_SCALE,
    Fault(
        "An interpolation's gradient goes by a scale that its list of sizes has overridden",
        "grad(legacy_op('nearest_interp_v2', X=float32([[[[1, 2]]]]), SizeTensor=[int32([1]), "
        "int32([4])], scale=[1.0, 4.0], out_h=1, out_w=4, interp_method='nearest', "
        "align_corners=False))",
        paddle2="float32 1x1x1x2 [10, 0]",
        paddle3="float32 1x1x1x2 [10, 0]",
        minigraph="float32 1x1x1x2 [3, 7]",
        shows=(
            Symptom(
                "differs crashes hangs",
                lambda op: op.SizeTensor and _scale(op) and not op.align_corners,
                kind="gradient",
            ),
        ),
    ),
    Fault(
        "An interpolation runs off the image if `OutSize` is more than its scale gives",
        "legacy_op('nearest_interp_v2', X=float32([[[[1], [2]], [[3], [4]]]]), OutSize=int32([1, "
        "3]), scale=[1.0, 1.0], interp_method='nearest', align_corners=False, data_layout='NHWC')",
        paddle2="float32 1x1x3x1 [1, 2, 3]",
        paddle3="float32 1x1x3x1 [1, 2, 3]",
        minigraph="float32 1x1x3x1 [1, 2, 2]",
        shows=(Symptom("differs crashes hangs", _runs_off_the_image),),
    ),
    Departure(
        "A list of sizes overrides `out_h` and `out_w` in an interpolation's declared shape too",
        "grad(legacy_op('nearest_interp_v2', X=float32([[[[1]]]]), "
        "SizeTensor=[int32([1]), int32([2])]))",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x1x1x1 [3]",
        shows=(
            Symptom(
                "refuses",
                lambda op: op.SizeTensor and min(op.out_d, op.out_h, op.out_w) < -1,
                kind="gradient",
                says="Only -1 can be used in shape",
            ),
        ),
    ),
    Departure(
        "A tensor for `scale_factor` may be float64",
        "F.upsample(float32([[[[1]]]]), scale_factor=float64([2]))",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x1x2x2 [1, 1, 1, 1]",
        shows=(
            Symptom(
                "refuses",
                lambda op: op.Scale is not None and op.Scale.dtype != float32.numpy,
                says=_OTHER_DTYPE,
            ),
        ),
    ),
    Departure(
        "`gradients` gives None for `scale_factor`, and does not leave it out of the list",
        "grad(F.upsample(float32([[[[1]]]]), scale_factor=float32([2])))",
        paddle2="float32 1x1x1x1 [10]",
        paddle3="float32 1x1x1x1 [10]",
        minigraph="float32 1x1x1x1 [10]; None",
    ),
]
