"""NVRTC needs no device, so the CUDA sources meet their real compiler on any machine."""

import re
from functools import cache

import pytest

from minigraph.core import dtypes
from minigraph.kernels import cuda

pytestmark = pytest.mark.usefixtures("cupy")

# What CuPy appends to the options of every RawModule, after its include paths.
CUPYS_OPTIONS = ("-ftz=true", "--device-as-default-execution-space")

FLOATS = [dtype.name for dtype in dtypes.FLOATS]
TUNED = "dropout dropout_grad maximum maximum_grad maximum_grads lane_sums spread"
KERNELS = {
    cuda.PLAIN: {"random_bits", *(f"dropout_{dtype}" for dtype in FLOATS)},
    cuda.TUNED: {"random_bits", "depthwise_float32", "depthwise_float64"}
    | {f"{name}_{dtype}" for name in TUNED.split() for dtype in FLOATS},
}

each_module = pytest.mark.parametrize("module", KERNELS, ids=["plain", "tuned"])


@cache
def compiled(module):
    from cupy._core.core import assemble_cupy_compiler_options
    from cupy.cuda import nvrtc

    program = nvrtc.createProgram(module.source(), "kernels.cu", (), ())
    options = (*assemble_cupy_compiler_options(cuda.OPTIONS), *CUPYS_OPTIONS, "-arch=sm_90")
    try:
        nvrtc.compileProgram(program, options)
        return nvrtc.getProgramLog(program), nvrtc.getPTX(program).decode(), nvrtc.getCUBIN(program)
    except nvrtc.NVRTCError:
        pytest.fail(nvrtc.getProgramLog(program))
    finally:
        nvrtc.destroyProgram(program)


def ptx_of(module):
    return compiled(module)[1]


def instructions(kernel):
    return re.search(rf"\.entry {kernel}\(.*?\n\}}\n", ptx_of(cuda.TUNED), re.DOTALL)[0]


def parameter_types(ptx, kernel):
    return re.findall(r"\.param \.(\w+)", re.search(rf"\.entry {kernel}\(([^)]*)", ptx)[1])


@each_module
def test_the_sources_become_sm_90_machine_code_without_a_warning(module):
    log, ptx, machine_code = compiled(module)
    assert log == ""
    assert ".target sm_90" in ptx
    assert machine_code.startswith(b"\x7fELF")


def test_every_source_file_is_in_a_module():
    files = list(cuda.SOURCES.rglob("*.cu*"))
    assert files
    assert all(any(path.read_text("utf-8") in m.source() for m in KERNELS) for path in files)


@each_module
def test_a_module_has_exactly_the_kernels_that_python_launches(module):
    assert set(re.findall(r"\.entry (\w+)", ptx_of(module))) == KERNELS[module]


@each_module
@pytest.mark.parametrize("dtype", FLOATS)
def test_dropout_takes_its_scale_in_the_compute_dtype(module, dtype):
    scale = "f64" if dtype == "float64" else "f32"
    assert parameter_types(ptx_of(module), f"dropout_{dtype}") == [
        *["u64"] * 5,
        scale,
        *["u64"] * 3,
    ]


@each_module
def test_each_product_is_rounded_on_its_own(module):
    # The assembler may fuse a `mul` into an addition, unless it names its rounding.
    products = re.findall(r"\b(mul|fma|mad)(\.rn)?(?:\.ftz)?\.f\d+", ptx_of(module))
    assert set(products) == {("mul", ".rn")}


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    ("kernel", "loads", "stores"),
    [
        ("dropout", 1, 1),
        ("dropout_grad", 1, 1),
        ("maximum", 2, 1),
        ("maximum_grad", 3, 1),
        ("maximum_grads", 3, 2),
        ("lane_sums", 1, 0),
        ("spread", 0, 1),
    ],
)
def test_a_tuned_kernel_moves_16_bytes_at_a_time_and_spills_nothing(kernel, loads, stores, dtype):
    text = instructions(f"{kernel}_{dtype}")
    wide = re.findall(r"\b(ld|st)\.global(?:\.nc)?\.(?:v4\.\w32|v2\.\w64)", text)
    assert wide.count("ld") >= loads and wide.count("st") >= stores
    assert ".local" not in text
