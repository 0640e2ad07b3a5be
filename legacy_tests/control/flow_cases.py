"""For ops that cannot stand alone: `python_api` builds a small program around each, in both IRs."""

import numpy as np

import minigraph as paddle


class Composite:
    composite = True

    def check(self, function, inputs, outputs, gradients=(), **options):
        self.python_api, self.inputs, self.outputs = function, inputs, outputs
        self.check_output(**options)
        if gradients:
            floats = [
                name for name, array in outputs.items() if np.asarray(array).dtype.kind == "f"
            ]
            self.check_grad(list(gradients), floats)


def index(number):
    return paddle.full([1], number, "int64")
