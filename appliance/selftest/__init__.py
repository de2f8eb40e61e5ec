"""Proves a box, and gathers what is needed to find a fault in one."""
