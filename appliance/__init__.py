"""The product: capture, analysis, storage and supervision."""
