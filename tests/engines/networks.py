"""Tiny ONNX files."""

import numpy as np
import onnx

SHAPES = {"x": (1, 3, 4, 4)}
X = np.arange(48, dtype=np.float32).reshape(SHAPES["x"])


def write_network(path, text, **metadata):
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 17]> {text}')
    onnx.helper.set_model_props(model, metadata)
    path.write_bytes(model.SerializeToString())
    return path


def write_scaler(path, factor=2):
    """y = factor * x, for any batch."""
    body = f"k = Constant <value_float = {factor:.1f}> () y = Mul(x, k)"
    return write_network(path, f"scaler (float[n, 3, 4, 4] x) => (float[n, 3, 4, 4] y) {{ {body} }}")
