"""Networks on the CPU, which is also the referee for TensorRT."""

import os
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime

from engines.errors import EngineError, one_line
from engines.runner import Shapes, Tensor

WORKER_NICENESS = 5  # per-frame work goes first. On Linux, niceness belongs to the thread.
FATAL_ONLY = 4  # every error also arrives as an exception


class OnnxRunner:
    """One core's worth of ONNX Runtime, on a worker thread."""

    backend = "onnxruntime"

    def __init__(self, model: Path, shapes: Shapes) -> None:
        self._model = model
        self._session = open_session(model)
        _check_shapes(model, self._session, shapes)
        self._output_names = [output.name for output in self._session.get_outputs()]
        self._worker = ThreadPoolExecutor(1, "inference", initializer=os.nice, initargs=(WORKER_NICENESS,))
        self._pending: Future[dict[str, np.ndarray]] | None = None

    def start(self, inputs: Mapping[str, Tensor]) -> None:
        # Device tensors are fetched here, since only the caller's thread has the CUDA context.
        self._pending = self._worker.submit(self.run, _on_host(inputs))

    def done(self) -> bool:
        return self._pending is None or self._pending.done()

    def result(self) -> dict[str, np.ndarray]:
        assert self._pending, "start an inference first"
        return self._pending.result()

    def run(self, inputs: Mapping[str, Tensor]) -> dict[str, np.ndarray]:
        try:
            outputs = self._session.run(self._output_names, _on_host(inputs))
        except Exception as error:  # ONNX Runtime's errors have no common base
            raise EngineError(f"{self._model} failed to run: {one_line(error)}.") from error
        return dict(zip(self._output_names, outputs, strict=True))

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)


def open_session(model: Path, optimise: bool = True) -> onnxruntime.InferenceSession:
    if not model.is_file():
        raise EngineError(f"There is no model at {model}. Check the path.")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # no pool, so nothing spins
    options.log_severity_level = FATAL_ONLY
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise EngineError(
            f"{model} is not a usable ONNX model: {one_line(error)}. Export it again."
        ) from error


def _check_shapes(model: Path, session: onnxruntime.InferenceSession, shapes: Shapes) -> None:
    declared = {tensor.name: tuple(tensor.shape) for tensor in session.get_inputs()}
    if declared.keys() != shapes.keys() or not all(_fits(shapes[name], declared[name]) for name in shapes):
        raise EngineError(f"{model} takes {declared}, not {dict(shapes)}. Use a model made for this job.")


def _fits(shape: tuple[int, ...], declared: tuple[int | str | None, ...]) -> bool:
    return len(shape) == len(declared) and all(
        size == wanted for size, wanted in zip(shape, declared, strict=True) if isinstance(wanted, int)
    )


def _on_host(inputs: Mapping[str, Tensor]) -> dict[str, np.ndarray]:
    return {name: np.asarray(tensor) for name, tensor in inputs.items()}
