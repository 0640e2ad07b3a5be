import itertools

import numpy as np

import minigraph as paddle
from legacy_tests.samples import index_tensor, nan
from minigraph.testing import Call, Case, op_cases


def position(coordinate, size, padding_mode, align_corners):
    low, high = (0, size - 1) if align_corners else (-0.5, size - 0.5)
    at = low + (coordinate + 1) / 2 * (high - low)
    while padding_mode == "reflection" and not low <= at <= high:
        at = 2 * low - at if at < low else 2 * high - at
    return at if padding_mode == "zeros" else min(max(at, 0), size - 1)


def sampled(X, Grid, mode="bilinear", padding_mode="zeros", align_corners=True):
    """Every pixel contributes, by a tent or a box round the point."""
    out = np.zeros((*X.shape[:2], *Grid.shape[1:-1]))
    for n, *place in np.ndindex(Grid.shape[:-1]):
        pairs = zip(Grid[n, *place][::-1], X.shape[2:], strict=True)
        point = [position(g, size, padding_mode, align_corners) for g, size in pairs]
        point = np.array([*map(round, point)] if mode == "nearest" else point)
        for pixel in np.ndindex(X.shape[2:]):
            out[n, :, *place] += X[n, :, *pixel] * np.maximum(1 - abs(point - pixel), 0).prod()
    return out


def points(*shape, reach=1.4):
    return lambda dtype: np.random.uniform(-reach, reach, shape).astype(dtype)


def along_a_row(xs, axes=2):
    return np.reshape([[x] + [0] * (axes - 1) for x in xs], [1] * axes + [-1, axes]).tolist()


IMAGES = {"X": (2, 2, 3, 4), "Grid": points(2, 3, 5, 2)}
FAR = {"X": (2, 2, 3, 4), "Grid": points(2, 3, 5, 2, reach=6)}
VOLUMES = {"X": (2, 2, 2, 3, 4), "Grid": points(2, 2, 3, 2, 3)}
ROW = [[[[1, 2, 4, 8, 16]]]]
# The pixels -0.75, -0.5, 0.5, 1.5, 4.25 and 4.5.
HALFWAY = [-1.375, -1.25, -0.75, -0.25, 1.125, 1.25]

TestGridSampler = op_cases(
    "grid_sampler",
    paddle.nn.functional.grid_sample,
    Case("zeros", **IMAGES).onnx(),
    Case("edges at 1", **IMAGES, align_corners=False),
    Case("border", **IMAGES, padding_mode="border", align_corners=False),
    Case("reflection", **FAR, padding_mode="reflection"),
    Case("reflection at the edges", **FAR, padding_mode="reflection", align_corners=False),
    Case("one row", X=(1, 2, 1, 3), Grid=points(1, 2, 2, 2), padding_mode="reflection"),
    Case("nearest", **IMAGES, mode="nearest", align_corners=False).gradients_of("X"),
    Case("nearest reflection", **FAR, mode="nearest", padding_mode="reflection").onnx(False),
    Case("ties", X=ROW, Grid=along_a_row(HALFWAY), mode="nearest").gradients_of("X"),
    Case("on the border", X=ROW, Grid=along_a_row([-1, 0, 1]), padding_mode="border").gradients(
        X=[[[[1, 0, 1, 0, 1]]]], Grid=along_a_row([2, 8, -32])
    ),
    Case("volumes", **VOLUMES, align_corners=False),
    Case("nearest voxel", **VOLUMES, mode="nearest").gradients_of("X"),
    Case("nan", X=ROW, Grid=[[[[nan, 0]]]], padding_mode="border")
    .gives([[[[nan]]]])
    .gradients(X=[[[[0] * 5]]], Grid=[[[[0, nan]]]]),
    Case("points finer than float16", X=(1, 1, 1, 300), Grid=along_a_row([0.3, 0.8125])).on(
        "float16"
    ),
    Case("no images", X=(0, 2, 3, 4), Grid=(0, 1, 2, 2)),
    Case("no points", X=(1, 2, 3, 4), Grid=(1, 0, 2, 2)),
    Call("F.grid_sample(x, g)", x=ROW, g=along_a_row([0.25, 1.25]))
    .gives([[[[6, 8]]]])
    .and_gradient(),
    Call("F.grid_sample(data([-1, 3, -1, -1]), data([2, -1, 5, -1]))").infers([2, 3, -1, 5]),
    *(
        Call(f"F.grid_sample(x, g{more})", x=x, g=g).raises(ValueError, message).open_sizes()
        for x, g, more, message in [
            ((1, 1, 2), (1, 2, 1), "", "x must be 4-D or 5-D"),
            ((1, 1, 2, 2), (2, 2, 2, 2), "", r"grid must have the shape \[1, -1, -1, 2\]"),
            ((1, 1, 2, 2), (1, 2, 2, 2), ", 'bicubic'", "mode must be one of"),
            ((1, 1, 2, 2), (1, 2, 2, 2), ", padding_mode='wrap'", "padding_mode must be one of"),
        ]
    ),
    reference=sampled,
)


def moved(Theta, output_shape, align_corners=True):
    def line(size):
        edges = np.linspace(-1, 1, size + 1)
        return np.linspace(-1, 1, size) if align_corners else (edges[1:] + edges[:-1]) / 2

    sizes = output_shape[2:]
    places = list(itertools.product(*map(line, sizes)))
    grid = [[theta @ [*place[::-1], 1] for place in places] for theta in Theta]
    return np.reshape(grid, (len(Theta), *sizes, len(sizes)))


TestAffineGrid = op_cases(
    "affine_grid",
    paddle.nn.functional.affine_grid,
    Case(Theta=(2, 2, 3), output_shape=[2, 1, 3, 4]).onnx(),
    Case("between edges", Theta=(2, 2, 3), output_shape=[2, 3, 1, 4], align_corners=False),
    Case("volumes", Theta=(2, 3, 4), output_shape=[2, 1, 2, 3, 4], align_corners=False),
    Case("theta decides the batch", Theta=(2, 2, 3), output_shape=[-1, 1, 2, 2]),
    Case("sizes in a tensor", Theta=(1, 2, 3), OutputShape=index_tensor([1, 1, 4, 2])).means(
        output_shape=[1, 1, 4, 2]
    ),
    Case("one row has no corners", Theta=(1, 2, 3), output_shape=[1, 1, 1, 2])
    .gives(np.full((1, 1, 2, 2), nan))
    .gradients_of(),
    Case("open sizes", Theta=(1, 2, 3), output_shape=[1, 1, 2, 2]).open_sizes(),
    Case("no images", Theta=(0, 2, 3), output_shape=[0, 1, 2, 2]),
    Call("F.affine_grid(t, [1, 1, int32(2), 2])", t=(1, 2, 3))
    .gives([[[[0, -3], [2, 5]], [[4, 7], [6, 15]]]])
    .ours_alone(),
    Call("F.affine_grid(t, [1, 1, 2, 3])", t=(1, 2, 3)).and_gradient(),
    Case(Theta=(1, 2, 3), output_shape=[2, 2]).raises(ValueError, "4 or 5 sizes"),
    Case(Theta=(1, 3, 4), output_shape=[1, 1, 2, 2]).raises(ValueError, r"shape \[N, 2, 3\]"),
    Case(Theta=(1, 2, 3), output_shape=[1, 1, -2, 2]).raises(ValueError, "negative size"),
    reference=moved,
)
