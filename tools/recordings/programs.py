"""What no op's case has. These run in Paddle's own interpreter, which lacks minigraph."""

import importlib
import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tools.models import small_flow

DTYPES = "bool uint8 int8 int16 int32 int64 float16 uint16 float32 float64"
"""Those that a parameter can have. Paddle takes bfloat16 as uint16."""
RARE_ATTRIBUTES = {"float64": 0.1, "bools": [True, False, True], "strs": ["a", "b"], "scalar": 0.3}
WITHOUT_CALL_STACKS = (
    "import types; paddle.base.framework.traceback = types.SimpleNamespace(extract_stack=list)"
)
"""Paddle 2 saves a call stack, with this machine's paths, in the ops that saving adds."""
_INPUTS = {"x": ([-1, 3], "float32"), "steps": ([1], "int64")}


def _parameter(paddle: ModuleType, name: str, values: NDArray[np.generic]) -> Any:
    """Its value goes straight into the scope, since no initializer has every dtype."""
    zeros = paddle.nn.initializer.Constant(0)
    attr = paddle.ParamAttr(name, zeros)
    parameter = paddle.create_parameter(list(values.shape), values.dtype.name, attr=attr)
    paddle.static.global_scope().var(name).get_tensor().set(values, paddle.CPUPlace())
    return parameter


def weights_by_name(paddle: ModuleType, x: Any) -> Any:
    """Names that sort another way without case, by number, or as they were made."""
    names = ["w2", "a", "Z", "w10", "_c", "B", "w.1", "é"]
    return [
        x + _parameter(paddle, name, np.arange(n, n + 3, dtype=np.float32))
        for n, name in enumerate(names)
    ]


def weights_by_dtype(paddle: ModuleType, x: Any) -> Any:
    values = np.array([[0, 1, 2], [3, 100, 200]])
    arrays = {name: values.astype(name) for name in DTYPES.split()}
    arrays["uint16"] = arrays["float32"].view(np.uint16)[:, 1::2].copy()
    return [x, *(_parameter(paddle, *each).astype("float32") for each in arrays.items())]


def joined_list(paddle: ModuleType, x: Any) -> Any:
    rows = paddle.tensor.create_array("float32")
    for n in range(2):
        paddle.tensor.array_write(x + n, paddle.full([1], n, "int64"), rows)
    join = paddle.tensor.manipulation.tensor_array_to_tensor
    return [join(paddle.assign(rows), axis=0)[0], join(rows, axis=1, use_stack=True)[0]]


def two_branches(paddle: ModuleType, x: Any, steps: Any) -> Any:
    return [paddle.static.nn.cond(steps > 2, lambda: x * 2, lambda: paddle.tanh(x))]


def sizes(paddle: ModuleType, x: Any) -> Any:
    return [paddle.shape(x), x.reshape([1, paddle.shape(x)[0], 3])]


def scalars(paddle: ModuleType, x: Any) -> Any:
    """Paddle holds these constants as Scalars."""
    constants = {"bool": True, "int64": -(2**40), "float64": 0.1}
    return [paddle.static.setitem(x.astype(t), 0, value) for t, value in constants.items()]


def complex_scalar(paddle: ModuleType, x: Any) -> Any:
    return [paddle.static.setitem(x.astype("complex128"), 0, 1 + 2j)]


def rare_attributes(paddle: ModuleType, x: Any) -> Any:
    """A legacy op with the types of attribute that none of ours has. Its kernel ignores them."""
    y = paddle.tanh(x)
    for type, value in RARE_ATTRIBUTES.items():
        held = paddle.base.core.Scalar(value) if type == "scalar" else value
        getattr(y.op.desc, f"_set_{type}_attr")(type, held)
    return [y]


def new_axes(paddle: ModuleType, x: Any) -> Any:
    return [paddle.static.setitem(x + 1, (None, 0), value) for value in (2.5, x[1:2])]


def extra_attributes(paddle: ModuleType, x: Any) -> Any:
    """A legacy dropout's seed is among those that an export usually drops."""
    return [paddle.nn.functional.dropout(x, 0.25, training=False, mode="downscale_in_infer")]


_OWN: list[Callable[..., Any]] = [
    two_branches,
    joined_list,
    sizes,
    scalars,
    complex_scalar,
    new_axes,
    rare_attributes,
    extra_attributes,
    weights_by_name,
    weights_by_dtype,
]
PROGRAMS: dict[str, Callable[..., Any]] = small_flow.MODELS | {f.__name__: f for f in _OWN}


def start() -> None:
    paddle = importlib.import_module("paddle")
    paddle.enable_static()
    exec(WITHOUT_CALL_STACKS, {"paddle": paddle})


def save(name: str, prefix: str) -> list[NDArray[np.generic]]:
    """Returns the files' outputs for `small_flow.FEED`."""
    paddle = importlib.import_module("paddle")
    static, executor = paddle.static, paddle.static.Executor(paddle.CPUPlace())
    main, startup = static.Program(), static.Program()
    with static.scope_guard(static.Scope()), paddle.utils.unique_name.guard():
        with static.program_guard(main, startup):
            _, *taken = inspect.signature(PROGRAMS[name]).parameters
            inputs = [static.data(each, *_INPUTS[each]) for each in taken]
            outputs = list(PROGRAMS[name](paddle, *inputs))
        if name in small_flow.MODELS:
            executor.run(startup)
        clips = PROGRAMS[name] not in (rare_attributes, extra_attributes)
        static.save_inference_model(
            prefix, inputs, outputs, executor, program=main, clip_extra=clips
        )
    with static.scope_guard(static.Scope()):
        program, names, fetches = static.load_inference_model(prefix, executor)
        feed = {name: small_flow.FEED[name] for name in names}
        return list(executor.run(program, feed, fetches))
