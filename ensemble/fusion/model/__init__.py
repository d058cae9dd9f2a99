"""A trained combiner, and the file that holds it."""
