"""Networks on the GPU, from a TensorRT plan."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from engines.errors import EngineError, one_line
from engines.nvidia import TensorRt
from engines.runner import Shapes, Tensor

ALIGNMENT_BYTES = 256  # of every address that TensorRT is given


class Buffer:
    """One tensor's device memory, and the pinned host memory that lets its copies run in the background."""

    def __init__(self, driver: Any, shape: tuple[int, ...], dtype: np.dtype) -> None:
        self.host: np.ndarray = driver.pagelocked_empty(shape, dtype)
        self.device = driver.mem_alloc(self.host.nbytes)


class TensorRtRunner:
    """Queues each inference on its own stream. It allocates no device or pinned memory after opening."""

    backend = "tensorrt"

    def __init__(self, tensorrt: TensorRt, plan: bytes, shapes: Shapes) -> None:
        from pycuda import driver

        self._driver, self._require = driver, tensorrt.require
        self._engine = self._require(tensorrt.runtime.deserialize_cuda_engine(plan), "load the plan")
        self._context = self._require(self._engine.create_execution_context(), "create a context")
        for name, shape in shapes.items():
            self._require(self._context.set_input_shape(name, shape), f"give {name} the shape {shape}")
        self._inputs: dict[str, Buffer] = {}
        self._outputs: dict[str, Buffer] = {}
        self._in_use: Mapping[str, Tensor] = {}
        with _memory_errors(driver):
            self._stream = driver.Stream()
            for index in range(self._engine.num_io_tensors):
                self._allocate(tensorrt.api, self._engine.get_tensor_name(index))

    def start(self, inputs: Mapping[str, Tensor]) -> None:
        self._stream.synchronize()  # an abandoned inference may still be using the buffers
        self._check(inputs)
        self._in_use = dict(inputs)  # keeps the callers' device memory from being freed and reused
        for name, tensor in inputs.items():
            self._bind(name, self._upload(tensor, self._inputs[name]))
        self._require(self._context.execute_async_v3(self._stream.handle), "start an inference")
        for buffer in self._outputs.values():
            self._driver.memcpy_dtoh_async(buffer.host, buffer.device, self._stream)

    def done(self) -> bool:
        return self._stream.is_done()

    def result(self) -> dict[str, np.ndarray]:
        self._stream.synchronize()
        return {name: np.array(buffer.host) for name, buffer in self._outputs.items()}

    def run(self, inputs: Mapping[str, Tensor]) -> dict[str, np.ndarray]:
        self.start(inputs)
        return self.result()

    def close(self) -> None:
        self._stream.synchronize()
        self._context = None  # before its engine
        self._engine = None
        self._inputs, self._outputs, self._in_use = {}, {}, {}

    def _allocate(self, api: Any, name: str) -> None:
        shape = tuple(self._context.get_tensor_shape(name))
        if any(size < 1 for size in shape):
            raise EngineError(
                f"The size of {name} depends on the data. Export the model without its filtering."
            )
        buffer = Buffer(self._driver, shape, np.dtype(api.nptype(self._engine.get_tensor_dtype(name))))
        is_input = self._engine.get_tensor_mode(name) == api.TensorIOMode.INPUT
        (self._inputs if is_input else self._outputs)[name] = buffer
        self._bind(name, int(buffer.device))

    def _bind(self, name: str, address: int) -> None:
        self._require(self._context.set_tensor_address(name, address), f"use the memory for {name}")

    def _check(self, inputs: Mapping[str, Tensor]) -> None:
        given = {name: (tuple(tensor.shape), tensor.dtype) for name, tensor in inputs.items()}
        wanted = {name: (buffer.host.shape, buffer.host.dtype) for name, buffer in self._inputs.items()}
        if given != wanted:
            raise EngineError(f"The network takes {wanted}, not {given}. Use a model made for this job.")

    def _upload(self, tensor: Tensor, buffer: Buffer) -> int:
        """The device address at which the tensor will be by the time the inference runs."""
        if isinstance(tensor, np.ndarray):
            np.copyto(buffer.host, tensor)
            self._driver.memcpy_htod_async(buffer.device, buffer.host, self._stream)
        elif tensor.address % ALIGNMENT_BYTES:
            self._driver.memcpy_dtod_async(buffer.device, tensor.address, buffer.host.nbytes, self._stream)
        else:
            return tensor.address
        return int(buffer.device)


@contextmanager
def _memory_errors(driver: Any) -> Iterator[None]:
    """Any other CUDA error is left to end the process, since the context may be beyond use."""
    try:
        yield
    except driver.MemoryError as error:
        raise EngineError(f"The GPU is out of memory ({one_line(error)}). Run fewer channels.") from error
