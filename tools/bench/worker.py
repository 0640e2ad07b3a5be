"""One contestant. For each line of input it repeats its work for that many seconds."""

import importlib
import json
import os
import resource
import statistics
import sys
import time


def main(work: str, arguments: str) -> None:
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # Paddle prints
    module, _, name = work.partition(":")
    run = getattr(importlib.import_module(module), name)(*json.loads(arguments))
    print("null", file=answers)
    for line in sys.stdin:
        times, end = list[float](), time.perf_counter() + float(line)
        while not times or time.perf_counter() < end:
            start = time.perf_counter()
            run()
            times.append(time.perf_counter() - start)
        own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        megabytes = max(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, own) / 1024
        print(json.dumps([statistics.median(times), megabytes]), file=answers)


if __name__ == "__main__":
    main(*sys.argv[1:])
