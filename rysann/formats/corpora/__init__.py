"""Corpora: texts with their labelled mentions."""
