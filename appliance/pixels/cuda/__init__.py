"""Pixel operations on an NVIDIA GPU: the host side of `kernels/*.cu`. pycuda is imported only on use."""
