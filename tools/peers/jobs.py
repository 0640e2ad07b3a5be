"""What runs in each framework's own interpreter."""

import importlib

from tools.peers.cases import CASES

_BY_NAME = {case.name: case for case in CASES}


def import_framework(module: str) -> None:
    importlib.import_module(module).enable_static()


def version_and_ir(module: str) -> tuple[str, bool]:
    """The framework's version, and whether it builds PIR."""
    paddle = importlib.import_module(module)
    return paddle.__version__, isinstance(paddle.static.Program(), paddle.pir.Program)


def run_case(module: str, name: str) -> tuple[list[tuple[str, tuple[int, ...], bytes] | None], str]:
    """The fields of the case's `Outcome`, as built-in values."""
    arrays, failure = _BY_NAME[name].run(importlib.import_module(module))
    return [x and (x.dtype, x.shape, x.bits) for x in arrays], failure
