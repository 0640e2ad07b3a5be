"""Models of text at realistic sizes. Only a peer that has Paddle can import them.

They are written as those of `tools.models.zoo.networks` are, and timed on the feed for an `n` of 2.
"""

import paddle
from paddle import Tensor, nn

Feed = dict[str, Tensor]


class Bert(nn.Layer):
    """A classifier with the sizes of TinyBERT, on 128 tokens of which the last 28 are padding."""

    def __init__(self) -> None:
        super().__init__()
        self.words, self.places = nn.Embedding(30522, 312), nn.Embedding(512, 312)
        self.segments, self.norm = nn.Embedding(2, 312), nn.LayerNorm(312)
        layer = nn.TransformerEncoderLayer(312, 12, 1200, activation="gelu")
        self.encoder = nn.TransformerEncoder(layer, 4)
        self.pooler, self.head = nn.Linear(312, 312), nn.Linear(312, 2)

    def feed(self, n: int) -> Feed:
        ids = paddle.randint(1, 30522, [n - 1, 64 * n])
        ids[:, 100:] = 0
        return {"ids": ids, "segments": paddle.zeros_like(ids)}

    def forward(self, ids: Tensor, segments: Tensor) -> tuple[Tensor, Tensor]:
        places = paddle.cumsum(paddle.ones_like(ids), axis=1) - 1
        mask = (ids == 0).astype("float32").unsqueeze([1, 2]) * -1e4
        x = self.norm(self.words(ids) + self.places(places) + self.segments(segments))
        x = self.encoder(x, mask)
        return x, self.head(paddle.tanh(self.pooler(x[:, 0])))


class LstmTagger(nn.Layer):
    """Two bidirectional layers, on one sentence of 64 words."""

    def __init__(self) -> None:
        super().__init__()
        self.words, self.head = nn.Embedding(20000, 128), nn.Linear(512, 17)
        self.layers = nn.LSTM(128, 256, num_layers=2, direction="bidirect")

    def feed(self, n: int) -> Feed:
        return {"ids": paddle.randint(1, 20000, [n - 1, 32 * n])}

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.softmax(self.head(self.layers(self.words(ids))[0]))


class GruClassifier(nn.Layer):
    """Two layers, on 8 texts that are padded to 64 words."""

    def __init__(self) -> None:
        super().__init__()
        self.words, self.head = nn.Embedding(20000, 128), nn.Linear(256, 5)
        self.layers = nn.GRU(128, 256, num_layers=2)

    def feed(self, n: int) -> Feed:
        ids = paddle.randint(1, 20000, [4 * n, 32 * n])
        return {"ids": ids, "lengths": 32 * n - 4 * paddle.arange(4 * n)}

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        _, finals = self.layers(self.words(ids), sequence_length=lengths)
        return nn.functional.softmax(self.head(finals[-1]))
