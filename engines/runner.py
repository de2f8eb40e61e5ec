"""The one interface through which networks run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol, TypeAlias

import numpy as np

Shapes = Mapping[str, tuple[int, ...]]


class DeviceTensor(Protocol):
    """A contiguous array in GPU memory, fully written by the time it is handed over."""

    shape: tuple[int, ...]
    dtype: np.dtype

    @property
    def address(self) -> int: ...

    def __array__(self, dtype: object = None, copy: object = None) -> np.ndarray:
        """A copy in host memory, so that `np.asarray` takes any tensor."""


Tensor: TypeAlias = np.ndarray | DeviceTensor


class Runner(Protocol):
    """Runs one inference at a time beside the caller's loop."""

    @property
    def backend(self) -> str: ...

    def start(self, inputs: Mapping[str, Tensor]) -> None:
        """Begin an inference and return at once. The caller leaves `inputs` unchanged until `result`."""

    def done(self) -> bool:
        """Whether `result` would return without waiting."""

    def result(self) -> dict[str, np.ndarray]:
        """The outputs of the inference last started, waiting for them if need be."""

    def run(self, inputs: Mapping[str, Tensor]) -> dict[str, np.ndarray]:
        """`start` and `result` in one, which spares a small network the cost of changing threads."""

    def close(self) -> None: ...


class OpenRunner(Protocol):
    def __call__(self, model: Path, shapes: Shapes) -> Runner:
        """A runner for an ONNX file at fixed input shapes."""
