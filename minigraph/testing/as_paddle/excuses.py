"""When a `python_api` that fails, or differs from the legacy op, says nothing about that op."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

from minigraph.core.places import Place
from minigraph.testing.op_case import OpCase
from minigraph.testing.python_api import ApiCall, inexpressible
from minigraph.testing.routes import build_legacy, build_pir
from minigraph.verify.compare import bit_difference


def excuse_for(
    switches: Mapping[str, object], place: Place
) -> Callable[[OpCase, ApiCall], str | None]:
    def excuse(case: OpCase, call: ApiCall) -> str | None:
        if reason := inexpressible(case, call) or _asks_for_less(case, call, place):
            return reason
        is_called = switches.get("check_pir", switches.get("check_dygraph", True))
        return None if is_called else "the test keeps python_api from PIR, where it does not match"

    return excuse


def _asks_for_less(case: OpCase, call: ApiCall, place: Place) -> str | None:
    """A wrapper has left attributes out, if it gives every bit that the op gives without them."""
    if not call.left_over:
        return None
    without = replace(case, attrs={n: v for n, v in case.attrs.items() if n not in call.left_over})
    with suppress(TypeError, ValueError):
        whole, less = (build_legacy(each).run(place) for each in (case, without))
        native = build_pir(case, call, None).run(place)
        is_less = not any(bit_difference(native[name], less[name]) for name in native)
        if is_less and any(bit_difference(less[name], whole[name]) for name in native):
            return f"python_api leaves out {', '.join(call.left_over)}"
    return None
