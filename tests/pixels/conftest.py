from functools import cache

import pytest

from appliance.pixels.cpu.backend import CpuPixels
from appliance.pixels.cuda.backend import CudaPixels
from tests.emulator.fixtures import emulator, gpu, nvcc  # noqa: F401

compiled_once = cache(CudaPixels)


@pytest.fixture
def cuda_pixels(request):
    request.getfixturevalue("gpu")
    return compiled_once()


@pytest.fixture(params=["cpu", "cuda"])
def pixels(request):
    return CpuPixels() if request.param == "cpu" else request.getfixturevalue("cuda_pixels")
