"""The layers of a network."""

from math import prod

from tools.conversions.drafts import FLOATS, Draft, Tensor, Unfit


def _image(d: Draft) -> tuple[Tensor, str, int]:
    """With its layout, and the axis of its channels."""
    x = d.tensor(FLOATS, [4])
    return (x, "NHWC", 3) if d.chance(0.15) else (x, "NCHW", 1)


def _window(d: Draft, *sizes: int) -> int | list[int]:
    return d.one(*sizes) if d.chance(0.7) else [d.one(*sizes), d.one(*sizes)]


def _padding(d: Draft) -> str:
    return repr(d.one(0, 0, 1, 1, [1, 0], [0, 1, 1, 0], "SAME", "VALID"))


def _require_room(x: Tensor, layout: str, extents: list[int], padding: str) -> None:
    """Paddle writes outside its memory if a window is larger than the padded image."""
    for letter, extent in zip("HW", extents, strict=True):
        if extent > x.least(layout.index(letter)) + 2 * (padding in ("1", "'SAME'")):
            raise Unfit("the window is too large")


def activation(d: Draft) -> str:
    x = d.tensor(FLOATS)
    plain = ("relu", "relu", "relu6", "sigmoid", "tanh", "silu", "swish", "hardswish")
    return d.one(
        *(f"F.{name}({x})" for name in plain),
        f"F.gelu({x}, {d.chance()})",
        f"F.leaky_relu({x}, {d.one(0.01, d.number())})",
        f"F.hardsigmoid({x}{d.one('', ', 0.2, 0.5', ', 0.7, -0.1')})",
    )


def bias(d: Draft) -> str:
    """Along any one axis, which a fusion may take for the channels."""
    x = d.tensor(FLOATS, range(1, 6))
    axis = d.one(min(1, x.rank - 1), x.rank - 1, d.between(0, x.rank - 1))
    sizes = [d.one(*[x.fixed(axis)] * 4, 1)] + [1] * (x.rank - axis - 1)
    y = d.weight(x.dtype, [1] * d.one(0, axis) + sizes)
    return d.one(f"({x} + {y})", f"({x} + {y})", f"({y} + {x})")


def residual(d: Draft) -> str:
    x = d.tensor(FLOATS)
    twins = [y.name for y in d.tensors if (y.dtype, y.sizes) == (x.dtype, x.sizes) and y != x]
    y = d.one(*twins) if twins else f"paddle.tanh({d.data(x.dtype, x.sizes)})"
    return d.one(f"({x} + {y})", f"({y} + {x})")


def conv(d: Draft) -> str:
    x, layout, axis = _image(d)
    channels = x.fixed(axis)
    groups = d.one(1, 1, 1, 2, channels)
    filters = d.one(channels, groups * d.one(1, 2, 4))
    window, padding, dilation = [d.one(1, 2, 3), d.one(1, 3)], _padding(d), d.one(1, 1, 1, 2)
    _require_room(x, layout, [(size - 1) * dilation + 1 for size in window], padding)
    w = d.weight(x.dtype, [filters, channels // groups, *window])
    b = d.weight(x.dtype, [filters]) if d.chance(0.4) else None
    how = f"{_window(d, 1, 1, 2)}, {padding}, {dilation}"
    return f"F.conv2d({x}, {w}, {b}, {how}, {groups}, {layout!r})"


def conv_transpose(d: Draft) -> str:
    x, layout, axis = _image(d)
    groups, each = d.one(1, 1, 1, 2), d.one(1, 2, 3)
    w = d.weight(x.dtype, [x.fixed(axis), each, d.one(2, 3), d.one(1, 2, 3)])
    b = d.weight(x.dtype, [groups * each]) if d.chance(0.4) else None
    how = f"{_window(d, 1, 2, 2)}, {_padding(d)}, {d.one(0, 0, 0, 1)}"
    rest = f"groups={groups}, dilation={d.one(1, 1, 2)}, data_format={layout!r}"
    return f"F.conv2d_transpose({x}, {w}, {b}, {how}, {rest})"


def pool(d: Draft) -> str:
    x, layout, _ = _image(d)
    window, padding = [d.one(1, 2, 2, 3), d.one(1, 2, 2, 3)], _padding(d)
    _require_room(x, layout, window, padding)
    how = f"{x}, {window}, {_window(d, 1, 2, 3)}, {padding}"
    rest = f"ceil_mode={d.chance(0.3)}, data_format={layout!r}"
    return d.one(
        f"F.max_pool2d({how}, {rest})",
        f"F.avg_pool2d({how}, exclusive={d.chance()}, {rest})",
        f"F.adaptive_avg_pool2d({x}, {_window(d, 1, 1, 2, 3)}, {layout!r})",
    )


def batch_norm(d: Draft) -> str:
    x = d.tensor(FLOATS, range(2, 6))
    space = {2: "", 3: "L", 4: "HW", 5: "DHW"}[x.rank]
    layout, axis = (f"N{space}C", -1) if d.chance(0.15) else (f"NC{space}", 1)
    dtype = "float64" if x.dtype == "float64" else "float32"
    bounds = (-1, 1), (0.5, 2), (-2, 2), (-1, 2)
    stats = [d.call("weight", dtype, [x.fixed(axis)], low=low, high=high) for low, high in bounds]
    how = f"epsilon={d.one(1e-5, 1e-3)}, data_format={layout!r}"
    return f"F.batch_norm({x}, {', '.join(stats)}, {how})"


def layer_norm(d: Draft) -> str:
    x = d.tensor(FLOATS, range(2, 5))
    sizes = [x.fixed(axis) for axis in range(-d.one(1, 1, x.rank - 1), 0)]
    w, b = (d.one(d.call("weight", x.dtype, [prod(sizes)], low=low), None) for low in (0.5, -1))
    return f"F.layer_norm({x}, {sizes}, {w}, {b}, {d.one(1e-5, 1e-3)})"


def softmax(d: Draft) -> str:
    x = d.tensor(FLOATS)
    return f"F.softmax({x}, {d.one(-1, d.axis(x.rank))})"


def cross_entropy(d: Draft) -> str:
    x = d.tensor(FLOATS, range(2, 4))
    label = d.data("int64", [*x.sizes[:-1], 1], low=0, high=x.least(-1))
    return f"F.softmax_with_cross_entropy({x}, {label}, ignore_index={d.one(-100, 0)})"


def dropout(d: Draft) -> str:
    mode = d.one("upscale_in_train", "downscale_in_infer")
    return f"F.dropout({d.tensor(FLOATS)}, {d.one(0.1, 0.5)}, training=False, mode={mode!r})"


def embedding(d: Draft) -> str:
    ids = d.data(d.one("int64", "int32"), d.one([(2, 3)], [(1, 2), 4], [3, 1]), low=0, high=5)
    table = d.weight(d.one(*FLOATS), [5, 4])
    if d.is_legacy and d.chance(0.2):
        return f"legacy_op('lookup_table', {table}, {ids}, padding_idx={d.one(-1, 2)})"
    padding = d.one(None, 0, 2, -1)
    return d.one(f"F.embedding({ids}, {table}, {padding})", f"F.one_hot({ids}, {d.scalar(6)})")


def interpolate(d: Draft) -> str:
    x, layout, _ = _image(d)
    factors = (0.3, 0.5, 0.6, 0.7, 1.0, 1.1, 4 / 3, 1.5, 2, 2, 2.0, 2.3, 3)
    size = d.one(
        f"size={d.integers([d.between(1, 12), d.between(1, 12)])}",
        f"size=paddle.shape({x})[2:] * 2",
        f"scale_factor={d.scalar(float(d.one(*factors)), 'float32')}",
        f"scale_factor={d.one(*factors)}",
        f"scale_factor={[d.one(*factors), d.one(*factors)]}",
    )
    how = d.one("'nearest'", f"'bilinear', align_corners={d.chance(0.3)}, align_mode={d.one(0, 1)}")
    return f"F.interpolate({x}, {size}, mode={how}, data_format={layout!r})"


def legacy_interpolate(d: Draft) -> str:
    x, method = d.tensor(FLOATS, [4]), d.one("nearest", "bilinear")
    size = d.one(f"scale={d.one(0.7, 1.5, 2.0)}", f"out_h={d.between(1, 9)}, out_w=6")
    how = f"interp_method={method!r}, align_corners={d.chance()}, align_mode={d.one(0, 1)}"
    return f"legacy_op('{method}_interp', {x}, None, None, None, {size}, {how})"


def pixel_shuffle(d: Draft) -> str:
    x, layout, _ = _image(d)
    return f"F.pixel_shuffle({x}, {d.one(1, 2, 2, 2)}, {layout!r})"


def prior_box(d: Draft) -> str:
    x = d.tensor(FLOATS, [4])
    image = d.data(x.dtype, [1, 3, (12, 16), 20])
    how = f"{d.one([], [9.0])}, {d.one([1.0], [2.0, 0.3])}, flip={d.chance()}, clip={d.chance()}"
    order = f"min_max_aspect_ratios_order={d.chance()}"
    return f"paddle.vision.ops.prior_box({x}, {image}, [4.0], {how}, {order})"


def yolo_box(d: Draft) -> str:
    batch = d.size(1, (1, 2))
    x = d.data("float32", [batch, 14, *[d.size(3, (2, 4))] * 2])
    size = d.data("int32", [batch, 2], low=32, high=128)
    how = f"{d.one(0.01, 0.3)}, {d.one(8, 32)}, {d.chance()}, scale_x_y={d.one(1.0, 1.05)}"
    return f"paddle.vision.ops.yolo_box({x}, {size}, [10, 13, 16, 30], 2, {how})"


def suppress(d: Draft) -> str:
    batch, count = d.size(1, (1, 2)), d.size(6, (5, 9))
    corners = d.data("float32", [batch, count, 2], low=0, high=1)
    boxes = f"paddle.concat([{corners}, {corners} + 0.6], -1)"
    scores = d.data("float32", [batch, 3, count], low=0, high=1)
    how = {
        "score_threshold": d.one(0.1, 0.5),
        "nms_top_k": d.one(-1, 4),
        "keep_top_k": d.one(-1, 3),
        "nms_threshold": d.one(0.3, 0.6),
        "normalized": d.chance(),
        "nms_eta": 1.0,
        "background_label": d.one(-1, 0),
    }
    if d.is_legacy:
        return f"legacy_op('multiclass_nms3', {boxes}, {scores}, None, **{how})"
    return f"paddle._C_ops.multiclass_nms3({boxes}, {scores}, None, *{list(how.values())})[0]"
