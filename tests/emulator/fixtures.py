"""Fixtures for tests that need CUDA. Import the ones you use into a conftest.py."""

import importlib.util
import os
import shutil

import pytest

from appliance.pixels.cuda.program import find_nvcc
from engines import cuda
from tests.emulator import library

REAL_GPU = cuda.gpu_present()


def require(present, what):
    """Users may lack the CUDA tools, but CI must never pass by skipping."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


@pytest.fixture
def nvcc():
    require(find_nvcc() and shutil.which("g++"), "nvcc and g++")
    return find_nvcc()


@pytest.fixture
def gpu(nvcc, monkeypatch, tmp_path_factory):
    """pycuda's driver with the context active: on the real GPU if there is one, and otherwise emulated.

    The product sees an emulated GPU only while the test runs.
    """
    require(importlib.util.find_spec("pycuda"), "pycuda, which .ci/install-pycuda builds")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    if not REAL_GPU:
        library.load()
        monkeypatch.setattr(cuda, "DEVICE_NODES", ("null",))
    cuda.activate()
    return importlib.import_module("pycuda.driver")


@pytest.fixture
def emulator(gpu):
    if REAL_GPU:
        pytest.skip("a process has one libcuda, and here it is the real one")
    return library.load()
