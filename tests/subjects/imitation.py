"""The module `paddle` for a subject that CI can start: minigraph, with the faults that it is told.

The variable IMITATION holds a version and then faults, such as "3.3.1 bent".
"""

import os
import signal
import sys
import time
from types import SimpleNamespace

import numpy as np

import minigraph as paddle
from minigraph.ir import legacy
from minigraph.ir.context import active_ir

VERSION, *FAULTS = os.environ["IMITATION"].split()
run = paddle.static.Executor.run


def faulty_run(self, program, feed, fetch_list, **options):
    first = next(iter(feed.values()), np.zeros(1)).flat[0]
    if "unsteady" in FAULTS and first == 11:
        os.kill(os.getpid(), signal.SIGKILL)
    if "unsteady" in FAULTS and first == 12:
        time.sleep(60)
    if "unsteady" in FAULTS and first == 13:
        raise ValueError("thirteen")
    program.random_seed = 7
    results = run(self, program, feed, fetch_list)
    if "bent" in FAULTS or ("bent_backwards" in FAULTS and len(feed) > 1):
        return [(x * 1.01).astype(x.dtype) for x in results]
    if "narrow" in FAULTS:
        return [x.astype("float32") for x in results]
    return [x * 0 + 1 for x in results] if "constant" in FAULTS else results


def set_device(name):
    if name not in ("cpu", "npu:1"):
        raise ValueError(f"this build has no {name}")
    return paddle.CPUPlace()


def create_var(block, create=legacy.Block.create_var, **arguments):
    """Paddle feeds any variable."""
    if "shape" in arguments:
        return paddle.static.data(**arguments)
    return create(block)


def install():
    paddle.__version__, paddle.version = VERSION, SimpleNamespace(commit="abc")
    paddle.set_device, paddle.set_flags = set_device, lambda flags: None
    paddle.base.core.Place = lambda: "any"
    paddle.static.Executor.run, legacy.Block.create_var = faulty_run, create_var
    if VERSION.startswith("2"):
        active_ir.set(legacy.Program)
    sys.modules["paddle"] = paddle
