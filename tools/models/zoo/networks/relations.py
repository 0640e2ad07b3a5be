"""Networks over graphs and points, and recommenders."""

import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

Feed = dict[str, Tensor]


class _OfGraphs(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(6, 6)

    def feed(self, n: int) -> Feed:
        return {"x": paddle.randn([3 * n, 6]), "edges": paddle.randint(0, 3 * n, [2, 7 * n])}


class GraphConvolution(_OfGraphs):
    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        source, target = edges[0], edges[1]
        ones = paddle.ones_like(source).astype("float32")
        degrees = paddle.scatter_nd_add(paddle.ones_like(x[:, 0]), target.unsqueeze(1), ones)
        x = self.project(x) * degrees.rsqrt().unsqueeze(1)
        return paddle.index_add(x, target, 0, paddle.index_select(x, source))


class GraphAttention(_OfGraphs):
    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        x, source, target = self.project(x), edges[0], edges[1]
        weights = F.leaky_relu(paddle.dot(x[source], x[target])).clip(max=5).exp().unsqueeze(1)
        totals = paddle.scatter(paddle.zeros_like(x[:, :1]), target, weights, overwrite=False)
        mixed = paddle.scatter(paddle.zeros_like(x), target, x[source] * weights, overwrite=False)
        return F.elu(mixed / (totals + 1e-6))


class NeighbourMeans(_OfGraphs):
    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        near = paddle.geometric.send_u_recv(x, edges[0], edges[1], "mean")
        graphs = paddle.arange(paddle.shape(x)[0]) // 3
        return paddle.geometric.segment_max(F.relu(self.project(near) + x), graphs)


class PointCloud(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.edge = nn.Linear(3, 6)

    def feed(self, n: int) -> Feed:
        return {"points": paddle.randn([4 * n, 3])}

    def forward(self, points: Tensor) -> Tensor:
        squares = points.square().sum(1, keepdim=True)
        distances = paddle.addmm(squares + squares.t(), points, points.t(), alpha=-2.0)
        _, nearest = paddle.topk(distances, 4, largest=False)
        return self.edge(points[nearest] - points.unsqueeze(1)).max(1)


class _OfFields(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(40, 6)

    def feed(self, n: int) -> Feed:
        return {"ids": paddle.randint(0, 1000, [n, 4]), "counts": paddle.rand([n, 6]) * 50}


class FactorizationMachine(_OfFields):
    def __init__(self) -> None:
        super().__init__()
        self.deep = nn.Sequential(nn.Linear(30, 8), nn.BatchNorm1D(8), nn.PReLU(), nn.Linear(8, 1))

    def forward(self, ids: Tensor, counts: Tensor) -> Tensor:
        fields = self.embed(paddle.bitwise_xor(ids, ids // 8) % 40)
        pairs = (fields.sum(1).square() - fields.square().sum(1)).sum(1, keepdim=True) / 2
        return F.log_sigmoid(
            pairs + self.deep(paddle.concat([fields.flatten(1), counts.log1p()], 1))
        )


class Interactions(_OfFields):
    def forward(self, ids: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
        dense = paddle.where(paddle.isnan(counts), paddle.zeros_like(counts), counts).ceil() / 50
        fields = paddle.concat([self.embed(ids % 40), dense.unsqueeze(1)], 1)
        products = paddle.bmm(fields, fields.transpose([0, 2, 1]))
        above = paddle.triu(paddle.ones_like(products), 1).astype("bool")
        return paddle.masked_select(products, above).reshape([-1, 10]), (1 + fields).prod(1)


class TwoTowers(_OfFields):
    def forward(self, ids: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
        user = F.normalize(self.embed(ids % 40).mean(1) + counts.round() / 500)
        scores = paddle.matmul(user, F.normalize(self.embed.weight), transpose_y=True)
        rows = paddle.arange(paddle.shape(ids)[0]).astype("int64")
        unseen = paddle.index_put(scores, (rows, ids[:, 0] % 40), paddle.to_tensor([-1.0]))
        return paddle.sort(unseen, descending=True)[:, :5], unseen.argsort(descending=True)[:, :5]
