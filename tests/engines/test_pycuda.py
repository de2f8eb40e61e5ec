"""The TensorRT runner under real pycuda, on a GPU or the emulated driver."""

import sys

import numpy as np

from engines import nvidia
from engines.backend import Engines
from tests.emulator.fixtures import gpu, nvcc  # noqa: F401
from tests.engines.cuda_double import DeviceArray
from tests.engines.networks import SHAPES, X
from tests.engines.tensorrt_double import make_tensorrt


def test_host_and_device_inputs(gpu, model, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setitem(sys.modules, "tensorrt", make_tensorrt("10.3", gpu)[0])
    monkeypatch.setattr(nvidia, "load", nvidia.TensorRt)
    runner = Engines("cuda", tmp_path, build_in_background=False).open(model, SHAPES)
    assert runner.backend == "tensorrt"
    for shift, tensor in enumerate((X, DeviceArray(gpu, X + 1), DeviceArray(gpu, X + 2, offset=4))):
        runner.start({"x": tensor})
        while not runner.done():
            pass
        np.testing.assert_array_equal(runner.result()["y"], 2 * (X + shift))
    runner.close()
