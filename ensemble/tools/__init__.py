"""The output of other annotators."""
