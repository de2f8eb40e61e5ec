"""The inputs and outputs of YOLO (v5, v8) and DETR files."""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from appliance.errors import UserError
from appliance.frame import Frame, VideoFormat
from appliance.pixels.colour import to_bgr
from appliance.shots.content import coco
from appliance.shots.content.results import Box
from appliance.shots.content.stills import fitted_size
from engines.errors import EngineError
from engines.onnx_runtime import Signature, TensorSpec, read_signature
from engines.runner import Shapes

DEFAULT_WIDTH, DEFAULT_HEIGHT = 640, 384  # for a file that leaves its size open; YOLO needs multiples of 32
PADDING_GREY = 114
YOLO_OVERLAP = 0.45
MOST_BOXES = 300
MOST_LABEL_CHARACTERS = 40

Outputs = Mapping[str, np.ndarray]
# Each candidate's centre x, centre y, width and height as shares of the input, and its score for each class.
Candidates = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Family:
    decode: Callable[[Outputs, "ObjectDetector"], Candidates]
    confidence: float
    overlap: float  # of two boxes of one class that overlap by more than this, the weaker goes
    mean: tuple[float, float, float]
    deviation: tuple[float, float, float]


@dataclass(frozen=True)
class ObjectDetector:
    model: Path
    family: Family
    signature: Signature
    shapes: Shapes
    width: int
    height: int
    confidence: float
    names: dict[int, str]  # empty unless the file names its classes

    def inputs(self, frame: Frame) -> dict[str, np.ndarray]:
        """The picture undistorted in the middle of a grey field, and for DETR a mask that hides nothing."""
        left, top, width, height = self._placement(frame.format)
        canvas = np.full((self.height, self.width, 3), PADDING_GREY, np.uint8)
        canvas[top : top + height, left : left + width] = to_bgr(frame, (width, height))
        levels = (np.arange(256)[:, None] / 255 - self.family.mean) / self.family.deviation
        rgb = cv2.split(canvas)[::-1]
        planes = [
            cv2.LUT(plane, table) for plane, table in zip(rgb, levels.T.astype("f4", order="C"), strict=True)
        ]
        return {
            name: np.asarray([planes], spec.dtype)
            if len(spec.shape) == 4
            else np.ones(self.shapes[name], spec.dtype)
            for name, spec in self.signature.inputs.items()
        }

    def boxes(self, outputs: Outputs, format: VideoFormat) -> tuple[Box, ...]:
        """Strongest first."""
        places, class_scores = self.family.decode(outputs, self)
        names = self.names or _stock_names(class_scores.shape[1])
        found = (class_scores.max(axis=1) >= self.confidence) & np.isfinite(places).all(axis=1)
        places, scores, classes = (
            places[found],
            class_scores[found].max(axis=1),
            class_scores[found].argmax(axis=1),
        )

        left, top, width, height = self._placement(format)
        centres = (places[:, :2] * (self.width, self.height) - (left, top)) / (width, height)
        sizes = places[:, 2:] * (self.width / width, self.height / height)
        starts, ends = (centres - sizes / 2).clip(0, 1), (centres + sizes / 2).clip(0, 1)
        rectangles = np.hstack([starts, ends - starts])
        kept = cv2.dnn.NMSBoxesBatched(
            rectangles.tolist(), scores.tolist(), classes.tolist(), 0, self.family.overlap
        )
        return tuple(
            Box(names[classes[row]], float(scores[row]), *starts[row].tolist(), *ends[row].tolist())
            for row in kept
            if classes[row] in names and (ends[row] > starts[row]).all()
        )[:MOST_BOXES]

    def _placement(self, format: VideoFormat) -> tuple[int, int, int, int]:
        width, height = fitted_size(format, self.width // 2 * 2, self.height // 2 * 2)
        return (self.width - width) // 2, (self.height - height) // 2, width, height


def _decode_detr(outputs: Outputs, detector: ObjectDetector) -> Candidates:
    logits = outputs["logits" if "logits" in outputs else "pred_logits"][0].astype(np.float32)
    if logits.shape[1] - 1 != len(detector.names or range(logits.shape[1] - 1)) or (
        not detector.names and logits.shape[1] in (len(coco.NAMES), coco.ID_COUNT)
    ):
        raise _unusable(detector.model, "it has no score for 'no object', unlike the original DETR")
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return outputs["pred_boxes"][0].astype(np.float32), weights[:, :-1] / weights.sum(axis=1, keepdims=True)


def _decode_yolo(outputs: Outputs, detector: ObjectDetector) -> Candidates:
    """v5 gives a row per anchor, with an objectness score. v8 gives a column per anchor, without."""
    table = next(iter(outputs.values())).astype(np.float32, copy=False)
    fewest_anchors = detector.width * detector.height // 16**2  # fewer means boxes already filtered
    if table.ndim != 3 or max(table.shape) < fewest_anchors or min(table.shape[1:]) < 5:
        raise _unusable(detector.model, f"its output has the shape {table.shape}")
    if table.shape[1] > table.shape[2] > 5:
        places, scores = table[0, :, :4], table[0, :, 5:] * table[0, :, 4:5]
    else:
        places, scores = table[0, :4].T, table[0, 4:].T
    size = detector.width, detector.height
    return places / (size + size), scores[:, : len(detector.names) or None]  # masks or key points may follow


YOLO = Family(_decode_yolo, 0.4, YOLO_OVERLAP, (0, 0, 0), (1, 1, 1))
DETR = Family(_decode_detr, 0.9, 1.0, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225))


def read_detector(model: Path, confidence: float | None = None) -> ObjectDetector:
    """Work out from its tensors what kind of detector a file is."""
    try:
        signature = read_signature(model)
    except EngineError as error:
        raise UserError(str(error)) from error
    is_detr = "pred_boxes" in signature.outputs and not {"logits", "pred_logits"}.isdisjoint(
        signature.outputs
    )
    family = DETR if is_detr else YOLO
    pictures = [spec for name, spec in signature.inputs.items() if not (is_detr and name == "pixel_mask")]
    if len(pictures) != 1 or not _is_picture(pictures[0]):
        raise _unusable(model, "it does not take one floating-point picture of 1 x 3 x height x width")
    height, width = pictures[0].shape[2] or DEFAULT_HEIGHT, pictures[0].shape[3] or DEFAULT_WIDTH
    shapes = {
        name: spec.filled((1, 3, height, width) if len(spec.shape) == 4 else (1, height, width))
        for name, spec in signature.inputs.items()
    }
    names = _declared_names(model, signature.metadata.get("names", "{}"))
    return ObjectDetector(
        model, family, signature, shapes, width, height, confidence or family.confidence, names
    )


def _is_picture(spec: TensorSpec) -> bool:
    return spec.dtype.kind == "f" and len(spec.shape) == 4 and spec.filled((1, 3, 0, 0))[:2] == (1, 3)


def _declared_names(model: Path, text: str) -> dict[int, str]:
    """Ultralytics writes the class names into the file, as a Python dictionary or list."""
    try:
        names = ast.literal_eval(text)
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        # Commas part one label from the next in the log.
        return {
            int(key): re.sub(r"[\s,]+", " ", str(name)).strip()[:MOST_LABEL_CHARACTERS] for key, name in pairs
        }
    except (ValueError, SyntaxError, TypeError) as error:
        raise _unusable(model, "its 'names' metadata is not a list of class names") from error


def _stock_names(classes: int) -> dict[int, str]:
    if classes == coco.ID_COUNT:
        return coco.NAME_BY_ID
    if classes == len(coco.NAMES):
        return dict(enumerate(coco.NAMES))
    return {number: f"class-{number}" for number in range(classes)}


def _unusable(model: Path, reason: str) -> UserError:
    return UserError(
        f"{model} is not a YOLO (v5, v8) or DETR detector: {reason}. Try `feedscope install-detector`."
    )
