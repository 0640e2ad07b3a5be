"""A small model of our own, which any release of Paddle can build, and minigraph too.

`python -m tools.models.small_net paddle PREFIX` saves it, and its outputs as PREFIX.npz. That is
where tests/samples/models comes from, less the call stacks in Paddle's .pdmodel.
"""

import importlib
import sys
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

FEED = {
    "picture": np.sin(np.arange(2 * 2 * 6 * 8, dtype=np.float32)).reshape(2, 2, 6, 8),
    "gain": np.array([[0.5], [1.5]], np.float32),
}


def build(paddle: ModuleType) -> tuple[list[Any], list[Any]]:
    """The inputs, which are not in the order of their names, and the outputs."""
    F, rng = paddle.nn.functional, np.random.RandomState(0)

    def weight(name: str, *shape: int, low: float = -1.0) -> Any:
        values = paddle.nn.initializer.Assign(rng.uniform(low, 1, shape).astype(np.float32))
        attr = paddle.ParamAttr(name=name, initializer=values)
        return paddle.create_parameter(list(shape), "float32", attr=attr)

    picture = paddle.static.data("picture", [-1, 2, -1, -1])
    gain = paddle.static.data("gain", [-1, 1])
    x = F.conv2d(picture, weight("filter", 4, 2, 3, 3), weight("bias", 4), padding=1)
    statistics = weight("mean", 4), weight("variance", 4, low=0.5)
    x = F.leaky_relu(F.batch_norm(x, *statistics, weight("scale", 4), weight("shift", 4)), 0.1)
    x = F.interpolate(F.max_pool2d(x, 2), scale_factor=2.0)
    left, right = paddle.split(x, 2, axis=1)
    x = F.adaptive_avg_pool2d(paddle.concat([right, F.hardsigmoid(left)], axis=1), 2)
    features = paddle.reshape(x, [paddle.shape(picture)[0], 16]) * gain
    scores = F.softmax(paddle.matmul(F.dropout(features, 0.25), weight("head", 16, 3)))
    return [picture, gain], [scores, features[:, 1:5] * 3.0 + 1.0]


def save(paddle: ModuleType, prefix: str) -> list[NDArray[np.generic]]:
    """Returns the outputs for `FEED`, from the files."""
    static, executor = paddle.static, paddle.static.Executor(paddle.CPUPlace())
    main, startup = static.Program(), static.Program()
    with static.program_guard(main, startup):
        inputs, outputs = build(paddle)
    executor.run(startup)
    static.save_inference_model(prefix, inputs, outputs, executor, program=main)
    program, _, fetches = static.load_inference_model(prefix, executor)
    return list(executor.run(program, feed=FEED, fetch_list=fetches))


if __name__ == "__main__":
    framework = importlib.import_module(sys.argv[1])
    framework.enable_static()
    np.savez(sys.argv[2], *save(framework, sys.argv[2]))
