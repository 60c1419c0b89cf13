"""Compiled CPU kernels. Each equals a plain tensor version in `capsmodel.nn`."""
