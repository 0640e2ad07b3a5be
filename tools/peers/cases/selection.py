"""Ops that select, join, repeat or reorder elements."""

from collections.abc import Iterator

from tools.peers.case import Array, Case, backward, both_ways, counting, forward, tensor

CALLS: dict[str, tuple[str, tuple[int, ...]]] = {
    "concat rows": ("paddle.concat([x, 2 * x])", (2, 3)),
    "concat unequal parts": ("paddle.concat([x[:, 1:], x], -1)", (2, 3)),
    "concat one part": ("paddle.concat([x], 1)", (2, 3)),
    "split by number": ("paddle.split(x, 3, 1)[1]", (2, 6)),
    "split by sections": ("paddle.split(x, [1, -1, 2], -1)[1]", (2, 6)),
    "split into one": ("paddle.split(x, 1)[0]", (2, 3)),
    "transpose": ("paddle.transpose(x, [1, 2, 0])", (2, 3, 2)),
    "transpose negative axes": ("paddle.transpose(x, [-1, 0])", (2, 3)),
    "transpose 0-D": ("paddle.transpose(x, [])", ()),
    "slice": ("paddle.slice(x, [0, 1], [1, -3], [2, -1])", (3, 4)),
    "slice clamped": ("paddle.slice(x, [-1], [-9], [9])", (3, 4)),
    "strided_slice": ("paddle.strided_slice(x, [0, 1], [0, 1], [3, 9], [2, 2])", (3, 4)),
    "strided_slice backwards": ("paddle.strided_slice(x, [0], [9], [0], [-2])", (5,)),
    "subscript mixed": ("x[1, :, 2:4]", (2, 3, 4)),
    "subscript last": ("x[-1]", (3, 2)),
    "subscript to 0-D": ("x[1, -2]", (3, 2)),
    "subscript reversed": ("x[::-1]", (5,)),
    "subscript steps": ("x[::2, 3:0:-2]", (3, 5)),
    "subscript None and ellipsis": ("x[None, ..., 1, None]", (2, 3)),
    "subscript of a shape": ("x.reshape([paddle.shape(x)[1], -1])", (2, 3)),
    "expand": ("paddle.expand(x, [2, -1, 3])", (1, 2, 1)),
    "expand 0-D": ("paddle.expand(x, [3])", ()),
    "expand to itself": ("paddle.expand(x, [2, 3])", (2, 3)),
    "pad every axis": ("F.pad(x, [1, 0, 0, 2], value=0.5)", (2, 3)),
    "pad image": ("F.pad(x, [1, 0, 0, 2], value=0.5)", (1, 1, 2, 3)),
    "pad channels last": ("F.pad(x, [1, 0, 0, 2], data_format='NHWC')", (1, 2, 1, 2)),
    "pad sequence": ("F.pad(x, [1, 2], data_format='NCL')", (1, 2, 2)),
    "pad volume": ("F.pad(x, [1, 0, 0, 1, 2, 0], data_format='NCDHW')", (1, 1, 1, 2, 2)),
    "pad crops": ("F.pad(x, [-1, 1, 0, 0])", (1, 1, 2, 3)),
    "pixel_shuffle": ("F.pixel_shuffle(x, 2)", (1, 8, 1, 2)),
    "pixel_shuffle channels last": ("F.pixel_shuffle(x, 2, 'NHWC')", (1, 1, 2, 8)),
}

# Each has a matrix of 3 by 4, and int32 indices.
WITH_INDICES: dict[str, tuple[str, object]] = {
    "concat tensor axis": ("paddle.concat([x, 2 * x], i)", [1]),
    "split tensor section": ("paddle.split(x, [i, -1], 1)[1]", [1]),
    "slice tensor": ("paddle.slice(x, [0, 1], i, [3, 3])", [1, 2]),
    "slice list with a tensor": ("paddle.slice(x, [0, 1], [0, i], [2, 4])", [1]),
    "strided_slice tensor": ("paddle.strided_slice(x, [1], [3], [0], i)", [-2]),
    "subscript tensor": ("x[i]", 1),
    "subscript tensor -1": ("x[:, i]", -1),
    "subscript tensor bound": ("x[:, i:]", 1),
    "expand list with a tensor": ("paddle.expand(x, [i, 3, 4])", [2]),
    "gather repeated": ("paddle.gather(x, i)", [2, 0, 2, 2]),
    "gather 0-D index": ("paddle.gather(x, i)", 2),
    "gather column of indices": ("paddle.gather(x, i)", [[2], [0]]),
    "embedding": ("F.embedding(i, x)", [[2, 0], [2, 2]]),
    "embedding padding": ("F.embedding(i, x, padding_idx=-1)", [2, 0, 1]),
}


def cases() -> Iterator[Case]:
    for name, (call, shape) in CALLS.items():
        yield from both_ways(name, call, x=counting(shape))
    for name, (call, indices) in WITH_INDICES.items():
        yield from both_ways(name, call, x=counting((3, 4)), i=tensor(indices, "int32"))
    yield from _edges()


def _edges() -> Iterator[Case]:
    x = counting((3,))

    def ids(values: object) -> dict[str, Array]:
        return {"i": tensor(values, "int64")}

    yield forward("slice from 2 to 1", "paddle.slice(x, [0], [2], [1])", x=x)
    yield forward("strided_slice from 2 to 1", "paddle.strided_slice(x, [0], [2], [1], [1])", x=x)
    yield forward("strided_slice back to -1", "paddle.strided_slice(x, [0], [2], [-1], [-1])", x=x)
    yield forward("strided_slice back to -9", "paddle.strided_slice(x, [0], [2], [-9], [-1])", x=x)
    yield forward("subscript index and step", "x[-1, ::2]", x=counting((2, 5)))
    yield backward("gather columns", "paddle.gather(x, i, 1)", x=counting((2, 2)), **ids([1]))
    yield forward("gather columns", "paddle.gather(x, i, 1)", x=counting((2, 3)), **ids([2, 0, 2]))
    yield forward("subscript tensor of one", "x[i]", x=x, **ids([1]))
    yield forward("split empty section", "paddle.split(x, [0, -1])[0]", x=x)
    yield forward("expand to nothing", "paddle.expand(x, [0, 3])", x=x)
    yield forward("pad last axis only", "F.pad(x, [1, 0])", x=counting((1, 1, 1, 2)))
    yield forward(
        "pad tensor", "F.pad(x, i)", x=x[None, None, None], i=tensor([1, 0, 0, 1], "int32")
    )
    yield forward("gather negative index", "paddle.gather(x, i)", x=x, **ids([-1]))
    yield forward("gather past the end", "paddle.gather(x, i)", x=x, **ids([3])).raises(ValueError)
    yield forward("embedding past the end", "F.embedding(i, x)", x=x[None], **ids([1]))
    yield forward("one_hot", "F.one_hot(i, 3)", **ids([[2], [0]]))
    yield forward("one_hot 0-D", "F.one_hot(i, 3)", **ids(1))
    yield forward("one_hot tensor", "F.one_hot(i, n)", **ids([1, 0]), n=tensor([2], "int32"))
    yield forward("one_hot past the end", "F.one_hot(i, 3)", **ids([3]))
    yield forward("one_hot negative", "F.one_hot(i, 3)", **ids([-1]))
