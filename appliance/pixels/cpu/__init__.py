"""Pixel operations in numba and OpenCV, written so that their inner loops vectorise on x86-64 and Arm."""
