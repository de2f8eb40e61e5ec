"""The emulator is only worth having if it fails wrong code."""

import subprocess
import sys
from functools import cache

import numpy as np
import pytest

from appliance.pixels.cuda.program import load_kernels
from tests.emulator.fixtures import require
from tests.emulator.library import FAULTS

pytestmark = pytest.mark.usefixtures("emulator")


@cache
def kernels():
    return load_kernels([FAULTS])


def run(gpu, name, blocks, data, *arguments):
    memory = gpu.to_device(data)
    kernels()[name].prepared_call((blocks,), (32, 1, 1), memory, *arguments)
    return gpu.from_device_like(memory, data)


@pytest.mark.parametrize("index", [4096, -5000])
def test_a_write_outside_an_allocation_faults(gpu, index):
    with pytest.raises(gpu.Error, match="illegal memory access"):
        run(gpu, "write_at", 1, np.zeros(4096, np.uint8), index)
    assert run(gpu, "write_at", 1, np.zeros(4096, np.uint8), 4095)[-1] == 1


def test_a_barrier_that_some_threads_miss_fails(gpu):
    with pytest.raises(gpu.Error, match="never come"):
        run(gpu, "split_barrier", 1, np.zeros(32, np.uint8))


def test_a_missing_barrier_gives_wrong_results(gpu):
    data = np.arange(64, dtype=np.uint8).reshape(2, 32)
    assert (run(gpu, "rotate", 2, data, 0) != np.roll(data, -1, axis=1)).any(axis=1).all()
    np.testing.assert_array_equal(run(gpu, "rotate", 2, data, 1), np.roll(data, -1, axis=1))


def test_arguments_of_the_wrong_size_are_refused(gpu):
    with pytest.raises(gpu.Error, match="invalid argument"):
        kernels()["write_at"](gpu.mem_alloc(8), np.int64(0), block=(1, 1, 1))


def test_a_copy_has_not_happened_until_it_is_waited_for(gpu):
    stream, memory, pinned = gpu.Stream(), gpu.to_device(np.ones(4)), gpu.pagelocked_zeros(4, float)
    gpu.memcpy_dtoh_async(pinned, memory, stream)
    assert not pinned.any()
    stream.synchronize()
    assert pinned.all()


def test_copies_must_fit_and_be_pinned(gpu):
    with pytest.raises(gpu.Error, match="invalid argument"):
        gpu.memcpy_htod(gpu.mem_alloc(8), np.zeros(9, np.uint8))
    with pytest.raises(gpu.Error, match="invalid argument"):
        gpu.memcpy_htod_async(gpu.mem_alloc(8), np.zeros(8, np.uint8), gpu.Stream())


def test_what_is_not_emulated_says_so(gpu):
    with pytest.raises(gpu.Error, match="not emulated"):
        gpu.mem_get_info()


def test_other_processes_see_no_gpu():
    command = [sys.executable, "-c", "from engines import cuda; cuda.activate()"]
    assert "No NVIDIA GPU" in subprocess.run(command, capture_output=True, text=True, check=False).stderr


@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail.Exception), ("", pytest.skip.Exception)])
def test_a_missing_tool_fails_in_ci_only(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises(outcome):
        require(False, "nvcc")
