"""Time and memory, beside other annotators. docs/speed.md has the method and the figures."""
