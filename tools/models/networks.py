"""Networks as users write them, for Paddle to export. Only a peer that has Paddle can run this."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Tensor = Any
Layer = Any


class Network(NamedTuple):
    body: Callable[..., Tensor]
    """Of `paddle`, the layers, and the input."""
    shape: tuple[int, ...]
    """The first size is open in the file, and so is any other that is negative here."""
    layers: Callable[[Any], list[Layer]] = lambda paddle: []

    @property
    def feed(self) -> dict[str, NDArray[np.generic]]:
        return {"x": np.random.default_rng(0).normal(size=np.abs(self.shape)).astype(np.float32)}


def in_turn(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    return layers(x)


def class_token(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    token = layers[0].bias.reshape([1, 1, 8]).expand([x.shape[0], -1, -1])
    return paddle.concat([token, layers[0](x)], axis=1)


def open_sizes(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    n, c, h, w = x.shape
    rows = layers(x).reshape([n, c, h * w]).transpose([0, 2, 1])
    return (rows + paddle.ones([n, 1, c]))[:, : h + 1], paddle.tile(x[:, :1], [1, n, 1, 1])


def pyramid(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    resize, small = paddle.nn.functional.interpolate, layers(x)
    return resize(small, scale_factor=2) + resize(small, paddle.shape(x)[2:], mode="bilinear")


def numbers(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    y = layers(x)
    return paddle.clip(y / 3 + 1, 0, 6) ** 2 * (y > 0.1).astype("float32") - (2 - y).mean()


def like(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    y = layers(x)
    return paddle.where(y < paddle.zeros_like(y), paddle.full_like(y, 0.5), y), y.argmax(-1)


def pieces(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    a, b = paddle.split(layers(x), [3, 5], axis=-1)
    rows = paddle.gather(b, paddle.to_tensor([2, 0]), axis=1)[:, :, ::2]
    return paddle.stack([a[:, 0], rows.sum(1)], axis=1).unsqueeze(1).flatten(2).squeeze(1)


def counted_loop(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    i = paddle.zeros([1], "int64")
    while i < 3:
        x = paddle.tanh(layers(x))
        i = i + 1
    return x


def loop_over_rows(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    i, state = paddle.zeros([1], "int32"), x[:, 0]
    while i < paddle.shape(x)[1].astype("int32"):
        state = paddle.tanh(layers(state) + paddle.gather(x, i, axis=1).squeeze(1))
        i = i + 1
    return state


def appending_loop(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    i, seen = paddle.zeros([1], "int64"), []
    while i < 3:
        x = paddle.tanh(layers(x))
        seen.append(x)
        i = i + 1
    return paddle.concat(seen, axis=1)


def stacking_loop(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    i, seen = paddle.zeros([1], "int64"), []
    while i < paddle.full([1], 3, "int64"):
        x = paddle.tanh(layers(x))
        seen.append(x)
        i = i + 1
    return paddle.concat(seen)


def started_list(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    i, seen = paddle.zeros([1], "int64"), [x]
    while i < 2:
        x = layers(x)
        seen.append(x)
        i = i + 1
    return paddle.stack(seen, axis=1)


def scalars(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    """A predictor could take a constant for the convolution's bias or its activation's bound."""
    half = paddle.full([], 0.5)
    y = paddle.nn.functional.conv2d(x, layers[0].weight)
    return paddle.maximum(layers[0](paddle.add(y, half)), half) * half


def halves(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    n, _, h, w = x.shape
    y = layers(x).reshape([n, 3, h // 2, 2, w]).mean(3)
    return paddle.nn.functional.interpolate(y, [h, w * 2])[:, :, h - 2 :, ::2]


def shrunk(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    return paddle.nn.functional.interpolate(layers(x), scale_factor=0.5)


def stretched(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    return paddle.nn.functional.interpolate(layers(x), scale_factor=1.5)


def matched(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    return x + paddle.nn.functional.interpolate(layers(x), paddle.shape(x)[2:])


def trimmed(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    return layers(x)[:, :, 1:-1, ::2], x[:, :, 2:]


def skip(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    y = layers(x)
    return layers[0](paddle.nn.functional.relu(y)) + y


def twice(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    return paddle.nn.functional.sigmoid(layers[0](x)) * layers[0](x)


def entropy(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    p = paddle.nn.functional.softmax(layers(x))
    return p.log() * p, layers[0].bias / (p + 1)


def assignment(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    y = layers(x)
    y[:, 1:3] = 0.5
    y[:, 0] = x[:, 2] * 2
    return y


def branch(paddle: Any, layers: Layer, x: Tensor) -> Tensor:
    y = layers(x)
    if y.mean() > 0:  # noqa: SIM108
        y = y * 2
    else:
        y = paddle.tanh(y) - 1
    return y


def _linear(paddle: Any) -> list[Layer]:
    return [paddle.nn.Linear(8, 8)]


def _convolution(stride: int) -> Callable[[Any], list[Layer]]:
    return lambda paddle: [paddle.nn.Conv2D(3, 3, 3, stride, 1), paddle.nn.BatchNorm2D(3)]


def _vision(name: str) -> Network:
    def layers(paddle: Any) -> list[Layer]:
        return [getattr(paddle.vision.models, name)(num_classes=10)]

    return Network(in_turn, (2, 3, 64, 64), layers)


def _encoder(paddle: Any) -> list[Layer]:
    return [paddle.nn.TransformerEncoder(paddle.nn.TransformerEncoderLayer(8, 2, 16), 2)]


_VISION = ("resnet18", "mobilenet_v2", "mobilenet_v3_small", "shufflenet_v2_x0_25", "squeezenet1_1")
_OF_ROWS = (
    class_token,
    numbers,
    like,
    pieces,
    counted_loop,
    appending_loop,
    stacking_loop,
    started_list,
    assignment,
    twice,
    entropy,
    branch,
)

NETWORKS = {
    **{name: _vision(name) for name in _VISION},
    "transformer": Network(in_turn, (2, -5, 8), _encoder),
    "open_sizes": Network(open_sizes, (2, 3, -4, -6), _convolution(1)),
    "halves": Network(halves, (2, 3, -4, -6), _convolution(1)),
    "scalars": Network(scalars, (2, 3, 6, 6), _convolution(1)),
    "pyramid": Network(pyramid, (2, 3, -8, -12), _convolution(2)),
    "matched": Network(matched, (2, 3, -8, -12), _convolution(2)),
    **{
        body.__name__: Network(body, (2, 3, -6, -8), _convolution(1))
        for body in (shrunk, stretched, trimmed, skip)
    },
    "convolved_twice": Network(twice, (2, 3, 6, 6), _convolution(1)),
    "loop_over_rows": Network(loop_over_rows, (2, -5, 8), _linear),
    **{body.__name__: Network(body, (2, 4, 8), _linear) for body in _OF_ROWS},
}


def export(name: str, prefix: Path) -> None:
    """A peer's job. The weights depend on their shapes and order, and not on the release."""
    paddle = importlib.import_module("paddle")
    paddle.disable_static()
    body, shape, layers = NETWORKS[name]

    class Net(paddle.nn.Layer):  # type: ignore[misc, name-defined]
        def forward(self, x: Tensor) -> Tensor:
            return self.body(self.paddle, self.layers, x)  # Paddle 2 loses closures

    net, rng = Net(), np.random.default_rng(0)
    net.body, net.paddle, net.layers = body, paddle, paddle.nn.Sequential(*layers(paddle))
    for weight in net.parameters():
        spread = (weight.shape[0] / np.prod(weight.shape)) ** 0.5
        low = 0.5 if weight.ndim == 1 and not weight.name.endswith(("b_0", "w_1")) else -1.0
        weight.set_value((rng.uniform(low, 1, weight.shape) * spread).astype(np.float32))
    net.eval()
    sizes = [None, *(size if size > 0 else None for size in shape[1:])]
    paddle.jit.save(net, str(prefix), [paddle.static.InputSpec(sizes, "float32", "x")])
