"""NVRTC needs no device, so the CUDA sources meet their real compiler on any machine."""

import re

import pytest
from cupy._core.core import assemble_cupy_compiler_options
from cupy.cuda import nvrtc

from minigraph.core import dtypes
from minigraph.kernels import cuda

# What CuPy appends to the options of every RawModule, after its include paths.
CUPYS_OPTIONS = ("-ftz=true", "--device-as-default-execution-space")

DROPOUT_KERNELS = {f"dropout_{dtype.name}": dtype for dtype in dtypes.FLOATS}


@pytest.fixture(scope="module")
def compiled():
    program = nvrtc.createProgram(cuda.source(), "kernels.cu", (), ())
    options = (*assemble_cupy_compiler_options(cuda.OPTIONS), *CUPYS_OPTIONS, "-arch=sm_90")
    try:
        nvrtc.compileProgram(program, options)
        yield program
    except nvrtc.NVRTCError:
        pytest.fail(nvrtc.getProgramLog(program))
    finally:
        nvrtc.destroyProgram(program)


@pytest.fixture(scope="module")
def ptx(compiled):
    return nvrtc.getPTX(compiled).decode()


def parameter_types(ptx, kernel):
    return re.findall(r"\.param \.(\w+)", re.search(rf"\.entry {kernel}\(([^)]*)", ptx)[1])


def test_the_sources_become_sm_90_machine_code_without_a_warning(compiled, ptx):
    assert nvrtc.getProgramLog(compiled) == ""
    assert ".target sm_90" in ptx
    assert nvrtc.getCUBIN(compiled).startswith(b"\x7fELF")


def test_every_source_file_is_in_the_module():
    files = list(cuda.SOURCES.rglob("*.cu"))
    assert files
    assert all(path.read_text("utf-8") in cuda.source() for path in files)


def test_the_module_has_exactly_the_kernels_that_python_launches(ptx):
    assert set(re.findall(r"\.entry (\w+)", ptx)) == {"random_bits", *DROPOUT_KERNELS}


@pytest.mark.parametrize("kernel", DROPOUT_KERNELS)
def test_dropout_takes_its_scale_in_the_compute_dtype(ptx, kernel):
    scale = "f64" if DROPOUT_KERNELS[kernel] is dtypes.float64 else "f32"
    assert parameter_types(ptx, kernel) == [*["u64"] * 5, scale, *["u64"] * 3]


def test_each_product_is_rounded_on_its_own(ptx):
    # The assembler may fuse a `mul` into an addition, unless it names its rounding.
    assert set(re.findall(r"\b(mul|fma|mad)(\.rn)?(?:\.ftz)?\.f\d+", ptx)) == {("mul", ".rn")}
