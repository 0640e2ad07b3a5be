"""Every PIR op as a function, with the arguments that Paddle's has, in their order.

`_C_ops.dropout(x, None, 0.5, False, "upscale_in_train")` gives the output and the mask. A test's
`python_api` uses these for what the public functions do not offer.
"""

import inspect
from collections.abc import Callable
from keyword import iskeyword
from typing import Any

from minigraph.ir.common.signature import unescaped
from minigraph.ir.common.transaction import api
from minigraph.ir.context import emit
from minigraph.ir.pir import PirOp


def __getattr__(name: str) -> Callable[..., Any]:
    if name.startswith("_") or f"pd_op.{name}" not in PirOp.registry:
        raise AttributeError(f"there is no PIR op pd_op.{name}")
    definition = PirOp.named(f"pd_op.{name}")
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    names = [each + "_" * iskeyword(each) for each in definition.api_order]
    signature = inspect.Signature([inspect.Parameter(each, kind) for each in names])

    def call(*args: object, name: str | None = None, **kwargs: object) -> Any:
        bound = signature.bind_partial(*args, **kwargs).arguments
        given = {unescaped(key): value for key, value in bound.items()}
        for absent in given.keys() - definition.signature.parameters.keys():
            definition.does_without(absent, given.pop(absent))
        return emit(definition, name=name, **given)

    call.__name__ = call.__qualname__ = name
    function = api(call)
    vars(function)["__signature__"] = signature
    return function
