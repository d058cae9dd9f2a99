"""Forms: their questions are read, and codes are written back into them."""
