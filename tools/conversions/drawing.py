"""Drawing a script from a seed. This runs in Paddle's interpreter."""

import importlib
from collections.abc import Callable, Sequence

from tools.conversions.drafts import Draft
from tools.conversions.steps import control, manipulation, math, nn

Step = Callable[[Draft], str]

_EXACT: list[Step] = [
    *[manipulation.subscript] * 3,
    *[manipulation.slice, manipulation.strided_slice, manipulation.set_value] * 2,
    *(manipulation.gather, manipulation.reshape, manipulation.flatten, manipulation.squeeze),
    *(manipulation.unsqueeze, manipulation.transpose, manipulation.concat, manipulation.stack),
    *(manipulation.split, manipulation.expand, manipulation.tile, manipulation.pad),
    *(manipulation.shape, manipulation.fill, manipulation.assign, manipulation.sample),
    *[math.compare, math.cast] * 2,
    *(math.logic, math.where, math.quantify, math.argmax, math.clip),
    *(nn.embedding, nn.pixel_shuffle, nn.suppress),
]
_ROUNDING: list[Step] = [
    *[math.arithmetic, math.reduce, nn.activation, nn.pool, nn.interpolate] * 2,
    *(math.add, math.division, math.with_number, math.scale, math.power, math.pointwise),
    *(math.add_n, math.matmul, nn.conv, nn.conv_transpose, nn.batch_norm, nn.layer_norm),
    *(nn.softmax, nn.cross_entropy, nn.dropout, nn.prior_box, nn.yolo_box),
    *(control.branch, control.loop, control.appending_loop, control.array),
]
_LEGACY: list[Step] = [
    *(math.legacy_product, math.legacy_broadcast, math.legacy_mean, nn.legacy_interpolate),
    *(manipulation.legacy_flatten, manipulation.legacy_fill),
]

_SUMS = [nn.bias, nn.bias, nn.residual, math.add]
_ENDINGS = [*[nn.activation] * 4, math.scale, math.with_number, math.clip, math.pointwise]
_VIEWS = [manipulation.reshape, manipulation.unsqueeze, manipulation.squeeze, manipulation.flatten]
_CHAINS: list[Sequence[Sequence[Step]]] = [
    [[nn.conv, nn.conv, nn.conv_transpose], _SUMS, [nn.batch_norm], _SUMS, _ENDINGS],
    [[nn.conv], [*_SUMS, manipulation.concat], _ENDINGS, [nn.conv, nn.pool, *_VIEWS]],
    [[math.matmul, math.linear], _SUMS, _ENDINGS, _VIEWS],
    [_VIEWS, [manipulation.transpose, math.scale], [math.matmul], [math.scale, nn.softmax]],
    [[math.matmul], [manipulation.transpose], [manipulation.reshape], _SUMS],
    [[math.add, math.arithmetic, nn.batch_norm], _ENDINGS, _VIEWS],
    [[manipulation.squeeze, manipulation.reshape], [manipulation.transpose], _VIEWS],
]
"""What a predictor fuses. Each link uses the result of the last, and any but the first may lack."""

_TRIES = 8


def _extend(draft: Draft, chain: Sequence[Sequence[Step]]) -> None:
    last = None
    for choices in chain:
        if last and draft.chance(0.3):
            continue
        step = draft.one(*choices)
        with draft.about(last):
            tries = (draft.attempt(step, rounds=step not in _EXACT) for _ in range(_TRIES))
            last = next(filter(None, tries), last)


def draw(seed: int, attempt: int) -> str:
    paddle = importlib.import_module("paddle")
    paddle.disable_static()
    draft = Draft(f"{seed} {attempt}", is_legacy=paddle.__version__.startswith("2."))
    steps = _EXACT + _ROUNDING + _LEGACY * draft.is_legacy
    if draft.chance(0.6):
        _extend(draft, draft.one(*_CHAINS))
    for _ in range(draft.between(2, 5)):
        _extend(draft, [steps])
    return draft.script()
