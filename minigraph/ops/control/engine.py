"""onnx_engine, which runs an ONNX model in an inference engine."""

from minigraph.ir.common.building import Build
from minigraph.ir.common.kinds import Symbols
from minigraph.ir.declaration import LegacyForm, op
from minigraph.kernels.engines import Subgraph, run_subgraph
from minigraph.tracing import Symbol


@op("onnx_engine", legacy=LegacyForm(outputs="Ys"), x="Xs")
def onnx_engine_op(x: Symbols, *, subgraph: Subgraph) -> list[Symbol]:
    results = list(run_subgraph(x, subgraph))
    for result, replaced in zip(results, subgraph.outputs, strict=True):
        result.known = replaced.known  # so that the ops after it keep their types
    return results


def _refuse(build: Build, op: object) -> None:
    raise NotImplementedError("Paddle's files cannot hold an engine; save the source program")


onnx_engine_op.for_inference_only()
onnx_engine_op.saved_as(_refuse)
onnx_engine_op.legacy.saved_as(_refuse)
