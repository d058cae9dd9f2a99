"""Metrics, significance and the comparison of fusions."""
