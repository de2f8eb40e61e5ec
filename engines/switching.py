"""A runner that works on the CPU until its TensorRT plan is ready."""

import time
from collections.abc import Callable, Mapping

import numpy as np

from engines.runner import Runner, Tensor

LOOK_INTERVAL_S = 2.0


class SwitchingRunner:
    """It changes over between inferences, on the caller's thread, which has the CUDA context."""

    def __init__(self, runner: Runner, successor: Callable[[], Runner | None]) -> None:
        self._runner = runner
        self._successor: Callable[[], Runner | None] | None = successor
        self._looked_at_s = time.monotonic()

    @property
    def backend(self) -> str:
        return self._runner.backend

    def start(self, inputs: Mapping[str, Tensor]) -> None:
        self._current().start(inputs)

    def done(self) -> bool:
        return self._runner.done()

    def result(self) -> dict[str, np.ndarray]:
        return self._runner.result()

    def run(self, inputs: Mapping[str, Tensor]) -> dict[str, np.ndarray]:
        return self._current().run(inputs)

    def close(self) -> None:
        self._runner.close()

    def _current(self) -> Runner:
        if self._successor and time.monotonic() - self._looked_at_s >= LOOK_INTERVAL_S:
            self._looked_at_s = time.monotonic()
            if successor := self._successor():
                self._runner.close()
                self._runner, self._successor = successor, None
        return self._runner
