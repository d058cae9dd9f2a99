"""Whole terms, each of which needs one concept: members propose, and a combiner ranks. See `mapper.py`."""
