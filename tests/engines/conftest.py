import sys
from types import SimpleNamespace

import pytest

from engines import cuda, nvidia, switching
from tests.engines.cuda_double import Driver
from tests.engines.networks import write_scaler
from tests.engines.tensorrt_double import VERSIONS, make_tensorrt


@pytest.fixture
def model(tmp_path):
    return write_scaler(tmp_path / "scaler.onnx")


@pytest.fixture(params=VERSIONS)
def gpu(request, monkeypatch):
    """A machine with a GPU and each supported TensorRT in turn."""
    driver = Driver()
    module, state = make_tensorrt(request.param, driver)
    state.version, state.module, state.driver = request.param, module, driver
    monkeypatch.setitem(sys.modules, "tensorrt", module)
    monkeypatch.setitem(sys.modules, "pycuda", SimpleNamespace(driver=driver))
    monkeypatch.setattr(cuda, "activate", lambda: None)
    monkeypatch.setattr(cuda, "gpu_present", lambda: True)
    monkeypatch.setattr(nvidia, "load", nvidia.TensorRt)  # uncached, as each Engines stands for a new process
    monkeypatch.setattr(switching, "LOOK_INTERVAL_S", 0)
    return state
