"""One reader for each format of a tool's saved output."""
