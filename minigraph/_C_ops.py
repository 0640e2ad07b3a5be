"""Every PIR op as a function of its operands and then its attributes, as in Paddle.

`_C_ops.dropout(x, None, 0.5, False, "upscale_in_train")` gives the output and the mask. A test's
`python_api` uses these for what the public functions do not offer.
"""

from collections.abc import Callable
from typing import Any

from minigraph.ir.pir import PirOp
from minigraph.ops.toolkit import api, emit


def __getattr__(name: str) -> Callable[..., Any]:
    if f"pd_op.{name}" not in PirOp.registry:
        raise AttributeError(f"there is no PIR op pd_op.{name}")
    definition = PirOp.named(f"pd_op.{name}")

    def call(*args: object, **kwargs: Any) -> Any:
        return emit(definition, *args, **kwargs)

    call.__name__ = call.__qualname__ = name
    function = api(call)
    vars(function)["__signature__"] = definition.signature.as_positional()
    return function
