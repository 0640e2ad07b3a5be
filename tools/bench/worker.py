"""One contestant. For each line of input it repeats its work for that many seconds."""

import gc
import importlib
import json
import os
import re
import statistics
import sys
import time
from pathlib import Path


def _peak_megabytes() -> float:
    """Not `ru_maxrss`, which starts at the parent's."""
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) / 1024


def main(work: str, arguments: str) -> None:
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # Paddle prints
    module, _, name = work.partition(":")
    run = getattr(importlib.import_module(module), name)(*json.loads(arguments))
    print("null", file=answers)
    for line in sys.stdin:
        gc.collect()  # so that no round pays for the one before
        times, end = list[float](), time.perf_counter() + float(line)
        while not times or time.perf_counter() < end:
            start = time.perf_counter()
            run()
            times.append(time.perf_counter() - start)
        print(json.dumps([statistics.median(times), _peak_megabytes()]), file=answers)


if __name__ == "__main__":
    main(*sys.argv[1:])
