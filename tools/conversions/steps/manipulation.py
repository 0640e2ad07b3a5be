"""Steps that make, select and rearrange elements, and so round nothing."""

from tools.conversions.drafts import ANY, FLOATS, NUMBERS, Draft, Tensor, Unfit

_SHAPED = range(1, 7)


def _bound(d: Draft, x: Tensor, axis: int) -> int:
    size = x.least(axis)
    return d.one(-100, 100, 2**31 - 1) if d.chance(0.1) else d.between(-size - 2, size + 2)


def _range(d: Draft, x: Tensor, axis: int, step: int) -> list[int]:
    """Most are in the order that selects something."""
    bounds = [_bound(d, x, axis), _bound(d, x, axis)]
    if d.chance(0.85):
        bounds.sort(key=lambda n: n + x.least(axis) * (n < 0), reverse=step < 0)
    if d.is_legacy and (bounds[0] > x.least(axis) if step > 0 else bounds[1] >= x.least(axis)):
        raise Unfit("Paddle 2 returns memory that it never wrote, for a range beyond the end")
    return bounds


def _index(d: Draft, x: Tensor, axis: int) -> str:
    if d.chance(0.25):
        # An index with one dimension would make a gather_nd.
        return d.scalar(d.between(-x.least(axis), x.least(axis) - 1), ranks=[0])
    step = d.one(1, 1, 1, 2, 3, -1, -1, -2)
    start, end = (d.scalar(n) if d.chance(0.6) else "" for n in _range(d, x, axis, step))
    return f"{start}:{end}" + (f":{step}" if step != 1 else "")


def _subscript(d: Draft, x: Tensor) -> list[str]:
    count = d.between(1, min(x.rank, 3))
    if d.chance(0.3):
        return ["...", *(_index(d, x, axis) for axis in range(-count, 0))]
    return [_index(d, x, axis) for axis in range(count)]


def subscript(d: Draft) -> str:
    x = d.tensor(ANY, _SHAPED)
    items = _subscript(d, x)
    if d.chance(0.15):
        items.insert(d.between(0, len(items)), "None")
    return f"{x}[{', '.join(items)}]"


def set_value(d: Draft) -> str:
    x = d.tensor(ANY, _SHAPED)
    index = ", ".join(_subscript(d, x))
    value = d.one(d.number(x.dtype), f"{x}[{index}] * 2", f"paddle.full([1], 3, {x.dtype!r})")
    return f"setitem({x}, np.s_[{index}], {value})"


def slice(d: Draft) -> str:
    x = d.tensor(ANY, _SHAPED)
    axes = d.axes(x.rank)[:2]
    starts, ends = zip(*(_range(d, x, axis, 1) for axis in axes), strict=True)
    return f"paddle.slice({x}, {axes}, {d.integers(starts)}, {d.integers(ends)})"


def strided_slice(d: Draft) -> str:
    x = d.tensor(ANY, _SHAPED)
    steps = {axis % x.rank: d.one(1, 2, 3, -1, -1, -2) for axis in d.axes(x.rank)[:2]}
    rows = [(*_range(d, x, axis, step), step) for axis, step in steps.items()]
    starts, ends, strides = map(d.integers, zip(*rows, strict=True))
    return f"paddle.strided_slice({x}, {list(steps)}, {starts}, {ends}, {strides})"


def gather(d: Draft) -> str:
    x = d.tensor(ANY, _SHAPED)
    axis = d.axis(x.rank)
    sizes = d.one([], [d.size(1, 3, (2, 4))], [d.size(1, 3, (2, 4))], [d.size(2), 1])
    index = d.data(d.one("int32", "int64"), sizes, low=0, high=x.least(axis))
    return f"paddle.gather({x}, {index}, {d.scalar(axis)})"


def reshape(d: Draft) -> str:
    x = d.tensor()
    kept = [
        d.one("0", f"paddle.shape({x})[{axis}]", str(size) if isinstance(size, int) else "0")
        for axis, size in enumerate(x.sizes[: d.between(0, x.rank)])
    ]
    rest = d.one(["-1"], ["-1", "1"], ["1", "-1"], ["2", "-1"], ["-1", "2"])
    return f"paddle.reshape({x}, [{', '.join(kept + rest)}])"


def flatten(d: Draft) -> str:
    x = d.tensor(ANY, _SHAPED)
    start = d.between(0, x.rank - 1)
    return f"paddle.flatten({x}, {start}, {d.one(-1, d.between(start, x.rank - 1))})"


def legacy_flatten(d: Draft) -> str:
    x = d.tensor(NUMBERS, _SHAPED)
    return f"legacy_op('flatten2', {x}, axis={d.between(0, x.rank)})"


def squeeze(d: Draft) -> str:
    x = d.tensor(ANY, _SHAPED)
    ones = [axis for axis, size in enumerate(x.sizes) if size == 1]
    axes = ones if ones and d.chance(0.7) else d.axes(x.rank)
    is_all = d.chance(0.2)
    if not is_all and any(isinstance(x.sizes[axis], tuple) for axis in axes):
        raise Unfit("the file would declare a rank that the feeds contradict")
    return f"paddle.squeeze({x}, {None if is_all else d.integers(axes)})"


def unsqueeze(d: Draft) -> str:
    x = d.tensor(ANY, range(5))
    axes = [d.axis(x.rank + 1) for _ in range(d.one(1, 1, 2))]
    return f"paddle.unsqueeze({x}, {d.integers(axes)})"


def transpose(d: Draft) -> str:
    x = d.tensor(ANY, _SHAPED)
    order = [0, 2, 1, 3] if x.rank == 4 and d.chance() else d.random.sample(range(x.rank), x.rank)
    return f"paddle.transpose({x}, {[axis - x.rank * d.chance(0.1) for axis in order]})"


def concat(d: Draft) -> str:
    x = d.tensor(ANY, _SHAPED)
    axis, sizes = d.axis(x.rank), list(x.sizes)
    sizes[axis] = d.size(1, 2, (1, 3))
    parts = [str(x), d.weight(x.dtype, sizes), str(x)][: d.one(1, 2, 2, 3)]
    return f"paddle.concat([{', '.join(parts)}], {d.scalar(axis)})"


def stack(d: Draft) -> str:
    x = d.tensor(ANY, range(5))
    return f"paddle.stack([{x}, {d.weight(x.dtype, x.sizes)}], {d.axis(x.rank + 1)})"


def split(d: Draft) -> str:
    x = d.tensor(ANY, _SHAPED)
    axis = d.axis(x.rank)
    sections = d.one("1", "2", "2", "3", f"[{d.scalar(1)}, -1]", "[-1, 2]", "[1, -1, 1]")
    return f"paddle.split({x}, {sections}, {d.scalar(axis)})"


def expand(d: Draft) -> str:
    x = d.tensor()
    sizes = [d.one(1, 2) for _ in range(d.one(0, 1, 1, 2, 3))]
    sizes += [d.one(-1, 3) if size == 1 else -1 for size in x.sizes]
    if x.rank and d.chance(0.25):
        return f"paddle.expand({x}, [paddle.shape({x})[0]{', -1' * x.rank}])"
    return f"paddle.expand({x}, {d.integers(sizes)})"


def tile(d: Draft) -> str:
    x = d.tensor()
    return f"paddle.tile({x}, {d.integers([d.one(1, 2) for _ in range(d.between(1, x.rank + 1))])})"


def pad(d: Draft) -> str:
    x = d.tensor(NUMBERS, range(1, 6))
    value = d.number(x.dtype)
    if x.rank < 3 or d.chance(0.3):
        return f"F.pad({x}, {[d.between(0, 2) for _ in range(2 * x.rank)]}, value={value})"
    widths = d.integers([d.between(0, 2) for _ in range(2 * x.rank - 4)])
    mode = d.one("constant", "reflect", "replicate", "circular")
    space = {3: "L", 4: "HW", 5: "DHW"}[x.rank]
    return f"F.pad({x}, {widths}, {mode!r}, {value}, {d.one(f'NC{space}', f'N{space}C')!r})"


def shape(d: Draft) -> str:
    x = d.tensor(ANY, _SHAPED)
    return f"paddle.shape({x})" + d.one("", f"[{d.axis(x.rank)}]")


def fill(d: Draft) -> str:
    x, dtype = d.tensor(), d.one(*ANY)
    value = abs(d.number(dtype)) if dtype == "uint8" else d.number(dtype)
    if d.chance(0.4):
        return f"paddle.full_like({x}, {value}, {dtype!r})"
    sizes = f"paddle.shape({x})" if d.chance() else d.integers([2, 3])
    return f"paddle.full({sizes}, {d.scalar(value, dtype)}, {dtype!r})"


def legacy_fill(d: Draft) -> str:
    x = d.tensor(FLOATS, _SHAPED)
    return f"legacy_op('fill_constant_batch_size_like', {x}, shape=[1, 3], value={d.number()})"


def assign(d: Draft) -> str:
    if d.chance():
        return f"paddle.assign({d.tensor()})"
    dtype = d.one(*ANY)
    return f"paddle.assign(np.array({[abs(d.number(dtype)) for _ in range(3)]}, {dtype!r}))"


def sample(d: Draft) -> str:
    """Releases draw different numbers, so only what holds for any draw is kept."""
    return f"(paddle.{d.one('rand', 'randn')}(paddle.shape({d.tensor(ANY, _SHAPED)})) > -50)"
