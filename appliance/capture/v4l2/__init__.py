"""Capture cards, through the kernel's Video4Linux interface."""
