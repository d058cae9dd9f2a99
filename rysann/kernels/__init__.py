"""Loops over arrays. numba compiles them, but Python runs a small job rather than wait for the compiler."""
