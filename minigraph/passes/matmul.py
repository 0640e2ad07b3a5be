"""A view that only flattens, and the product after it, as one flattening product: legacy `mul`."""

from functools import partial

from minigraph.core import dtypes, shapes
from minigraph.ir.pir import Operation
from minigraph.passes.capability import EQ, LE
from minigraph.passes.registry import register
from minigraph.passes.rewriter import Rewriter, require


def fuse(view: str, op: Operation, rewriter: Rewriter) -> None:
    x, y = op.inputs().values()
    views = []
    while x.producer.name() == view:  # flatten2 becomes two
        views.append(x)
        x = x.producer.inputs()["x"]
    if not views:
        return
    require(rewriter.is_weight(y), "Y is not a weight")
    require(not op.attributes["transpose_x"], "X is transposed")
    require(not op.attributes["transpose_y"], "Y is transposed")
    require(views[0].ndim == 2, "X is not a matrix")
    require(y.ndim == 2, "Y is not a matrix")
    require(y.dtype in dtypes.FLOATS, "mul takes only floats")
    require(all(map(rewriter.has_one_use, views)), "the view is fetched, or has another user")
    is_flattened = x.ndim > 1 and 0 < shapes.size(x.type.shape[1:]) == y.shape[0]
    require(is_flattened, "the view is not known to keep the first dimension and flatten the rest")
    require(views[0].shape[0] == x.shape[0], "only one of X and its view has an open size")
    rewriter.replace(op, {op.result(0): rewriter.build("pd_op.matmul_with_flatten", x, y)})


for _legacy, _view in (("flatten2", "flatten"), ("reshape2", "reshape"), ("squeeze2", "squeeze")):
    _name = f"{_legacy}_matmul_fuse_pass"
    register(
        _name,
        roots=["pd_op.matmul"],
        stage=50,
        capability=[[LE("matmul", 1), EQ("matmul_v2", 0), EQ(_legacy, 0), EQ("mul", 0)]],
        aliases=[f"trt_{_name}", f"gpu_cpu_{_name}"],
    )(partial(fuse, f"pd_op.{_view}"))
