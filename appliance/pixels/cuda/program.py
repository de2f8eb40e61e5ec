"""Compiles the kernels for the GPU at hand."""

import os
import re
import shutil
from pathlib import Path
from typing import Any

from engines.errors import EngineError

KERNEL_FILES = sorted((Path(__file__).parents[1] / "kernels").glob("*.cu"))
TOOLKIT_BIN = "/usr/local/cuda/bin"  # where JetPack puts nvcc, which a service's PATH lacks
DECLARATION = re.compile(r'extern "C" __global__ void (\w+)\(([^)]*)\)')
SCALAR_CODES = {"int": "i", "float": "f"}


def find_nvcc() -> str | None:
    return shutil.which("nvcc", path=os.pathsep.join([*os.get_exec_path(), TOOLKIT_BIN]))


def joined_source(files: list[Path]) -> str:
    """One unit, because starting nvcc takes longer than compiling any of them."""
    return "".join(f"namespace {file.stem}_cu {{\n{file.read_text()}}}\n" for file in files)


def signatures(source: str) -> dict[str, str]:
    """Each kernel's parameters as `struct` codes, read from its declaration so that they cannot drift."""
    return {
        name: "".join("P" if "*" in each else SCALAR_CODES[each.split()[0]] for each in parameters.split(","))
        for name, parameters in DECLARATION.findall(source)
    }


def load_kernels(files: list[Path]) -> dict[str, Any]:
    """Not cached: pycuda would trust a cache file that a power cut had left half written."""
    from pycuda import compiler, driver

    nvcc, source = find_nvcc(), joined_source(files)
    if nvcc is None:
        raise EngineError(f"nvcc is not on PATH or in {TOOLKIT_BIN}. Install the CUDA toolkit.")
    try:
        module = compiler.SourceModule(source, nvcc=nvcc, no_extern_c=True, cache_dir=False)
    except driver.CompileError as error:
        cause = (error.stderr or error.msg).strip().splitlines()[0]
        raise EngineError(
            f"The pixel kernels do not compile ({cause}). Install g++ and a CUDA toolkit that knows this GPU."
        ) from error
    return {name: module.get_function(name).prepare(codes) for name, codes in signatures(source).items()}
