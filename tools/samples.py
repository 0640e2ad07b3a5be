"""Rewrite one release's archive in tests/samples/exports, of small models and their answers."""

import argparse
import gzip
import io
import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from minigraph.core.files import write_whole
from minigraph.formats import schema
from tools.interpreters import ROOT

_SAMPLES = ROOT / "tests/samples/exports"
_KEPT = (".pdmodel", ".json", ".pdiparams", ".npz")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.samples", description=__doc__)
    parser.add_argument("release", choices=["1.8.5", "2.6.2", "3.3.1"])
    parser.add_argument("python", help="an interpreter that has it")
    options = parser.parse_args()
    script = _SAMPLES / ("in_paddle_1.py" if options.release < "2" else "in_paddle_2_and_3.py")
    packed = io.BytesIO()
    with TemporaryDirectory() as folder, tarfile.open(fileobj=packed, mode="w") as archive:
        subprocess.run([options.python, script, folder], check=True)
        for path in sorted(p for p in Path(folder).glob("*/*") if p.suffix in _KEPT):
            content = path.read_bytes()
            if path.suffix == ".pdmodel":
                content = _without_call_stacks(content)
            member = tarfile.TarInfo(path.relative_to(folder).as_posix())
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    target = _SAMPLES / f"paddle-{options.release}.tar.gz"
    write_whole({target: gzip.compress(packed.getvalue(), mtime=0)})


def _without_call_stacks(graph: bytes) -> bytes:
    """They name the paths of the machine that saved it."""
    program = schema.ProgramDesc.FromString(graph)
    for attribute in (a for block in program.blocks for op in block.ops for a in op.attrs):
        if attribute.name == "op_callstack":
            del attribute.strings[:]
    return bytes(program.SerializeToString())


if __name__ == "__main__":
    main()
