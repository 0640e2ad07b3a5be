"""onnx_engine, which runs an ONNX model in an inference engine."""

from typing import Any

from minigraph.kernels.engines import Subgraph, run_subgraph
from minigraph.ops.toolkit import Build, OpView, Symbols, correspond, legacy_op, pir_op


def _results(inputs: Symbols, subgraph: Subgraph) -> Any:
    results = list(run_subgraph(inputs, subgraph))
    for result, replaced in zip(results, subgraph.outputs, strict=True):
        result.known = replaced.known  # so that the ops after it keep their types
    return results


@legacy_op("onnx_engine", "Ys")
def legacy_engine(Xs: Symbols, *, subgraph: Subgraph) -> Any:
    return _results(Xs, subgraph)


@pir_op("pd_op.onnx_engine")
def pir_engine(x: Symbols, *, subgraph: Subgraph) -> Any:
    return _results(x, subgraph)


def _refuse(build: Build, op: OpView) -> Any:
    raise NotImplementedError("Paddle's files cannot hold an engine; save the source program")


correspond(legacy_engine, pir_engine, x="Xs", subgraph="subgraph")
for _op in (legacy_engine, pir_engine):
    _op.for_inference_only()
    _op.saved_as(_refuse)
