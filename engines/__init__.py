"""Neural networks behind one interface, on ONNX Runtime and TensorRT."""
