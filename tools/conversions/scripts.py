"""A program as Python text, and how Paddle runs and saves it. This runs in Paddle's interpreter.

A script assigns its results to `outputs`. It sees `paddle`, `F`, `np`, control flow, and:

    data('int64', 3, (2, 5))    an input. A pair is an open size: 2 in one feed, and 5 in the other
    weight('float32', 4, 3)     a parameter
    legacy_op('mul', x, y, ...) the first result of a legacy op that has no function

`data` and `weight` also take a `seed`, and the `low` and `high` of their values.
"""

import importlib
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Feed = dict[str, Array]
Size = int | tuple[int, int]
PaddleTensor = Any

FEEDS = (0, 1)


def start() -> None:
    """Paddle's handler of a crash may never return."""
    importlib.import_module("paddle").disable_signal_handler()


def values(
    dtype: str, sizes: Sequence[Size], feed: int, seed: object = 0, low: float = -4, high: float = 4
) -> Array:
    """The same for the same arguments. Some floats are round, so that ties and kinks are met."""
    shape = [size if isinstance(size, int) else size[feed] for size in sizes]
    random = np.random.RandomState(zlib.crc32(repr((dtype, shape, feed, seed)).encode()))
    numbers = np.asarray(random.uniform(low, high, shape))
    if dtype == "bool":
        return np.asarray(numbers > (low + high) / 2)
    if "float" not in dtype:
        return np.asarray(np.floor(numbers)).astype(dtype)
    is_round = random.uniform(size=shape) < (0.2 if low < 0 else 0)
    return np.where(is_round, np.round(numbers), numbers).astype(dtype)


class Eager:
    """The names of a script that runs line by line, on one of its feeds."""

    def __init__(self, feed: int) -> None:
        self.paddle = paddle = importlib.import_module("paddle")
        self.feed = feed
        self.names: dict[str, Any] = {
            "paddle": paddle,
            "F": paddle.nn.functional,
            "np": np,
            "cond": paddle.static.nn.cond,
            "while_loop": paddle.static.nn.while_loop,
            "arrays": paddle.tensor,
            "array_to_tensor": paddle.tensor.manipulation.tensor_array_to_tensor,
            "data": self.data,
            "weight": self.weight,
            "setitem": self.setitem,
            "legacy_op": self.legacy_op,
        }

    def data(self, dtype: str, *sizes: Size, **how: float) -> PaddleTensor:
        return self.paddle.to_tensor(values(dtype, sizes, self.feed, **how))

    def weight(self, dtype: str, *sizes: int, **how: float) -> PaddleTensor:
        return self.parameter(values(dtype, sizes, 0, **{"low": -1, "high": 1, **how}))

    def parameter(self, array: Array) -> PaddleTensor:
        return self.paddle.to_tensor(array)

    def setitem(self, x: PaddleTensor, index: object, value: object) -> PaddleTensor:
        copy = x.clone()
        copy[index] = value
        return copy

    def legacy_op(self, op_type: str, *operands: PaddleTensor, **attrs: object) -> PaddleTensor:
        flat = [item for pair in attrs.items() for item in pair]
        # In dynamic mode, this one op is handed its result.
        into = [self.paddle.zeros([1], operands[0].dtype)] if op_type == "matmul" else []
        results = getattr(self.paddle._legacy_C_ops, op_type)(*operands, *into, *flat)
        return results[0] if isinstance(results, tuple) else results


class Static(Eager):
    """The names of a script that builds the default programs."""

    def __init__(self) -> None:
        super().__init__(0)
        self.inputs: list[PaddleTensor] = []
        self.feeds: list[Feed] = [{} for _ in FEEDS]

    def data(self, dtype: str, *sizes: Size, **how: float) -> PaddleTensor:
        name = f"x{len(self.inputs)}"
        for feed in FEEDS:
            self.feeds[feed][name] = values(dtype, sizes, feed, **how)
        shape = [size if isinstance(size, int) else -1 for size in sizes]
        self.inputs.append(self.paddle.static.data(name, shape, dtype))
        return self.inputs[-1]

    def parameter(self, array: Array) -> PaddleTensor:
        fill = self.paddle.nn.initializer.Assign(array)
        return self.paddle.create_parameter(array.shape, array.dtype.name, default_initializer=fill)

    def setitem(self, x: PaddleTensor, index: object, value: object) -> PaddleTensor:
        return self.paddle.static.setitem(x.clone(), index, value)

    def legacy_op(self, op_type: str, *operands: PaddleTensor, **attrs: object) -> PaddleTensor:
        base = self.paddle.base
        helper = base.layer_helper.LayerHelper(op_type)
        proto = base.framework.OpProtoHolder.instance().get_op_proto(op_type)
        inputs = {slot.name: x for slot, x in zip(proto.inputs, operands, strict=False)}
        dtype = operands[0].dtype
        outputs = {s.name: helper.create_variable_for_type_inference(dtype) for s in proto.outputs}
        given = {slot: x for slot, x in inputs.items() if x is not None}
        helper.append_op(type=op_type, inputs=given, outputs=outputs, attrs=attrs)
        return outputs[proto.outputs[0].name]


def save(script: str, prefix: Path) -> list[Feed]:
    """As Paddle's users export a model. Returns its feeds."""
    paddle = importlib.import_module("paddle")
    paddle.enable_static()
    static = paddle.static
    main, startup = static.Program(), static.Program()
    with (
        static.scope_guard(static.Scope()),
        static.program_guard(main, startup),
        paddle.utils.unique_name.guard(),
    ):
        built, executor = Static(), static.Executor(paddle.CPUPlace())
        exec(script, built.names)
        executor.run(startup)
        outputs = built.names["outputs"]
        static.save_inference_model(str(prefix), built.inputs, outputs, executor, program=main)
    return built.feeds
