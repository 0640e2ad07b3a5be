"""Networks whose data decide what runs, or how large a result is."""

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

Feed = dict[str, Tensor]


class _OfRows(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.step = nn.Linear(6, 6)

    def feed(self, n: int) -> Feed:
        return {"x": paddle.randn([n + 1, 6]) + (2.5 - n) * 2}


class EarlyExits(_OfRows):
    def forward(self, x: Tensor) -> Tensor:
        if x.mean() > 0:
            return x * 2
        x = self.step(x)
        if F.softmax(x).max() > 0.9:
            return x
        return self.step(x).tanh()


class RowByRow(_OfRows):
    def forward(self, x: Tensor) -> Tensor:
        total = paddle.zeros([6])
        for row in range(x.shape[0]):
            total = self.step(total + x[row]).tanh()
        return total


class FixedPoint(_OfRows):
    def forward(self, x: Tensor) -> Tensor:
        state, change = paddle.zeros_like(x), paddle.full([], 1.0)
        while change > 1e-2:
            moved = paddle.tanh(self.step(state) / 4 + x)
            state, change = moved, (moved - state).norm()
        return state


class GreedyDecoder(_OfRows):
    def forward(self, x: Tensor) -> Tensor:
        words = x.argmax(1, keepdim=True)
        is_done = paddle.zeros_like(words).astype("bool")
        while not is_done.all() and paddle.shape(words)[1] < 6:
            x = self.step(x + F.one_hot(words[:, -1], 6))
            word = x.argmax(1, keepdim=True)
            words, is_done = paddle.concat([words, word], 1), is_done | (word == 0)
        return words


class Filter(_OfRows):
    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        y = self.step(x)
        is_kept = (y > -1) & ~(y > 1)
        y[y < 0] = 0
        return paddle.nonzero(is_kept), y[is_kept]


class Overwriter(_OfRows):
    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        y = self.step(x)
        y[:, 3:0:-2] = -1
        x[0] = 9
        return x, y[::-1]


class History(_OfRows):
    def forward(self, x: Tensor) -> Tensor:
        states = []
        for _ in range(x.shape[0]):
            x = self.step(x).tanh()
            states.append(x)
        return states[-1] + states[0]
