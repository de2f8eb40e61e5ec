"""Pixel operations behind one interface, on the CPU and on CUDA."""
