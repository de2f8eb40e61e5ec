"""Holds a runner to ONNX Runtime's answers. TensorRT can build a wrong plan without a word."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from engines.onnx_runtime import OnnxRunner, TensorSpec, read_signature
from engines.runner import Runner, Shapes

TOLERANCE = 0.02
# Along its last two axes each probe is constant over blocks of this size: noise, then something like shapes.
PROBE_BLOCKS = (1, 16)


def disagreement(runner: Runner, model: Path, shapes: Shapes) -> str | None:
    """How the runner's outputs differ from ONNX Runtime's, or None if they agree."""
    with closing(OnnxRunner(model, shapes)) as referee:
        for inputs in _probes(model, shapes):
            outputs = runner.run(inputs)
            for name, expected in referee.run(inputs).items():
                if name not in outputs or outputs[name].shape != expected.shape:
                    return f"{name} is missing or has another shape"
                if not (error := _error(outputs[name], expected)) <= TOLERANCE:
                    return f"{name} is off by {error:.1%}" if np.isfinite(error) else f"{name} is not finite"
    return None


def _error(actual: np.ndarray, expected: np.ndarray) -> float:
    """For whole numbers, the share that differ. Else the largest error, as a share of the values' scale."""
    if expected.dtype.kind != "f":
        return float(np.mean(actual != expected))
    finite = np.isfinite(expected)
    actual, expected = (np.where(finite, values, 0).astype(np.float64) for values in (actual, expected))
    # A detector's table mixes pixels with scores, so each kind of value is held to its own scale.
    anchors = int(np.argmax(expected.shape)) if expected.ndim else None
    scale = np.abs(expected).max(axis=anchors, keepdims=True).clip(min=1)
    return float((np.abs(actual - expected) / scale).max())


def _probes(model: Path, shapes: Shapes) -> Iterator[dict[str, np.ndarray]]:
    random = np.random.default_rng(0)
    for block in PROBE_BLOCKS:
        yield {
            name: _probe(random, spec, shapes[name], block)
            for name, spec in read_signature(model).inputs.items()
        }


def _probe(random: np.random.Generator, spec: TensorSpec, shape: tuple[int, ...], block: int) -> np.ndarray:
    if spec.dtype.kind != "f" and spec.dtype != np.uint8:
        return np.ones(shape, spec.dtype)  # a mask or an index
    values = random.random(shape)
    for axis in range(len(shape))[-2:]:
        values = values.take(np.arange(shape[axis]) // block, axis)
    return np.asarray(values * 256 if spec.dtype == np.uint8 else values).astype(spec.dtype)
