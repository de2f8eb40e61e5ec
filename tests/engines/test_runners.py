"""One suite over both runners, then what is peculiar to each."""

import os
import time

import numpy as np
import pytest

from engines.backend import Engines
from engines.errors import EngineError
from engines.onnx_runtime import OnnxRunner
from tests.engines.cuda_double import DeviceArray
from tests.engines.networks import SHAPES, X, write_network, write_scaler


@pytest.fixture(params=["cpu", "cuda"])
def engines(request, gpu, tmp_path):
    return Engines(request.param, tmp_path, build_in_background=False)


def test_polling_gives_the_same_result_as_running(engines, model):
    runner = engines.open(model, SHAPES)
    assert runner.backend == engines.backend
    assert runner.done()
    runner.start({"x": X})
    while not runner.done():
        time.sleep(0.001)
    first = runner.result()
    second = runner.run({"x": X[:, ::-1]})
    runner.close()
    np.testing.assert_array_equal(first["y"], 2 * X)  # and a later inference has not overwritten it
    np.testing.assert_array_equal(second["y"], 2 * X[:, ::-1])


def test_an_inference_may_be_abandoned(engines, model):
    runner = engines.open(model, SHAPES)
    runner.start({"x": X})
    runner.start({"x": -X})
    np.testing.assert_array_equal(runner.result()["y"], -2 * X)


def test_device_and_host_inputs_can_alternate(engines, gpu, model):
    runner = engines.open(model, SHAPES)
    tensors = DeviceArray(gpu.driver, X), X + 1, DeviceArray(gpu.driver, X + 2, offset=4)
    for shift, tensor in enumerate(tensors):
        np.testing.assert_array_equal(runner.run({"x": tensor})["y"], 2 * (X + shift))


def test_several_inputs_and_outputs_of_mixed_types(engines, tmp_path):
    text = """mixed (uint8[2] a, int64[2] b) => (float[2] c, int64[2] d) {
        c = Cast <to = 1> (a)  d = Add(b, b)
    }"""
    runner = engines.open(write_network(tmp_path / "mixed.onnx", text), {"a": (2,), "b": (2,)})
    outputs = runner.run({"b": np.array([3, 4]), "a": np.array([1, 255], np.uint8)})
    assert {name: values.tolist() for name, values in outputs.items()} == {"c": [1, 255], "d": [6, 8]}


@pytest.mark.parametrize("inputs", [{"x": X.astype(float)}, {"x": X[..., :1]}, {"z": X}])
def test_wrong_inputs_are_refused(engines, model, inputs):
    with pytest.raises(EngineError):
        engines.open(model, SHAPES).run(inputs)


def test_bad_models_get_one_line(engines, model, tmp_path):
    (tmp_path / "junk.onnx").write_text("junk\n" * 9)
    for path, shapes, cause in (
        (tmp_path / "absent.onnx", SHAPES, "cannot be read"),
        (tmp_path / "junk.onnx", SHAPES, "not a usable ONNX model"),
        (model, {"x": (1, 3, 5, 4)}, "takes"),
        (model, {"picture": SHAPES["x"]}, "takes"),
    ):
        with pytest.raises(EngineError, match=cause) as caught:
            engines.open(path, shapes)
        assert path.name in str(caught.value)
        assert "\n" not in str(caught.value)
    assert engines.fallback_reason is None


def test_a_replaced_model_is_loaded_again(engines, model):
    engines.open(model, SHAPES).close()
    write_scaler(model.with_suffix(".new"), 3).replace(model)
    np.testing.assert_array_equal(engines.open(model, SHAPES).run({"x": X})["y"], 3 * X)


def test_tensorrt_returns_before_the_work_is_done_and_allocates_nothing(gpu, model, tmp_path):
    runner = Engines("cuda", tmp_path, build_in_background=False).open(model, SHAPES)
    allocations = len(gpu.driver.memory), len(gpu.driver.pinned)
    runner.start({"x": X})
    assert not runner.done()
    runner.result()
    assert (len(gpu.driver.memory), len(gpu.driver.pinned)) == allocations


def test_onnx_runtime_adds_one_thread(model):
    OnnxRunner(model, SHAPES).run({"x": X})  # whatever the library starts once
    before = set(os.listdir("/proc/self/task"))  # noqa: PTH208
    runner = OnnxRunner(model, SHAPES)
    runner.start({"x": X})
    runner.result()
    (worker,) = set(os.listdir("/proc/self/task")) - before  # noqa: PTH208
    assert os.getpriority(os.PRIO_PROCESS, int(worker)) >= min(19, os.nice(0) + 1)


def test_reopening_on_the_cpu_reuses_the_loaded_model(model, tmp_path):
    engines = Engines("cpu", tmp_path, build_in_background=True)
    first = engines.open(model, SHAPES)
    first.close()
    assert engines.open(model, SHAPES).session is first.session
    assert list(tmp_path.iterdir()) == [model]
