"""Recurrent networks, and models of speech and video."""

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

Feed = dict[str, Tensor]


class _OfFrames(nn.Layer):
    def feed(self, n: int) -> Feed:
        return {"x": paddle.randn([n, n + 5, 8])}


class StackedLstm(_OfFrames):
    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(8, 6, 2, "bidirect", dropout=0.2)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        outputs, (hidden, cell) = self.lstm(x)
        return outputs, hidden, cell


class RaggedGru(_OfFrames):
    def __init__(self) -> None:
        super().__init__()
        self.gru = nn.GRU(8, 6, direction="bidirect")

    def feed(self, n: int) -> Feed:
        return super().feed(n) | {"lengths": paddle.arange(n) + 3}

    def forward(self, x: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        outputs, last = self.gru(x, sequence_length=lengths)
        return outputs, last


class StreamingRnn(_OfFrames):
    def __init__(self) -> None:
        super().__init__()
        self.rnn = nn.SimpleRNN(8, 6, time_major=True, activation="relu")

    def feed(self, n: int) -> Feed:
        return super().feed(n) | {"state": paddle.randn([1, n + 5, 6])}

    def forward(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        outputs, last = self.rnn(x, state)
        return outputs, last


class CellByCell(_OfFrames):
    def __init__(self) -> None:
        super().__init__()
        self.cell = nn.GRUCell(8, 8)

    def forward(self, x: Tensor) -> Tensor:
        state = paddle.zeros_like(x[:, 0])
        for step in range(x.shape[1]):
            state, _ = self.cell(x[:, step], state)
        return state


class Conformer(_OfFrames):
    def __init__(self) -> None:
        super().__init__()
        self.attention, self.widen = nn.MultiHeadAttention(8, 2), nn.Conv1D(8, 16, 1)
        self.local = nn.Sequential(nn.Conv1D(8, 8, 5, padding=2, groups=8), nn.BatchNorm1D(8))

    def forward(self, x: Tensor) -> Tensor:
        x = paddle.log10(x.square() + 0.1)
        x = (x + self.attention(x)).transpose([0, 2, 1])
        return F.log_softmax(x + F.swish(self.local(F.glu(self.widen(x), 1))), 1)


class WaveNet(_OfFrames):
    def __init__(self) -> None:
        super().__init__()
        self.convs = nn.LayerList([nn.Conv1D(8, 16, 2, dilation=2**n) for n in range(3)])

    def forward(self, x: Tensor) -> Tensor:
        x = (paddle.sign(x) * paddle.log1p(255 * x.abs()) / 5.5).transpose([0, 2, 1])
        for depth, conv in enumerate(self.convs):
            signal, gate = conv(F.pad(x, [2**depth, 0], data_format="NCL")).chunk(2, axis=1)
            x = x + signal.tanh() * F.sigmoid(gate)
        return x


class Vocoder(_OfFrames):
    def __init__(self) -> None:
        super().__init__()
        self.up = nn.Conv1DTranspose(8, 8, 4, 2, 1)
        self.out = nn.Conv1D(8, 1, 3, padding=1, padding_mode="reflect")

    def forward(self, x: Tensor) -> Tensor:
        x = x.transpose([0, 2, 1])
        x = self.up(x) + F.interpolate(x, scale_factor=2, mode="linear", data_format="NCW")
        return self.out(x + x.sin().square())


class SpeakerEncoder(_OfFrames):
    def __init__(self) -> None:
        super().__init__()
        self.project, self.speakers = nn.Linear(16, 6), self.create_parameter([1, 6])

    def forward(self, x: Tensor) -> Tensor:
        voice = self.project(paddle.concat([x.mean(1), x.std(1)], 1))
        return paddle.acos(F.cosine_similarity(voice, self.speakers).clip(-0.99, 0.99))


class _OfClips(nn.Layer):
    def feed(self, n: int) -> Feed:
        return {"x": paddle.randn([n, 4, 4, 2 * n + 2, 8])}


class VideoClassifier(_OfClips):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Conv3D(4, 6, 3, padding=1), nn.BatchNorm3D(6), nn.ReLU(), nn.MaxPool3D((1, 2, 2))),
            *(nn.AdaptiveAvgPool3D(1), nn.Flatten(), nn.Linear(6, 5)),
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x)


class VolumeSegmenter(_OfClips):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.Sequential(nn.AvgPool3D(2), nn.Conv3D(4, 4, 1), nn.InstanceNorm3D(4))
        self.up = nn.Conv3DTranspose(4, 4, 2, 2)

    def forward(self, x: Tensor) -> Tensor:
        small = self.down(x)
        resized = F.interpolate(small, scale_factor=2, mode="trilinear", data_format="NCDHW")
        return F.softmax(self.up(small) + resized, 1)


class TemporalShift(_OfClips):
    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Conv2D(4, 5, 3)

    def forward(self, x: Tensor) -> Tensor:
        frames = F.temporal_shift(x.flatten(0, 1), 4)
        return self.conv(frames).mean([2, 3]).reshape([-1, 4, 5]).mean(1)
