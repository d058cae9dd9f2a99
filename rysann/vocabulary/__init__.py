"""Vocabulary sources, the index and its stores."""
