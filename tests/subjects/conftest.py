import shlex
import sys
from pathlib import Path

import pytest


@pytest.fixture
def imitation(tmp_path):
    """Makes an interpreter whose `paddle` has this version and these faults."""
    (tmp_path / "paddle.py").write_text("import imitation; imitation.install()")
    path = shlex.quote(f"{tmp_path}:{Path(__file__).parent}:{Path(__file__).parents[2]}")

    def make(words):
        python = tmp_path / f"python for {words}"
        settings = f"IMITATION={shlex.quote(words)} PYTHONPATH={path}"
        python.write_text(f'#!/bin/sh\n{settings} exec {shlex.quote(sys.executable)} "$@"\n')
        python.chmod(0o755)
        return str(python)

    return make
