"""Classifiers, segmenters and generators of pictures."""

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

Feed = dict[str, Tensor]


class _OfPictures(nn.Layer):
    def feed(self, n: int) -> Feed:
        return {"x": paddle.randn([n, 4, 4 * n, 4 * n + 4])}


class _OfOneSize(nn.Layer):
    """For layers that Paddle cannot build with an open height or width."""

    def feed(self, n: int) -> Feed:
        return {"x": paddle.randn([n, 4, 8, 12])}


class ShiftedWindows(_OfPictures):
    def __init__(self) -> None:
        super().__init__()
        self.attention = nn.MultiHeadAttention(4, 2)

    def forward(self, x: Tensor) -> Tensor:
        _, _, height, width = x.shape
        shifted = paddle.roll(x.transpose([0, 2, 3, 1]), [-2, -2], [1, 2])
        windows = shifted.reshape([-1, height // 4, 4, width // 4, 4, 4])
        return self.attention(windows.transpose([0, 1, 3, 2, 4, 5]).reshape([-1, 16, 4]))


class Patches(_OfPictures):
    """The embedding of places is resized to fit."""

    def __init__(self) -> None:
        super().__init__()
        self.places, self.project = self.create_parameter([1, 4, 5, 5]), nn.Linear(16, 8)

    def forward(self, x: Tensor) -> Tensor:
        x = x + F.interpolate(self.places, paddle.shape(x)[2:], mode="bicubic")
        return F.normalize(self.project(F.unfold(x, 2, 2).transpose([0, 2, 1])), axis=-1)


class ResponseNorms(_OfOneSize):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Conv2D(4, 8, 3, padding=1), nn.ELU(), nn.LocalResponseNorm(3, 0.1)),
            *(nn.ChannelShuffle(2), nn.AdaptiveMaxPool2D(3), nn.Flatten(), nn.Linear(72, 5)),
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x)


class Unpooler(_OfOneSize):
    def __init__(self) -> None:
        super().__init__()
        self.middle = nn.Sequential(nn.Conv2D(4, 4, 3, padding=1), nn.PReLU(4))
        self.up = nn.Conv2DTranspose(4, 4, 4, 2, 1, groups=4)

    def forward(self, x: Tensor) -> Tensor:
        small, places = F.max_pool2d(x, 2, return_mask=True)
        small = self.middle(small)
        return F.max_unpool2d(small, places, 2) + self.up(small)


class SpatialTransformer(_OfPictures):
    def __init__(self) -> None:
        super().__init__()
        self.locate = nn.Linear(4, 6)

    def forward(self, x: Tensor) -> Tensor:
        theta = paddle.eye(2, 3) + self.locate(x.mean([2, 3])).reshape([-1, 2, 3])
        grid = F.affine_grid(theta, paddle.shape(x).astype("int32"), align_corners=False)
        return F.grid_sample(x, grid, padding_mode="border", align_corners=False)


class StyleTransfer(_OfPictures):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Pad2D(1, "reflect"), nn.Conv2D(4, 6, 3), nn.InstanceNorm2D(6), nn.Softplus()),
            nn.Conv2D(6, 6, 3, padding=1, padding_mode="replicate"),
            nn.Conv2D(6, 3, 3, padding=1, padding_mode="circular"),
            nn.Hardtanh(),
        )

    def forward(self, x: Tensor) -> Tensor:
        return (self.layers(x) + self.layers(x.flip([3])).flip([3])) / 2


class SuperResolution(_OfOneSize):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.PixelUnshuffle(2), nn.Conv2D(16, 64, 3, padding=1), nn.PReLU(), nn.PixelShuffle(4)
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x) + F.interpolate(x, scale_factor=2, mode="bicubic")


class Denoiser(_OfPictures):
    """A block of a diffusion model, with its embedding of the step."""

    def __init__(self) -> None:
        super().__init__()
        self.time, self.norm = nn.Linear(8, 8), nn.GroupNorm(2, 4)
        self.conv = nn.Conv2D(4, 4, 3, padding=1)

    def feed(self, n: int) -> Feed:
        return super().feed(n) | {"step": paddle.randint(0, 50, [n])}

    def forward(self, x: Tensor, step: Tensor) -> Tensor:
        angles = step.astype("float32").unsqueeze(1) * paddle.exp(paddle.linspace(0, -4, 4))
        waves = paddle.concat([angles.sin(), angles.cos()], 1)
        gain, shift = self.time(waves).unsqueeze([2, 3]).chunk(2, axis=1)
        left = paddle.cumprod(1 - paddle.linspace(1e-3, 0.05, 50), 0).index_select(step)
        noise = self.conv(F.silu(self.norm(x) * (1 + gain) + shift))
        return (x - noise) * left.sqrt().reciprocal().reshape([-1, 1, 1, 1])


class VectorQuantizer(_OfPictures):
    def __init__(self) -> None:
        super().__init__()
        self.codes, self.decode = nn.Embedding(12, 4), nn.Conv2DTranspose(4, 3, 4, 2, 1)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        gaps = x.transpose([0, 2, 3, 1]).unsqueeze(3) - self.codes.weight
        nearest = paddle.linalg.norm(gaps, p=2, axis=-1).argmin(-1)
        return self.decode(self.codes(nearest).transpose([0, 3, 1, 2])), paddle.unique(nearest)


class Generator(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Conv2DTranspose(6, 8, 4), nn.BatchNorm2D(8), nn.CELU()),
            *(nn.Conv2DTranspose(8, 3, 4, 2, 1), nn.Softsign()),
        )

    def feed(self, n: int) -> Feed:
        return {"noise": paddle.randn([n, 6])}

    def forward(self, noise: Tensor) -> Tensor:
        return self.layers(paddle.erf(noise).unsqueeze([2, 3]))
