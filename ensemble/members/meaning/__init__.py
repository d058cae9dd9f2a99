"""Matching by meaning: static word vectors, and a search among the vectors of a vocabulary's names."""
