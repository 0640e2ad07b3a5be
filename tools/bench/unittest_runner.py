"""Runs tests by their pytest ids in Paddle's interpreter, and writes down those that pass."""

import importlib
import json
import sys
import unittest
from pathlib import Path

import paddle


def passes(test: str) -> bool:
    file, cls, method = test.split("::")
    case = getattr(importlib.import_module(Path(file).stem), cls)(method)
    paddle.enable_static()
    result = unittest.TestResult()
    type(case).setUpClass()
    case.run(result)
    return result.wasSuccessful() and not result.skipped


if __name__ == "__main__":
    results, *tests = sys.argv[1:]
    Path(results).write_text(json.dumps(list(filter(passes, tests))))
