"""Measurements of the targets. Run one as `python -m benchmarks.NAME`."""
