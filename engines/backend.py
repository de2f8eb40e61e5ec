"""Chooses how networks run."""

from pathlib import Path
from typing import Literal

from engines.errors import EngineError
from engines.onnx_runtime import OnnxRunner
from engines.runner import Runner, Shapes


class Engines:
    def __init__(
        self, device: Literal["auto", "cpu", "cuda"], cache_dir: Path, build_in_background: bool
    ) -> None:
        if device == "cuda":
            raise EngineError("TensorRT is not available. Set device to auto.")
        self.backend = OnnxRunner.backend
        self.fallback_reason: str | None = None

    def open(self, model: Path, shapes: Shapes) -> Runner:
        return OnnxRunner(model, shapes)
