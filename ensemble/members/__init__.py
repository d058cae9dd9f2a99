"""Sources of scored annotations."""
