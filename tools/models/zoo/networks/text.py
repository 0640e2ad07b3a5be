"""Transformers, and other models of text."""

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

Feed = dict[str, Tensor]

WORDS, WIDTH = 30, 16


class _OfWords(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(WORDS, WIDTH, padding_idx=0)
        self.head = nn.Linear(WIDTH, WORDS)

    def feed(self, n: int) -> Feed:
        ids = paddle.randint(1, WORDS, [n, n + 4])
        ids[0, -2:] = 0
        return {"ids": ids}


class PaddedEncoder(_OfWords):
    def __init__(self) -> None:
        super().__init__()
        self.places = nn.Embedding(32, WIDTH)
        self.encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(WIDTH, 2, 32), 2)

    def forward(self, ids: Tensor) -> Tensor:
        is_word = ids != 0
        places = paddle.cumsum(is_word.astype("int64"), axis=1)
        mask = (~is_word).astype("float32").unsqueeze([1, 2]) * -1e4
        return self.head(self.encoder(self.embed(ids) + self.places(places), mask)[:, 0])


class CausalDecoder(_OfWords):
    def __init__(self) -> None:
        super().__init__()
        self.attention, self.norm = nn.MultiHeadAttention(WIDTH, 4), nn.LayerNorm(WIDTH)

    def forward(self, ids: Tensor) -> Tensor:
        length, x = paddle.shape(ids)[1], self.embed(ids)
        mask = paddle.tril(paddle.ones([length, length])).astype("bool")
        x = self.norm(x + self.attention(x, attn_mask=mask))
        return F.log_softmax(self.head(F.gelu(x, approximate=True)))


class RotaryDecoder(_OfWords):
    """With grouped queries, an RMS norm and a gated unit."""

    def __init__(self) -> None:
        super().__init__()
        self.query, self.shared = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.gate = nn.Linear(WIDTH, 2 * WIDTH)

    def turned(self, x: Tensor) -> Tensor:
        places = paddle.arange(paddle.shape(x)[1]).astype("float32")
        angles = paddle.einsum("t,f->tf", places, paddle.to_tensor([1.0, 0.1, 1.0, 0.1]))
        first, second = paddle.chunk(x, 2, axis=-1)
        across = paddle.concat([-second, first], axis=-1)
        return x * paddle.cos(angles).unsqueeze(1) + across * paddle.sin(angles).unsqueeze(1)

    def forward(self, ids: Tensor) -> Tensor:
        x = self.embed(ids)
        x = x * paddle.rsqrt(x.square().mean(-1, keepdim=True) + 1e-6)
        query = self.turned(self.query(x).reshape([0, 0, 4, 4]))
        key, value = paddle.unbind(self.shared(x).reshape([0, 0, 2, 2, 4]), axis=2)
        key, value = self.turned(key).repeat_interleave(2, 2), value.repeat_interleave(2, 2)
        scores = paddle.einsum("bqhd,bkhd->bhqk", query, key)
        scores = scores + paddle.triu(paddle.full_like(scores, -1e4), 1)
        mixed = paddle.einsum("bhqk,bkhd->bqhd", F.softmax(scores), value).flatten(2)
        gate, up = self.gate(mixed).chunk(2, axis=-1)
        return self.head(F.silu(gate) * up)


class Translator(_OfWords):
    def __init__(self) -> None:
        super().__init__()
        self.transformer = nn.Transformer(WIDTH, 2, 1, 1, 32)

    def feed(self, n: int) -> Feed:
        return super().feed(n) | {"so_far": paddle.randint(1, WORDS, [n, n + 1])}

    def forward(self, ids: Tensor, so_far: Tensor) -> Tensor:
        mask = self.transformer.generate_square_subsequent_mask(paddle.shape(so_far)[1])
        return self.head(self.transformer(self.embed(ids), self.embed(so_far), tgt_mask=mask))


class RelativeAttention(_OfWords):
    """Distances fall into buckets that widen logarithmically."""

    def __init__(self) -> None:
        super().__init__()
        self.bias = nn.Embedding(16, 1)

    def forward(self, ids: Tensor) -> Tensor:
        places = paddle.arange(paddle.shape(ids)[1])
        distance = (places.unsqueeze(0) - places.unsqueeze(1)).astype("float32")
        buckets = paddle.floor(paddle.log2(distance.abs() + 1.5)) * paddle.sign(distance) + 8
        x = self.embed(ids)
        scores = paddle.bmm(x, x.transpose([0, 2, 1])) + self.bias(buckets.astype("int64"))[..., 0]
        scores = paddle.masked_fill(scores, (ids == 0).unsqueeze(1), -1e4)
        return paddle.bmm(F.softmax(scores), x)


class TopKSampler(_OfWords):
    """Releases draw other numbers, so the samplers give only what holds of any draw."""

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.head(self.embed(ids).sum(1)) / 0.7
        best, _ = paddle.topk(logits, 5)
        chances = F.softmax(
            paddle.where(logits < best[:, -1:], paddle.full_like(logits, -1e9), logits)
        )
        return chances, paddle.index_sample(chances, paddle.multinomial(chances)) > 0


class NucleusSampler(_OfWords):
    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        chances = F.softmax(self.head(self.embed(ids).sum(1)))
        order = paddle.argsort(chances, descending=True)
        ranked = paddle.take_along_axis(chances, order, 1)
        kept = ranked * (paddle.cumsum(ranked, -1) - ranked < 0.8).astype("float32")
        nucleus = paddle.put_along_axis(paddle.zeros_like(chances), order, kept, 1)
        return nucleus, paddle.take_along_axis(nucleus, paddle.multinomial(nucleus), 1) > 0


class Experts(_OfWords):
    def __init__(self) -> None:
        super().__init__()
        self.router, self.experts = nn.Linear(WIDTH, 4), self.create_parameter([4, WIDTH, WIDTH])

    def forward(self, ids: Tensor) -> Tensor:
        x = self.embed(ids + (ids == 0).astype("int64"))
        scores, chosen = self.router(x).topk(2)
        shares = (F.one_hot(chosen, 4) * F.softmax(scores).unsqueeze(-1)).sum(2)
        return (F.mish(paddle.einsum("btd,edf->btef", x, self.experts)) * shares[..., None]).sum(2)


class TextConvolution(_OfWords):
    def __init__(self) -> None:
        super().__init__()
        self.filters = nn.LayerList([nn.Conv1D(WIDTH, 8, size) for size in (2, 3)])

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        x = self.embed(ids).transpose([0, 2, 1])
        peaks = [F.adaptive_max_pool1d(F.selu(each(x)), 1).squeeze(-1) for each in self.filters]
        logits = self.head(paddle.concat(peaks, 1))
        return logits - paddle.logsumexp(logits, 1, keepdim=True), logits.argmin(1)
