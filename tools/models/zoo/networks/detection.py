"""The heads of detectors, with what decodes them."""

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

Feed = dict[str, Tensor]


class _OfFeatures(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.classes, self.boxes = nn.Conv2D(4, 3, 3, padding=1), nn.Conv2D(4, 4, 3, padding=1)

    def feed(self, n: int) -> Feed:
        return {"x": paddle.randn([n, 4, n + 4, n + 6])}

    def centres(self, x: Tensor) -> Tensor:
        _, _, height, width = x.shape
        rows, columns = paddle.meshgrid(paddle.arange(height), paddle.arange(width))
        return paddle.stack([columns, rows], -1).astype("float32").reshape([-1, 2]) + 0.5


class CentreHead(_OfFeatures):
    def forward(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        heat = F.sigmoid(self.classes(x) / 4)
        peaks = heat * (F.max_pool2d(heat, 3, 1, 1) == heat).astype("float32")
        scores, places = paddle.topk(peaks.amax(1).flatten(1), 3)
        sizes = paddle.take_along_axis(
            self.boxes(x).flatten(2), places.unsqueeze(1).tile([1, 4, 1]), 2
        )
        return scores, places // paddle.shape(x)[3].astype("int64"), sizes.expm1()


class QueryHead(_OfFeatures):
    """The best places become queries, which sample the features round their boxes."""

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        _, places = self.classes(x).flatten(2).max(1).topk(4)
        batch = paddle.arange(paddle.shape(x)[0]).unsqueeze(1).tile([1, 4])
        boxes = F.sigmoid(self.boxes(x) / 4).flatten(2).transpose([0, 2, 1])
        chosen = paddle.gather_nd(boxes, paddle.stack([batch.astype("int64"), places], -1))
        return F.grid_sample(x, chosen.reshape([0, 4, 2, 2]) * 2 - 1), paddle.logit(chosen, 1e-5)


class AnchorFreeHead(_OfFeatures):
    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        before, after = F.softplus(self.boxes(x)).flatten(2).transpose([0, 2, 1]).chunk(2, axis=-1)
        boxes = paddle.concat([self.centres(x) - before, self.centres(x) + after], -1)
        scores = F.sigmoid(self.classes(x) / 4).flatten(2)
        found, counts = paddle.vision.ops.matrix_nms(boxes, scores, 0.3, 0.2, 20, 6)[:2]
        return found, counts


class RegionHead(_OfFeatures):
    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        regions = paddle.concat([self.centres(x)[::7], self.centres(x)[::7] + 3], 1)
        counts = paddle.shape(regions)[:1].astype("int32")
        crops = paddle.vision.ops.roi_align(x[:1], regions, counts, 2, sampling_ratio=2)
        deltas = self.boxes(crops).mean([2, 3]).unsqueeze(0)
        spread = [0.1, 0.1, 0.2, 0.2]
        return crops, paddle.vision.ops.box_coder(regions, spread, deltas, "decode_center_size")


class DeformableHead(_OfFeatures):
    def __init__(self) -> None:
        super().__init__()
        self.offsets = nn.Conv2D(4, 27, 3, padding=1)
        self.conv = paddle.vision.ops.DeformConv2D(4, 4, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        offsets, mask = self.offsets(x).split([18, 9], axis=1)
        return self.classes(self.conv(x, offsets, F.sigmoid(mask)))


class RotatedHead(_OfFeatures):
    def forward(self, x: Tensor) -> Tensor:
        width, height, up, along = paddle.unstack(self.boxes(x).flatten(2), axis=1)
        angle = paddle.atan2(up, along)
        reach = paddle.stack([width * angle.cos(), height * angle.sin()], -1)
        corners = self.centres(x) + reach
        return corners[self.classes(x).flatten(2).min(1) > 0]
