"""What runs in Paddle's own interpreter."""

import ctypes
import importlib
import subprocess
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
_SLOT_FLAGS = ("duplicable", "dispensable", "intermediate", "extra")


def import_paddle() -> None:
    importlib.import_module("paddle")


def _core() -> Any:
    return importlib.import_module("paddle").base.core


def headers() -> Path:
    return Path(importlib.import_module("paddle").sysconfig.get_include())


def ops_with_a_cpu_kernel() -> set[str]:
    """By legacy name and by kernel name. oneDNN's kernels do not count."""
    kernels = _core()._get_all_register_op_kernels() | _core()._get_registered_phi_kernels()
    return {
        name
        for name, keys in kernels.items()
        if any("CPU" in key.upper() and "DNN" not in key.upper() for key in keys)
    }


def legacy_ops() -> dict[str, dict[str, Any]]:
    core, framework = _core(), importlib.import_module("paddle.base.framework")
    versions, types = core.get_op_version_map(), framework.framework_pb2.AttrType

    def slots(declared: Any) -> dict[str, set[str]]:
        return {slot.name: {f for f in _SLOT_FLAGS if getattr(slot, f)} for slot in declared}

    def plain(values: dict[str, Any]) -> dict[str, Any]:
        return {k: v.value() if isinstance(v, core.Scalar) else v for k, v in values.items()}

    return {
        op.type: {
            "inputs": slots(op.inputs),
            "outputs": slots(op.outputs),
            "attributes": {
                a.name: (types.Name(a.type), a.extra, a.support_tensor) for a in op.attrs
            },
            "defaults": plain(core.get_op_attrs_default_value(op.type.encode())),
            "extras": plain(core.get_op_extra_attrs(op.type)),
            "version": versions[op.type].version_id() if op.type in versions else 0,
            "has_gradient": core.has_non_empty_grad_op_maker(op.type),
        }
        for op in framework.get_all_op_protos()
    }


def registry_rows() -> list[list[str]]:
    """What registry.cc prints, once it is compiled against this release."""
    package = headers().parent
    includes = [f"-I{path}" for path in (headers(), headers() / "third_party", HERE / "include")]
    libraries = [package / "base/libpaddle.so", package / "libs/libcommon.so"]
    with tempfile.TemporaryDirectory() as folder:
        library, table = Path(folder, "registry.so"), Path(folder, "rows")
        command = ["g++", "-std=c++17", "-shared", "-fPIC", "-w", *includes, HERE / "registry.cc"]
        subprocess.run(list(map(str, [*command, *libraries, "-o", library])), check=True)
        _core().pir.register_paddle_dialect()
        ctypes.CDLL(str(library)).print_tables(bytes(table))
        return [line.split("\t") for line in table.read_text().splitlines()]


def kernel_keys() -> dict[str, list[str]]:
    """By the name of the legacy op, where a kernel has one."""
    keys = dict(_core()._get_all_register_op_kernels())
    # Paddle 2.6 files the kernel of `cast` under another op that uses it.
    return {"cast": keys.get("transfer_dtype", [])} | keys
