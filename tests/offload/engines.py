"""An engine from outside minigraph, on ONNX's own evaluator."""

from onnx.reference import ReferenceEvaluator


class Evaluator:
    name, takes_device_arrays = "evaluator", False

    def __init__(self, lacks=(), change=lambda model, outputs: outputs):
        self.lacks, self.change, self.ranges, self.released = lacks, change, [], 0

    def objection(self, model):
        return next((f"no {n.op_type}" for n in model.graph.node if n.op_type in self.lacks), None)

    def compile(self, model, ranges):
        self.ranges.append(ranges)
        return _Compiled(self, model)


class _Compiled:
    def __init__(self, engine, model):
        self.engine, self.model = engine, model

    def run(self, inputs):
        feed = {x.name: array for x, array in zip(self.model.graph.input, inputs, strict=True)}
        return self.engine.change(self.model, ReferenceEvaluator(self.model).run(None, feed))

    def release(self):
        self.engine.released += 1
